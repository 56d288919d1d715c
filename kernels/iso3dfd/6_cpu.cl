/* cldyno
workload    = "iso3dfd"
description = "register blocks, one axis at a time"
global      = ["ceil_div(nx, BX)", "ceil_div(ny, BY)", "ceil_div(nz, BZ)"]
local       = ["1", "1", "1"]
require     = ["BX >= 16 && BX % 16 == 0 && BX <= 2048", "BY >= 1 && BZ >= 1", "W == 4 || W == 8 || W == 16"]
define.SY   = "stride_y"
define.SZ   = "stride_z"
tune.W      = { default = "max(4, min(16, device.vector_width))", values = [4, 8, 16] }
tune.BX     = { default = "if(device.gpu, 16, round_up(ceil_div(nx, ceil_div(nx, 512)), 16))", values = [128, 256, 512] }
tune.BY     = { default = "if(device.gpu, 4, if(BX > 256, 16, 32))", values = [8, 16, 32, 64] }

# At least two blocks for each core.
[tune.BZ]
default = "if(device.gpu, 4, max(16, round_up(nz / ceil_div(2 * device.compute_units, ceil_div(nx, BX) * ceil_div(ny, BY)), 4)))"
values  = [16, 32, 64, 128, 256, 512]
*/
// On a CPU this stencil is limited by its 49 loads a point, most of which miss L1, and not by
// memory. Four points that follow each other along an axis share nearly all their neighbours on
// that axis: 20 loads serve the four. Sixteen vector registers hold such a window for one axis but
// not for three, so the axes take turns over a bundle of 4 x 4 rows, whose sums wait in L1.
//
// A work-item is a whole work-group. It takes a block of BX x BY x BZ points, narrow enough in y
// for the 20 planes in use to stay in L2.

#define GLUE(a, b) a##b
#define WIDE(name, width) GLUE(name, width)
typedef WIDE(float, W) Vector;
#define LOAD(p) WIDE(vload, W)(0, p)
#define ALIGNED(p) (*(__global const Vector*)(p))
#define VECTORS (BX / W)
#define RUN 4  // vectors along x that share their loads
#define INLINE static inline __attribute__((always_inline))

// OpenCL's own prefetch() does nothing on common CPU runtimes.
#if defined(__x86_64__) && defined(__clang__)
#define PREFETCH(p) __builtin_prefetch((const void*)(size_t)(p), 0, 2)
#else
#define PREFETCH(p)
#endif

// Adds the neighbours along `stride` to the sums of `count` points along it; count is 1 or 4.
INLINE void add_axis(__global const float* p, long stride, const float* c, int count, Vector* sums) {
  Vector line[20];
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    if (k < count) line[8 + k] = ALIGNED(p + k * stride);
  }
#pragma unroll
  for (int r = 1; r <= 8; ++r) {
    line[8 - r] = ALIGNED(p - r * stride);
    line[7 + count + r] = ALIGNED(p + (count - 1 + r) * stride);
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      if (k < count) sums[k] += c[r] * (line[8 + k - r] + line[8 + k + r]);
    }
  }
}

// The whole update of one vector, given its sum over y and z. Loads that overlap those of the
// vector before are the compiler's to share.
INLINE Vector updated(__global const float* next, __global const float* prev,
                      __global const float* vel, const float* c, Vector sum) {
  const Vector here = ALIGNED(prev);
  Vector other = c[0] * here;  // two chains, to hide the latency of the additions
#pragma unroll
  for (int r = 1; r <= 4; ++r) {
    sum += c[r] * (LOAD(prev - r) + LOAD(prev + r));
    other += c[r + 4] * (LOAD(prev - r - 4) + LOAD(prev + r + 4));
  }
  return 2.0f * here - ALIGNED(next) + ALIGNED(vel) * (sum + other);
}

