/* cldyno
workload    = "blur"
description = "buffers: every tap is a load, a clamp and a conversion"
*/
// The baseline. Each work-item loads (2 * RADIUS + 1)^2 pixels, and relies on the caches to share
// them with its neighbours.

#include "taps.h"

__kernel void blur(__global const uchar4* src, __global uchar4* dst, __constant float* weights,
                   int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float4 sum = 0;
  for (int j = -RADIUS; j <= RADIUS; ++j) {
    const size_t row = (size_t)clamp(y + j, 0, height - 1) * width;
    for (int i = -RADIUS; i <= RADIUS; ++i)
      sum += weights[RADIUS + j] * weights[RADIUS + i] *
             convert_float4(src[row + clamp(x + i, 0, width - 1)]);
  }
  const float total = tap_sum(weights);
  dst[(size_t)y * width + x] = convert_uchar4(sum / (total * total) + 0.5f);
}
