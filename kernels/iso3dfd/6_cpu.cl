/* cldyno
workload    = "iso3dfd"
description = "register blocks, one axis at a time"
global      = ["ceil_div(nx, BX)", "ceil_div(ny, BY)", "ceil_div(nz, BZ)"]
local       = ["1", "1", "1"]
require     = ["BX >= 16 && BX % 16 == 0 && BX <= 2048", "BY >= 1 && BZ >= 1", "W == 4 || W == 8 || W == 16"]
define.SY   = "stride_y"
define.SZ   = "stride_z"
define.DEEP = "BY > 16 && device.l2_bytes > 524288"
tune.W      = { default = "max(4, min(16, device.vector_width))", values = [4, 8, 16] }
tune.BX     = { default = "if(device.gpu, 16, round_up(ceil_div(nx, ceil_div(nx, 1024)), 16))", values = [128, 256, 512, 1024] }
tune.BY     = { default = "if(device.gpu, 4, if(0 < device.l2_bytes <= 524288, 48, if(0 < device.l2_bytes <= 1048576, 32, 16)))", values = [8, 16, 32, 48, 64] }

# Eight blocks for each core, so that a slow core does not hold the others up.
[tune.BZ]
default = "if(device.gpu, 4, max(min(32, round_up(ceil_div(nz, 4), 4)), round_up(nz / ceil_div(8 * device.compute_units, ceil_div(nx, BX) * ceil_div(ny, BY)), 4)))"
values  = [16, 32, 64, 128, 256, 512]
*/
// On a CPU this stencil is limited by its 49 loads a point, most of which miss L1, and not by
// memory. Four points that follow each other along an axis share nearly all their neighbours on
// that axis: 20 loads serve the four. Sixteen vector registers hold such a window for one axis but
// not for three, so the axes take turns over a bundle of rows, whose sums wait in an array.
//
// A work-item is a whole work-group. It takes a block of BX x BY x BZ points. With up to 16 rows,
// the 20 planes in use stay in a large L2. With more, fewer halo rows are read, but the planes come
// from L3. A DEEP bundle of 8 planes in place of 4 halves that traffic, but needs 1 MiB of L2.

#define GLUE(a, b) a##b
#define WIDE(name, width) GLUE(name, width)
typedef WIDE(float, W) Vector;
#define LOAD(p) WIDE(vload, W)(0, p)
#define ALIGNED(p) (*(__global const Vector*)(p))
// The compiler must load these where they stand. It would gather them all first, and spill them.
#define IN_ORDER(p) (*(__global const volatile Vector*)(p))
#define VECTORS (BX / W)
#define DEPTH (DEEP ? 8 : 4)
#define WINDOW_LEAD 64  // floats, which hide the latency of L3
#define RUN 8           // vectors along x that share their loads
#define INLINE static inline __attribute__((always_inline))

// OpenCL's own prefetch() does nothing on common CPU runtimes.
#if defined(__x86_64__) && defined(__clang__)
#define PREFETCH(p) __builtin_prefetch((const void*)(size_t)(p))
#else
#define PREFETCH(p)
#endif

// In the shot, the store applies the sponge too, which then costs no further pass over memory.
#ifdef CLDYNO_SPONGE
#define LOSSES \
  , __global const float *loss_x, __global const float *loss_y, __global const float *loss_z
#define LOSSES_FROM(x, y, z) , loss_x + (x), loss_y + (y), loss_z + (z)
#define KEPT(x, vel) \
  max(1.0f - (ALIGNED(loss_x + (x)) + (*loss_y + *loss_z)) * native_sqrt(vel), 0.0f)
#else
#define LOSSES
#define LOSSES_FROM(x, y, z)
#define KEPT(x, vel) 1.0f
#endif

// One call for each vector of a row fetches four rows that are `stride` apart.
INLINE void prefetch_rows(__global const float* first, long stride, int vector) {
#pragma unroll
  for (int k = 0; k < W / 4; ++k)
    PREFETCH(first + vector * W + (vector * (W / 4) % 4 + k) * stride);
}

// Adds the neighbours along `stride` to the sums of `count` points along it; count is 1 or 4.
INLINE void add_axis(__global const float* p, long stride, const volatile Vector* c, int count,
                     Vector* sums) {
  Vector line[20];
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    if (k < count) line[8 + k] = IN_ORDER(p + k * stride);
  }