INLINE void finish_row(__global float* restrict next, __global const float* restrict prev,
                       __global const float* restrict vel, const float* c, const Vector* sums,
                       int width, long following) {
  int x = 0;
  for (; x + RUN * W <= width; x += RUN * W) {
    Vector results[RUN];
#pragma unroll
    for (int i = 0; i < RUN; ++i) {
      const int at = x + i * W;
      if (i * W % 16 == 0) {
        PREFETCH(next + following + at);
        PREFETCH(vel + following + at);
      }
      results[i] = updated(next + at, prev + at, vel + at, c, sums[x / W + i]);
    }
#pragma unroll
    for (int i = 0; i < RUN; ++i) *(__global Vector*)(next + x + i * W) = results[i];
  }
  for (; x < width; x += W) {
    float lanes[W];
    WIDE(vstore, W)(updated(next + x, prev + x, vel + x, c, sums[x / W]), 0, lanes);
    for (int i = 0; i < min(W, width - x); ++i) next[x + i] = lanes[i];
  }
}

// `rows` x `planes` rows of `width` points; each count is 1 or 4. `following` leads to the bundle
// that comes next.
INLINE void update_bundle(__global float* next, __global const float* prev, __global const float* vel,
                          const float* c, Vector* sums, int width, int rows, int planes, long following) {
  const int vectors = (width + W - 1) / W;
  for (int j = 0; j < rows; ++j) {
    for (int i = 0; i < vectors; ++i) {
      __global const float* p = prev + j * SY + i * W;
      // The planes that the next bundle is the first to read.
#pragma unroll
      for (int k = 0; k < W / 4; ++k) PREFETCH(p + following + (8 + (i * (W / 4) + k) % 4) * (long)SZ);
      Vector column[4] = {0.0f, 0.0f, 0.0f, 0.0f};
      add_axis(p, SZ, c, planes, column);
#pragma unroll
      for (int k = 0; k < 4; ++k) sums[(4 * k + j) * VECTORS + i] = column[k];
    }
  }
  for (int k = 0; k < planes; ++k) {
    Vector* plane = sums + 4 * k * VECTORS;
    for (int i = 0; i < vectors; ++i) {
      Vector column[4];
#pragma unroll
      for (int j = 0; j < 4; ++j) column[j] = j < rows ? plane[j * VECTORS + i] : 0.0f;
      add_axis(prev + k * (long)SZ + i * W, SY, c, rows, column);
#pragma unroll
      for (int j = 0; j < 4; ++j) plane[j * VECTORS + i] = column[j];
    }
    for (int j = 0; j < rows; ++j) {
      const long at = j * SY + k * (long)SZ;
      finish_row(next + at, prev + at, vel + at, c, plane + j * VECTORS, width,
                 k + 1 < planes ? SZ : following - k * (long)SZ);
    }
  }
}

__kernel void iso3dfd(__global float* restrict next, __global const float* restrict prev,
                      __global const float* restrict vel, __constant float* coeff, int nx, int ny,
                      int nz, long origin) {
  float c[9];
  for (int r = 0; r <= 8; ++r) c[r] = coeff[r];
  Vector sums[16 * VECTORS];

  const int x0 = get_global_id(0) * BX, y0 = get_global_id(1) * BY, z0 = get_global_id(2) * BZ;
  const int width = min(BX, nx - x0), y1 = min(y0 + BY, ny), z1 = min(z0 + BZ, nz);
  for (int z = z0, planes; z < z1; z += planes) {
    planes = z + 4 <= z1 ? 4 : 1;
    for (int y = y0, rows; y < y1; y += rows) {
      rows = y + 4 <= y1 ? 4 : 1;
      const long at = origin + x0 + y * (long)SY + z * (long)SZ;
      const long following = y + rows < y1 ? rows * SY : planes * (long)SZ - (y - y0) * (long)SY;
      // The counts must be constants for the windows to stay in registers.
#define BUNDLE(ROWS, PLANES) \
  if (rows == ROWS && planes == PLANES) update_bundle(next + at, prev + at, vel + at, c, sums, width, ROWS, PLANES, following)
      BUNDLE(4, 4);
      BUNDLE(1, 4);
      BUNDLE(4, 1);
      BUNDLE(1, 1);
    }
  }
}
