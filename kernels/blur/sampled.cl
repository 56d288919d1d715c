/* cldyno
workload    = "blur"
description = "images: the sampler clamps and converts"
*/
// The same taps as `naive`. A GPU's texture units clamp and convert at no cost, and cache in two
// dimensions. A CPU has no such units, and calls a function for each pixel.

#include "taps.h"

__constant sampler_t edge =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void blur(__read_only image2d_t src, __write_only image2d_t dst,
                   __constant float* weights) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  if (any(at >= get_image_dim(dst))) return;
  float4 sum = 0;
  for (int j = -RADIUS; j <= RADIUS; ++j) {
    for (int i = -RADIUS; i <= RADIUS; ++i)
      sum += weights[RADIUS + j] * weights[RADIUS + i] * read_imagef(src, edge, at + (int2)(i, j));
  }
  const float total = tap_sum(weights);
  write_imagef(dst, at, sum / (total * total));
}