#pragma unroll
  for (int r = 1; r <= 8; ++r) {
    const Vector weight = c[r];
    line[8 - r] = IN_ORDER(p - r * stride);
    line[7 + count + r] = IN_ORDER(p + (count - 1 + r) * stride);
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      if (k < count) sums[k] += weight * (line[8 + k - r] + line[8 + k + r]);
    }
  }
}

#if W == 16 && defined(__clang__)
// A shifted load of 16 lanes always spans two cache lines, so aligned vectors are shuffled instead.
// As integers, each window is one valignd; as floats it would need a register of indices.
INLINE Vector window(Vector a, Vector b, int shift) {
  int16 lanes = 0;
#pragma unroll
  for (int k = 0; k < W; ++k)
    lanes[k] = k + shift < W ? as_int16(a)[k + shift] : as_int16(b)[k + shift - W];
  return as_float16(lanes);
}

INLINE void add_row(__global const float* prev, const volatile Vector* c, int count, Vector* sums) {
#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    if (i >= count) continue;
    __global const float* p = prev + i * W;
    const Vector left = ALIGNED(p - W), middle = ALIGNED(p), right = ALIGNED(p + W);
    sums[i] += c[0] * middle;
#pragma unroll
    for (int r = 1; r <= 8; ++r)
      sums[i] += c[r] * (window(left, middle, W - r) + window(middle, right, r));
  }
}
#else
// With eight lanes, the neighbour r to the right of one vector is the neighbour 8 - r to the left
// of the next, so the rings go in such pairs, and the compiler loads each vector once.
INLINE void add_row(__global const float* prev, const volatile Vector* c, int count, Vector* sums) {
#pragma unroll
  for (int near = 0; near <= 4; ++near) {
    const int far = 8 - near;
    const Vector near_weight = c[near], far_weight = c[far];
#pragma unroll
    for (int i = 0; i < RUN; ++i) {
      __global const float* p = prev + i * W;
      if (i >= count) continue;
      if (near != far)
        sums[i] += near_weight * (near == 0 ? LOAD(p) : LOAD(p - near) + LOAD(p + near));
      sums[i] += far_weight * (LOAD(p - far) + LOAD(p + far));
    }
  }
}
#endif

// Completes the sums of `count` vectors along x, and turns them into the new values.
INLINE void finish_vectors(__global const float* next, __global const float* prev,
                           __global const float* vel, const volatile Vector* c, int count,
                           long ahead, Vector* sums LOSSES) {
#pragma unroll
  for (int i = 0; i < RUN * W; i += 16) {
    if (i < count * W) PREFETCH(next + ahead + i);
  }
  add_row(prev, c, count, sums);
#pragma unroll
  for (int i = 0; i < RUN * W; i += 16) {
    if (i < count * W) PREFETCH(vel + ahead + i);
  }
#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    if (i >= count) continue;
    const Vector speed = ALIGNED(vel + i * W), kept = KEPT(i * W, speed);
    sums[i] =
        kept * (2.0f * IN_ORDER(prev + i * W) - kept * ALIGNED(next + i * W) + speed * sums[i]);
  }
}

INLINE void finish_row(__global float* next, __global const float* prev, __global const float* vel,
                       const volatile Vector* c, const Vector* sums, int width, long ahead LOSSES) {
  PREFETCH(prev + ahead - 16);
  PREFETCH(prev + ahead + width);
  Vector run[RUN];
  int x = 0;
  for (; x + RUN * W <= width; x += RUN * W, sums += RUN) {
#pragma unroll
    for (int i = 0; i < RUN; ++i) run[i] = sums[i];
    finish_vectors(next + x, prev + x, vel + x, c, RUN, ahead, run LOSSES_FROM(x, 0, 0));
#pragma unroll
    for (int i = 0; i < RUN; ++i) ((__global Vector*)(next + x))[i] = run[i];
  }
  for (; x < width; x += W, ++sums) {
    run[0] = *sums;
    finish_vectors(next + x, prev + x, vel + x, c, 1, ahead, run LOSSES_FROM(x, 0, 0));
    // A vector that overhangs the row gives the halo its zeros back.
    const int lanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    *(__global Vector*)(next + x) = select(ALIGNED(next + x), run[0], LOAD(lanes) < width - x);
  }
}

