// What a shot needs besides the stencil. workload.toml says how each is launched.

__kernel void record(__global float* gather, __global const float* prev, int now, int rx, int ry,
                     int rz, int spacing, int stride_y, long stride_z, long origin) {
  const long receiver = get_global_id(0);
  gather[now * get_global_size(0) + receiver] =
      prev[origin + rx + receiver * spacing + (long)ry * stride_y + rz * stride_z];
}

// A point source is spread over one cell, whose volume is h^3.
__kernel void inject(__global float* next, __global const float* vel, __global const float* wavelet,
                     int now, float h, int sx, int sy, int sz, int stride_y, long stride_z,
                     long origin) {
  const long at = origin + sx + (long)sy * stride_y + sz * stride_z;
  next[at] += vel[at] * wavelet[now] / (h * h * h);
}

// The loss is in proportion to the distance that the wave travels in a step, so the sponge works
// alike for every dt and velocity. It rises gently towards the edge, since a sudden change would
// itself reflect.
__kernel void make_sponge(__global float* kept, __global const float* vel, int sponge,
                          float damping, int free_surface, float h, int stride_y, long stride_z,
                          long origin) {
  float depths = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int near = get_global_id(axis), far = get_global_size(axis) - 1 - near;
    const int inside = sponge - (axis == 2 && free_surface ? far : min(near, far));
    if (inside > 0) depths += (float)inside * inside / ((float)sponge * sponge * sponge);
  }
  const long at =
      origin + get_global_id(0) + get_global_id(1) * stride_y + get_global_id(2) * stride_z;
  kept[at] = exp(-damping * depths * sqrt(vel[at]) / h);
}

// Weakens both fields in the two slabs at the ends of one axis.
__kernel void damp(__global float* restrict next, __global float* restrict prev,
                   __global const float* restrict kept, int axis, int sponge, int nx, int ny,
                   int nz, int stride_y, long stride_z, long origin) {
  if (sponge == 0) return;
  long x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  x += axis > 0 ? sponge : x >= sponge ? nx - 2 * sponge : 0;
  y += axis > 1 ? sponge : axis == 1 && y >= sponge ? ny - 2 * sponge : 0;
  z += axis == 2 && z >= sponge ? nz - 2 * sponge : 0;
  const long at = origin + x + y * stride_y + z * stride_z;
  next[at] *= kept[at];
  prev[at] *= kept[at];
}
