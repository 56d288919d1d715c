/* cldyno
workload    = "acosh"
description = "a work-group for each compute unit, looping over its share"
global      = ["device.compute_units * WX"]
local       = ["WX"]
tune.WX     = { default = "if(device.gpu, min(1024, device.max_work_group), 1)", values = [1, 64, 256, 1024] }
tune.W      = { default = "if(device.gpu, 4, 16)", values = [4, 8, 16] }
*/
// The fewest work-groups that keep every compute unit busy, so that starting them costs nothing.
// The price is balance: a unit that is held up can't pass its work to the others.

#define GLUE(a, b) a##b
#define WIDE(name, width) GLUE(name, width)

__kernel void apply_acosh(__global const WIDE(float, W) * restrict x,
                          __global WIDE(float, W) * restrict y, long n) {
  const long vectors = (n + W - 1) / W;
  const long share = (vectors + get_num_groups(0) - 1) / get_num_groups(0);
  const long first = get_group_id(0) * share, end = min(first + share, vectors);
  for (long i = first + get_local_id(0); i < end; i += WX) y[i] = acosh(x[i]);
}
