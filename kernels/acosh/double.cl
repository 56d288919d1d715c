/* cldyno
workload    = "acosh"
description = "one double an item"
global      = ["round_up(n, WX)"]
local       = ["WX"]
tune.WX     = { default = "min(256, device.max_work_group)", values = [64, 128, 256, 512] }
require     = ["device.double"]
type        = { x = "double", y = "double" }
*/
// The baseline in double precision: twice the bytes, longer polynomials, and on most GPUs far
// fewer units to compute them.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void apply_acosh(__global const double* restrict x, __global double* restrict y, long n) {
  const long i = get_global_id(0);
  if (i < n) y[i] = acosh(x[i]);
}
