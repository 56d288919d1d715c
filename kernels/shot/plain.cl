/* cldyno
global = ["nx", "ny", "nz"]
launch = [{ entry = "reflect" }, { entry = "advance" }]
*/
// The reference: a whole step of the shot, one work-item a point, written to be read.

// (x, y, z) is a position in the model. It is negative, or beyond the model's size, in the margin.
#define POINT                                                                                \
  const long at =                                                                            \
      origin + get_global_id(0) + get_global_id(1) * stride_y + get_global_id(2) * stride_z; \
  const long top = free_surface ? 8 : sponge;                                                \
  const long x = (long)get_global_id(0) - sponge, y = (long)get_global_id(1) - sponge,       \
             z = (long)get_global_id(2) - top

__kernel void reflect(__global float* prev, int sponge, int free_surface, long stride_y,
                      long stride_z, long origin) {
  POINT;
  if (free_surface && z < 0) prev[at] = z == -1 ? 0 : -prev[at + 2 * (-1 - z) * stride_z];
}

// The square of how far into the sponge a position is, from 0 to 1.
float depth_squared(long position, long length, int sponge) {
  const long outside = position < 0 ? -position : position - (length - 1);
  return outside > 0 ? (float)outside * outside / sponge / sponge : 0;
}

__kernel void advance(__global float* next, __global const float* prev, __global const float* vel,
                      __global const float* coeff, __global const float* wavelet,
                      __global float* gather, int now, float h, int sx, int sy, int sz, int rx,
                      int ry, int rz, int spacing, int receivers, int sponge, float damping,
                      int free_surface, long nx, long ny, long nz, long stride_y, long stride_z,
                      long origin) {
  POINT;
  float sum = coeff[0] * prev[at];
  for (int r = 1; r <= 8; ++r) {
    sum += coeff[r] * (prev[at + r] + prev[at - r] + prev[at + r * stride_y] +
                       prev[at - r * stride_y] + prev[at + r * stride_z] + prev[at - r * stride_z]);
  }
  if (x == sx && y == sy && z == sz) sum += wavelet[now] / (h * h * h);

  const float depths = depth_squared(x, nx - 2 * sponge, sponge) +
                       depth_squared(y, ny - 2 * sponge, sponge) +
                       depth_squared(free_surface && z < 0 ? 0 : z, nz - top - sponge, sponge);
  const float kept =
      depths == 0 ? 1 : max(0.0f, 1 - damping * depths * sqrt(vel[at]) / (h * sponge));
  next[at] = kept * (2 * prev[at] - kept * next[at] + vel[at] * sum);

  const long receiver = (x - rx) / spacing;
  if (y == ry && z == rz && x >= rx && (x - rx) % spacing == 0 && receiver < receivers)
    gather[(long)now * receivers + receiver] = prev[at];
}
