/* cldyno
workload    = "modulate"
description = "v3 through float16"
global      = ["round_up(ceil_div(width, 16), WX)", "round_up(height, WY)"]
local       = ["WX", "WY"]
tune.WX     = { default = 64, values = [16, 32, 64, 128, 256] }
tune.WY     = { default = 4, values = [1, 2, 4, 8] }
*/
// Some GPUs have more float than integer throughput, and a real modulation needs floats anyway.
// Elsewhere the two conversions are only extra work. The result is the same: conversion truncates.

#include "halve.h"

__kernel void modulate(__global const uchar* restrict src, __global uchar* restrict dst, int width,
                       int height, long pitch) {
  const long x = 16 * get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  halve_as_floats(src, dst, y * pitch + x);
}
