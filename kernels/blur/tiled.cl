/* cldyno
workload    = "blur"
description = "buffers: both passes in one kernel, through a tile in local memory"
global      = ["round_up(width, WX)", "ceil_div(height, WY * ROWS) * WY"]
require     = ["16 * WX * (WY * ROWS + 2 * RADIUS) <= device.local_memory"]
tune.ROWS   = { default = "if(radius <= 8 && device.local_memory > 32768, 4, 2)", values = "1..8:x2" }
tune.WX     = { default = "if(radius <= 16, 32, 16)", values = "8..128:x2" }
*/
// A work-group blurs its tile and RADIUS rows above and below it along x, into local memory, and
// then blurs that along y. Nothing goes to global memory between the passes. Each work-item has ROWS
// outputs, since a taller tile spends less on the extra rows.

#include "taps.h"

#define TILE_ROWS (WY * ROWS)

__kernel __attribute__((reqd_work_group_size(WX, WY, 1))) void blur(__global const uchar4* src,
                                                                    __global uchar4* dst,
                                                                    __constant float* weights,
                                                                    int width, int height) {
  __local float4 tile[TILE_ROWS + 2 * RADIUS][WX];
  const int x = get_global_id(0), column = get_local_id(0);
  const int top = get_group_id(1) * TILE_ROWS;
  for (int j = get_local_id(1); j < TILE_ROWS + 2 * RADIUS; j += WY) {
    const size_t row = (size_t)clamp(top + j - RADIUS, 0, height - 1) * width;
    float4 sum = 0;
    for (int i = -RADIUS; i <= RADIUS; ++i)
      sum += weights[RADIUS + i] * convert_float4(src[row + clamp(x + i, 0, width - 1)]);
    tile[j][column] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const float total = tap_sum(weights);
  for (int j = get_local_id(1); j < TILE_ROWS; j += WY) {
    float4 sum = 0;
    for (int i = 0; i <= 2 * RADIUS; ++i) sum += weights[i] * tile[j + i][column];
    if (x < width && top + j < height)
      dst[(size_t)(top + j) * width + x] = convert_uchar4(sum / (total * total) + 0.5f);
  }
}
