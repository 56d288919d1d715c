/* cldyno
workload    = "acosh"
description = "sixteen an item"
global      = ["round_up(ceil_div(n, 16), WX)"]
local       = ["WX"]
tune.WX     = { default = "min(256, device.max_work_group)", values = [64, 128, 256, 512] }
*/
// Wide enough to fill any CPU's vector registers. A GPU gains nothing more, and its items' accesses
// are now 64 bytes apart.

__kernel void apply_acosh(__global const float16* restrict x, __global float16* restrict y,
                          long n) {
  const long i = get_global_id(0);
  if (16 * i < n) y[i] = acosh(x[i]);
}
