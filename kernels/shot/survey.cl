/* cldyno
fold = ["fold.x", "fold.y", "fold.z"]    # whichever the stencil has
*/
// What a shot needs besides the stencil. workload.toml says how each is launched.

#define GRID long origin, long stride_y, long stride_z
// Positions count from the margin's corner. That of the model is at (sponge, sponge, top).
#define AT(x, y, z) (origin + offset_of(x, y, z, stride_y, stride_z))

long offset_of(ulong x, ulong y, ulong z, long stride_y, long stride_z) {
  const ulong fx = CLDYNO_FOLD_X, fy = CLDYNO_FOLD_Y, fz = CLDYNO_FOLD_Z;
  const long brick = x / fx * (fx * fy * fz) + y / fy * stride_y + z / fz * stride_z;
  return brick + x % fx + fx * (y % fy + fy * (z % fz));
}

__kernel void record(__global float* gather, __global const float* prev, int now, int rx, int ry,
                     int rz, int spacing, int sponge, int top, GRID) {
  const long receiver = get_global_id(0);
  gather[now * get_global_size(0) + receiver] =
      prev[AT(sponge + rx + receiver * spacing, sponge + ry, top + rz)];
}

// A point source is spread over one cell, whose volume is h^3.
__kernel void inject(__global float* next, __global const float* vel, __global const float* wavelet,
                     int now, float h, int sx, int sy, int sz, int sponge, int top, GRID) {
  const long at = AT(sponge + sx, sponge + sy, top + sz);
  next[at] += vel[at] * wavelet[now] / (h * h * h);
}

// The field is 0 on the free surface, the last of the 8 planes above the model. The planes above
// the surface hold the mirror image of those below it, with the opposite sign.
__kernel void mirror(__global float* prev, int free_surface, int nx, GRID) {
  const long x = get_global_id(0), y = get_global_id(1), height = get_global_id(2);
  if (!free_surface || x >= nx) return;
  prev[AT(x, y, 7 - height)] = height == 0 ? 0 : -prev[AT(x, y, 7 + height)];
}

// The sponge, for a stencil that does not apply it.
__kernel void damp(__global float* restrict next, __global const float* restrict vel,
                   __global const float* loss_x, __global const float* loss_y,
                   __global const float* loss_z, GRID) {
  const long x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  const long at = AT(x, y, z);
  const float loss = loss_x[x] + loss_y[y] + loss_z[z];
  if (loss != 0) next[at] *= max(0.0f, 1 - loss * sqrt(vel[at]));
}
