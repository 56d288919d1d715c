/* cldyno
workload    = "blur"
description = "images, in two passes: along x, then along y"
entry       = ["blur_rows", "blur_columns"]
*/
// A Gaussian is the product of one along x and one along y, so two passes of 2 * RADIUS + 1 taps
// replace their square. The price is an image between the passes. It holds halves, since rounding
// it to 8 bits would add an error of its own.

#include "taps.h"

__constant sampler_t edge =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

inline void blur_along(int2 axis, __read_only image2d_t from, __write_only image2d_t to,
                       __constant float* weights) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  if (any(at >= get_image_dim(to))) return;
  float4 sum = 0;
  for (int i = -RADIUS; i <= RADIUS; ++i)
    sum += weights[RADIUS + i] * read_imagef(from, edge, at + i * axis);
  write_imagef(to, at, sum / tap_sum(weights));
}

__kernel void blur_rows(__read_only image2d_t src, __write_only image2d_t rows,
                        __constant float* weights) {
  blur_along((int2)(1, 0), src, rows, weights);
}

__kernel void blur_columns(__read_only image2d_t rows, __write_only image2d_t dst,
                           __constant float* weights) {
  blur_along((int2)(0, 1), rows, dst, weights);
}
