/* cldyno
workload    = "acosh"
description = "one value an item"
global      = ["round_up(n, WX)"]
local       = ["WX"]
tune.WX     = { default = "min(256, device.max_work_group)", values = [64, 128, 256, 512] }
*/
// The baseline. Whether it runs in vector registers is up to the compiler, which on a CPU has to
// pack several items' calls into one.

__kernel void apply_acosh(__global const float* restrict x, __global float* restrict y, long n) {
  const long i = get_global_id(0);
  if (i < n) y[i] = acosh(x[i]);
}
