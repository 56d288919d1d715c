/* cldyno
global = ["n", "n / TM"]
local  = ["LX", "LY"]
*/
// c = the 3 x 3 mean of a. A work-item does TM rows. The work-group size is not in the code, so
// configurations can share their builds.

__kernel void blur(__global float* c, __global const float* a, int n) {
  const int x = get_global_id(0);
  for (int y = get_global_id(1) * TM, end = y + TM; y < end; ++y) {
    float sum = 0;
    for (int j = -1; j <= 1; ++j) {
      for (int i = -1; i <= 1; ++i) sum += a[clamp(y + j, 0, n - 1) * n + clamp(x + i, 0, n - 1)];
    }
    c[y * n + x] = sum / 9;
  }
}
