/* cldyno
workload    = "iso3dfd"
description = "one linear index, neighbours by strides"
global      = ["round_up(nx, WX)", "round_up(ny, WY)", "round_up(nz, WZ)"]
local       = ["WX", "WY", "WZ"]
tune.WX     = { default = "if(device.gpu, 32, 64)", values = [16, 32, 64, 128] }
tune.WY     = { default = 4, values = [1, 2, 4, 8] }
tune.WZ     = { default = 2, values = [1, 2, 4, 8] }
*/
// One work-item a point, which computes its address once. Each neighbour is then a multiple of a
// stride away, and the 48 separate index computations become additions. That matters most where
// integer multiplication is slow, as on integrated GPUs.

__kernel void iso3dfd(__global float* restrict next, __global const float* restrict prev,
                      __global const float* restrict vel, __constant float* coeff, int nx, int ny,
                      int nz, int stride_y, long stride_z, long origin) {
  const long x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x >= nx || y >= ny || z >= nz) return;

  const long at = origin + x + y * stride_y + z * stride_z;
  float sum = coeff[0] * prev[at];
#pragma unroll
  for (int r = 1; r <= 8; ++r) {
    sum += coeff[r] * (prev[at + r] + prev[at - r] + prev[at + r * stride_y] +
                       prev[at - r * stride_y] + prev[at + r * stride_z] + prev[at - r * stride_z]);
  }
  next[at] = 2.0f * prev[at] - next[at] + vel[at] * sum;
}
