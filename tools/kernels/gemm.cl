/* cldyno
global  = ["n / TN", "n / TM"]
local   = ["LX", "LY"]
require = ["4 * TK * (LX * TN + LY * TM) <= 32768"]
*/
// c = a b, for square matrices. A work-item computes TM x TN values, from tiles TK deep. Every
// parameter changes the code, so a tuner must build each configuration.

__kernel void gemm(__global float* c, __global const float* a, __global const float* b, int n) {
  __local float tile_a[TK][LY * TM], tile_b[TK][LX * TN];
  const int lx = get_local_id(0), ly = get_local_id(1);
  const int row = get_group_id(1) * LY * TM, column = get_group_id(0) * LX * TN;
  float sums[TM][TN];
  for (int i = 0; i < TM; ++i) {
    for (int j = 0; j < TN; ++j) sums[i][j] = 0;
  }
  for (int start = 0; start < n; start += TK) {
    for (int at = ly * LX + lx; at < TK * LY * TM; at += LX * LY)
      tile_a[at % TK][at / TK] = a[(row + at / TK) * n + start + at % TK];
    for (int at = ly * LX + lx; at < TK * LX * TN; at += LX * LY)
      tile_b[at / (LX * TN)][at % (LX * TN)] =
          b[(start + at / (LX * TN)) * n + column + at % (LX * TN)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TK; ++k) {
      for (int i = 0; i < TM; ++i) {
        for (int j = 0; j < TN; ++j) sums[i][j] += tile_a[k][ly + i * LY] * tile_b[k][lx + j * LX];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < TM; ++i) {
    for (int j = 0; j < TN; ++j) c[(row + ly + i * LY) * n + column + lx + j * LX] = sums[i][j];
  }
}
