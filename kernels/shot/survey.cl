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

// The field is 0 on the free surface, the last of the 8 planes above the model. The planes above
// the surface hold the mirror image of those below it, with the opposite sign.
__kernel void mirror(__global float* prev, int free_surface, int nx, int stride_y, long stride_z,
                     long origin) {
  if (!free_surface || get_global_id(0) >= nx) return;
  const long height = get_global_id(2);
  const long surface = origin + get_global_id(0) + get_global_id(1) * stride_y + 7 * stride_z;
  prev[surface - height * stride_z] = height == 0 ? 0 : -prev[surface + height * stride_z];
}

// The sponge, for a stencil that does not apply it.
__kernel void damp(__global float* restrict next, __global const float* restrict vel,
                   __global const float* loss_x, __global const float* loss_y,
                   __global const float* loss_z, int stride_y, long stride_z, long origin) {
  const long x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  const long at = origin + x + y * stride_y + z * stride_z;
  const float loss = loss_x[x] + loss_y[y] + loss_z[z];
  if (loss != 0) next[at] *= max(0.0f, 1 - loss * sqrt(vel[at]));
}
