/* cldyno
workload    = "iso3dfd"
description = "one work-item a point, every address from three indices"
global      = ["round_up(nx, WX)", "round_up(ny, WY)", "round_up(nz, WZ)"]
local       = ["WX", "WY", "WZ"]
tune.WX     = { default = "if(device.gpu, 32, 64)", values = [16, 32, 64, 128] }
tune.WY     = { default = 4, values = [1, 2, 4, 8] }
tune.WZ     = { default = 2, values = [1, 2, 4, 8] }
*/
// The formula as it is written on paper: the three loops become the launch's three axes, and each
// of the 49 values is looked up by its coordinates. A good compiler shares most of that index
// arithmetic by itself; the next variant shows how much it leaves.

#define AT(x, y, z) (origin + (x) + (y) * (long)stride_y + (z)*stride_z)

__kernel void iso3dfd(__global float* restrict next, __global const float* restrict prev,
                      __global const float* restrict vel, __constant float* coeff, int nx, int ny,
                      int nz, int stride_y, long stride_z, long origin) {
  const long x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x >= nx || y >= ny || z >= nz) return;

  float sum = coeff[0] * prev[AT(x, y, z)];
#pragma unroll
  for (int r = 1; r <= 8; ++r) {
    sum += coeff[r] * (prev[AT(x + r, y, z)] + prev[AT(x - r, y, z)] + prev[AT(x, y + r, z)] +
                       prev[AT(x, y - r, z)] + prev[AT(x, y, z + r)] + prev[AT(x, y, z - r)]);
  }
  next[AT(x, y, z)] = 2.0f * prev[AT(x, y, z)] - next[AT(x, y, z)] + vel[AT(x, y, z)] * sum;
}