// Starts the sums of one row in each of `planes` planes, `count` planes at a time.
INLINE void along_z(__global const float* prev, const volatile Vector* c, Vector* sums, int vectors,
                    int planes, int count, long ahead) {
  for (int i = 0; i < vectors; ++i) {
#pragma unroll 1
    for (int k = 0; k < planes; k += count) {
      __global const float* p = prev + k * (long)SZ;
      prefetch_rows(p + ahead + 8L * SZ, SZ, i);
      if (DEPTH > 4) {
        prefetch_rows(p + WINDOW_LEAD + (k - 8L) * SZ, SZ, i);
        prefetch_rows(p + WINDOW_LEAD + (k - 4L) * SZ, SZ, i);
      }
      Vector column[4] = {0.0f, 0.0f, 0.0f, 0.0f};
      add_axis(p + i * W, SZ, c, count, column);
#pragma unroll
      for (int n = 0; n < 4; ++n) sums[4 * (k + n) * VECTORS + i] = column[n];
    }
  }
}

// If the rows `ahead` are `at_top` of the block, the halo rows above them are in no cache yet.
INLINE void along_y(__global const float* prev, const volatile Vector* c, Vector* sums, int vectors,
                    int rows, long ahead, bool at_top) {
  for (int i = 0; i < vectors; ++i) {
    prefetch_rows(prev + ahead + 8 * SY, SY, i);
    if (at_top) {
      prefetch_rows(prev + ahead - 8 * SY, SY, i);
      prefetch_rows(prev + ahead - 4 * SY, SY, i);
    }
    Vector column[4];
#pragma unroll
    for (int j = 0; j < 4; ++j) column[j] = j < rows ? sums[j * VECTORS + i] : 0.0f;
    add_axis(prev + i * W, SY, c, rows, column);
#pragma unroll
    for (int j = 0; j < 4; ++j) sums[j * VECTORS + i] = column[j];
  }
}

__kernel void iso3dfd(__global float* restrict next, __global const float* restrict prev,
                      __global const float* restrict vel, __constant float* coeff, int nx, int ny,
                      int nz, long origin LOSSES) {
  Vector c[9];
  for (int r = 0; r <= 8; ++r) c[r] = coeff[r];
  Vector sums[4 * DEPTH * VECTORS];

  const int x0 = get_global_id(0) * BX, y0 = get_global_id(1) * BY, z0 = get_global_id(2) * BZ;
  const int width = min(BX, nx - x0), y1 = min(y0 + BY, ny), z1 = min(z0 + BZ, nz);
  const int vectors = (width + W - 1) / W;
  for (int z = z0, planes; z < z1; z += planes) {
    planes = max(1, min(DEPTH, z1 - z) / 4 * 4);
    for (int y = y0, rows; y < y1; y += rows) {
      rows = y + 4 <= y1 ? 4 : 1;
      const long at = origin + x0 + y * (long)SY + z * (long)SZ;
      // Each pass prefetches for its next turn, which at the end is in the following bundle.
      const long following =
          at + (y + rows < y1 ? rows * SY : planes * (long)SZ - (y - y0) * (long)SY);
      // The counts must be constants for the windows to stay in registers.
      for (int j = 0; j < rows; ++j) {
        const long row = at + j * SY, ahead = j + 1 < rows ? SY : following - row;
        if (planes == 1) along_z(prev + row, c, sums + j * VECTORS, vectors, 1, 1, ahead);
        if (planes != 1) along_z(prev + row, c, sums + j * VECTORS, vectors, planes, 4, ahead);
      }
      for (int k = 0; k < planes; ++k) {
        const long plane = at + k * (long)SZ, ahead = k + 1 < planes ? SZ : following - plane;
        const bool at_top = k + 1 < planes ? y == y0 : y + rows == y1;
        Vector* own = sums + 4 * k * VECTORS;
        if (rows == 1) along_y(prev + plane, c, own, vectors, 1, ahead, at_top);
        if (rows != 1) along_y(prev + plane, c, own, vectors, 4, ahead, at_top);
        for (int j = 0; j < rows; ++j) {
          const long row = plane + j * SY;
          finish_row(next + row, prev + row, vel + row, c, own + j * VECTORS, width,
                     ahead LOSSES_FROM(x0, y + j, z + k));
        }
      }
    }
  }
}
