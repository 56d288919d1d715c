/* cldyno
global = ["nx", "ny", "nz"]
launch = [{ entry = "advance" }, { entry = "absorb" }]
*/
// The reference: a whole step of the shot, one work-item a point, written to be read.

#define POINT                                                                  \
  const long x = get_global_id(0), y = get_global_id(1), z = get_global_id(2); \
  const long at = origin + x + y * stride_y + z * stride_z

__kernel void advance(__global float* next, __global const float* prev, __global const float* vel,
                      __global const float* coeff, __global const float* wavelet,
                      __global float* gather, int now, float h, int sx, int sy, int sz, int rx,
                      int ry, int rz, int spacing, int receivers, long stride_y, long stride_z,
                      long origin) {
  POINT;
  float sum = coeff[0] * prev[at];
  for (int r = 1; r <= 8; ++r) {
    sum += coeff[r] * (prev[at + r] + prev[at - r] + prev[at + r * stride_y] +
                       prev[at - r * stride_y] + prev[at + r * stride_z] + prev[at - r * stride_z]);
  }
  if (x == sx && y == sy && z == sz) sum += wavelet[now] / (h * h * h);
  next[at] = 2 * prev[at] - next[at] + vel[at] * sum;

  const long receiver = (x - rx) / spacing;
  if (y == ry && z == rz && x >= rx && (x - rx) % spacing == 0 && receiver < receivers)
    gather[(long)now * receivers + receiver] = prev[at];
}

// The square of how far into the sponge a point is, from 0 to 1.
float depth_squared(long points_from_edge, int sponge) {
  const float depth = points_from_edge < sponge ? 1 - (float)points_from_edge / sponge : 0;
  return depth * depth;
}

__kernel void absorb(__global float* next, __global float* prev, __global const float* vel,
                     int sponge, float damping, int free_surface, float h, long nx, long ny,
                     long nz, long stride_y, long stride_z, long origin) {
  POINT;
  const float depths = depth_squared(min(x, nx - 1 - x), sponge) +
                       depth_squared(min(y, ny - 1 - y), sponge) +
                       depth_squared(free_surface ? nz - 1 - z : min(z, nz - 1 - z), sponge);
  if (depths == 0) return;
  const float kept = exp(-damping * depths * sqrt(vel[at]) / (h * sponge));
  next[at] *= kept;
  prev[at] *= kept;
}
