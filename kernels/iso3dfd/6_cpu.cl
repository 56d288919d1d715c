/* cldyno
workload    = "iso3dfd"
description = "folded vectors, register blocking and prefetching"
fold        = [1, 4, 4]
global      = ["ceil_div(nz, round_up(BZ, 4))", "ceil_div(nx, BX)", "ceil_div(ny, round_up(BY, 4))"]
local       = ["1", "1", "1"]
require     = ["BX >= 16 && BX % 16 == 0 && BX <= 2048", "BY >= 1 && BZ >= 1", "W == 4 || W == 8 || W == 16"]
define.SY   = "stride_y"
define.SZ   = "stride_z"
# A block's planes in use take about 160 (BY + 3) BX bytes. They are kept within an L2 of over 1 MiB.
# CPUs with less have a fast L3, and gain more from long rows.
define.IN_L2   = "device.l2_bytes > 1048576"
define.MOST_BY = "max(16, min(if(IN_L2, device.l2_bytes / 200 / BX / 8 * 8, 64), round_up(floor(sqrt(ny * nz / device.compute_units)), 8)))"
tune.W      = { default = "max(4, min(16, device.vector_width))", values = [4, 8, 16] }
tune.BX     = { default = "if(device.gpu, 16, round_up(ceil_div(nx, ceil_div(nx, if(IN_L2, 320, 1024))), 16))", values = [128, 256, 512, 1024] }
tune.BY     = { default = "if(device.gpu, 4, round_up(ceil_div(ny, ceil_div(ny, MOST_BY)), 8))", values = [16, 24, 32, 48, 64, 96] }
tune.BZ     = { default = "if(device.gpu, 4, 8)", values = [8, 16, 32, 64, 128] }
*/
// With its grids in rows, this stencil reads more short streams than a CPU can follow. So the
// grids are folded into bricks of 4 rows by 4 planes at one x. A brick is one cache line, and a
// vector is one, two or all four of its planes. Neighbours along x are then aligned vectors of the
// same stream, and the others are one shuffle of two bricks away. The sums of a tile of 2 x 2 bricks
// stay in registers while their neighbours stream past.
//
// A work-item is a whole work-group. It takes a block of BX x BY x BZ points, with BY and BZ rounded
// up to whole bricks. A runtime gives each thread consecutive groups, so those follow each other
// along z, and each finds its neighbour's planes in L2.

#define GLUE(a, b) a##b
#define WIDE(name, width) GLUE(name, width)
typedef WIDE(float, W) Vector;
typedef WIDE(int, W) Integers;
typedef Vector Planes __attribute__((aligned(16)));  // they may start at any plane of a brick
#define DEPTH (W / 4)                                // planes in a vector
#define LAYERS (8 / DEPTH)
#define BRICK 16
#define LOAD(p) (*(__global const Vector*)(p))
// The compiler must load these where they stand. It would gather them all first, and spill them.
#define IN_ORDER(p) (*(__global const volatile Vector*)(p))
#define BITS(p) (*(__global const volatile Integers*)(p))
#define INLINE static inline __attribute__((always_inline))
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)
// These go through a tile of `side` x `side` bricks.
#define EACH_COLUMN(j) \
  EACH (j, 2)          \
    if (j < side)
#define EACH_LAYER(k) \
  EACH (k, LAYERS)    \
    if (k * DEPTH < 4 * side)
#define AT(k, j) ((j) * (long)SY + (k)*DEPTH / 4 * (long)SZ + (k)*DEPTH % 4 * 4)
// Distances that share their shuffles follow each other: 4, 8, 2, 6, 1, 3, 5, 7.
#define DISTANCE(i) ((i) < 2 ? 4 + 4 * (i) : (i) < 4 ? 4 * (i)-6 : 2 * (i)-7)

// A tile has more streams than the hardware's prefetchers follow into L1. OpenCL's own prefetch()
// does nothing on common CPU runtimes.
#if defined(__x86_64__) && defined(__clang__)
#define PREFETCH_AFTER(p) __builtin_prefetch((const void*)(size_t)((p) + 3 * BRICK))
#else
#define PREFETCH_AFTER(p)
#endif

// Only with 32 registers is there room to keep the weights and all sums in them. With fewer, the
// compiler must leave them in memory, or it would spill far more. Empty asm statements would order
// the sums better, but PoCL 5 aborts on any inline assembly.
#if W == 16
#define SPILLED
#else
#define SPILLED volatile
#endif
typedef const SPILLED Vector Weight;

// In the shot, the store applies the sponge too, which then costs no further pass over memory.
#ifdef CLDYNO_SPONGE
#define LOSSES \
  , __global const float *loss_x, __global const float *loss_y, __global const float *loss_z
#define LOSSES_FROM(x, y, z) , loss_x + (x), loss_y + (y), loss_z + (z)
#else
#define LOSSES
#define LOSSES_FROM(x, y, z)
#endif

// WINDOW treats each `g` lanes of `low` and the same lanes of `high` as one sequence, and gives the
// part of it that starts at lane `s`. On integers, that is one instruction with AVX2 and AVX-512.
#define LANE(i, g, s) ((i) + (s) + ((i) % (g) + (s) < (g) ? 0 : W - (g))) % (2 * W)
#define LANES4(i, g, s) LANE(i, g, s), LANE(i + 1, g, s), LANE(i + 2, g, s), LANE(i + 3, g, s)
#define LANES8(i, g, s) LANES4(i, g, s), LANES4(i + 4, g, s)
#define LANES16(i, g, s) LANES8(i, g, s), LANES8(i + 8, g, s)
#define LANES(g, s) WIDE(LANES, W)(0, g, s)
#if defined(__x86_64__) && defined(__clang__)
#define WINDOW(g, s) __builtin_shufflevector(low, high, LANES(g, s))
#else
#define WINDOW(g, s) shuffle2(low, high, (WIDE(uint, W))(LANES(g, s)))
#endif

INLINE Vector later_rows(Integers low, Integers high, int n) {
  return WIDE(as_float, W)(n == 0   ? low
                           : n == 1 ? WINDOW(4, 1)
                           : n == 2 ? WINDOW(4, 2)
                                    : WINDOW(4, 3));
}

INLINE Vector later_planes(Integers low, Integers high, int n) {
  return WIDE(as_float, W)(n == 1 ? WINDOW(W, 4) : n == 2 ? WINDOW(W, 8) : WINDOW(W, 12));
}

// Starts the sums of one layer of vectors.
INLINE void along_x(__global const float* prev, Weight* c, int side, int k, Vector* sums) {
  EACH (r, 9) {
    const Vector weight = c[r];
    EACH_COLUMN (j) {
      __global const float* p = prev + AT(k, j);
      if (r == 0 && k * DEPTH % 4 == 0) PREFETCH_AFTER(p + 8 * BRICK);
      if (r == 0) sums[j] = weight * IN_ORDER(p);
      if (r != 0) sums[j] += weight * (IN_ORDER(p - r * BRICK) + IN_ORDER(p + r * BRICK));
    }
  }
}

INLINE Vector from_row(const Integers* line, int y) {
  return later_rows(line[y / 4], line[(y + 3) / 4], y % 4);
}

INLINE void along_y(__global const float* prev, Weight* c, int side, int k, Vector* sums) {
  Integers line[6];
  EACH (i, 6) {
    if (i >= side + 4) continue;
    line[i] = BITS(prev + AT(k, i - 2));
    if (k * DEPTH % 4 == 0 && (i < 2 || i >= side + 2)) PREFETCH_AFTER(prev + AT(k, i - 2));
  }
  EACH (i, 8) {
    const int r = DISTANCE(i);
    const Vector weight = c[r];
    EACH_COLUMN (j)
      sums[j] += weight * (from_row(line, 8 + 4 * j - r) + from_row(line, 8 + 4 * j + r));
  }
}

// Completes the sums of one column of vectors. Planes of one brick are adjacent in memory, so only
// a vector that spans two bricks is shuffled.
INLINE void along_z(__global const float* prev, Weight* c, int side, Vector* sums) {
  __global const float* top = prev - 2L * SZ;
  Vector spanning[24];
  EACH (i, 6) {
    __global const float* brick = top + i * (long)SZ;
    if (i < side + 4 && (i < 2 || i >= side + 2)) PREFETCH_AFTER(brick);
    if (i >= side + 3) continue;
    const Integers low = *(__global const Integers*)(brick + BRICK - W),
                   high = *(__global const Integers*)(brick + SZ);
    EACH (n, DEPTH - 1) spanning[4 * i + 5 - DEPTH + n] = later_planes(low, high, n + 1);
  }
#define FROM_PLANE(z)                \
  ((z) % 4 + DEPTH > 4 ? spanning[z] \
                       : *(__global const Planes*)(top + (z) / 4 * (long)SZ + (z) % 4 * 4))
  EACH (i, 8) {
    const int r = DISTANCE(i);
    const Vector weight = c[r];
    EACH_LAYER (k)
      sums[k] += weight * (FROM_PLANE(8 + DEPTH * k - r) + FROM_PLANE(8 + DEPTH * k + r));
  }
}

// Updates `width` tiles along x. A single brick may overhang the grid, and then changes only its
// first `rows` and `planes`.
INLINE void update_tiles(__global float* next, __global const float* prev,
                         __global const float* vel, Weight* c, int side, int width, int rows,
                         int planes LOSSES) {
  const Integers lane = (Integers)(LANES(W, 0)), row = lane % 4, plane = lane / 4;
#ifdef CLDYNO_SPONGE
  Vector losses[LAYERS][2];
  EACH_LAYER (k) {
    EACH_COLUMN (j) {
      float lanes[W];
      EACH (i, W)
        lanes[i] =
            loss_y[min(4 * j + i % 4, rows - 1)] + loss_z[min(DEPTH * k + i / 4, planes - 1)];
      losses[k][j] = WIDE(vload, W)(0, lanes);
    }
  }
#endif
  for (int x = 0; x < width; ++x, next += BRICK, prev += BRICK, vel += BRICK) {
    SPILLED Vector partial[LAYERS][2];
#pragma unroll 2
    for (int k = 0; k * DEPTH < 4 * side; ++k) {
      Vector sums[2];
      along_x(prev, c, side, k, sums);
      along_y(prev, c, side, k, sums);
      EACH_COLUMN (j) partial[k][j] = sums[j];
    }
    EACH_COLUMN (j) {
      Vector sums[LAYERS];
      EACH_LAYER (k) sums[k] = partial[k][j];
      along_z(prev + j * (long)SY, c, side, sums);
      EACH_LAYER (k) {
        if (k * DEPTH % 4 == 0) {
          PREFETCH_AFTER(next + AT(k, j));
          PREFETCH_AFTER(vel + AT(k, j));
        }
        const Vector older = LOAD(next + AT(k, j)), speed = LOAD(vel + AT(k, j));
#ifdef CLDYNO_SPONGE
        const Vector kept = max(1.0f - (loss_x[x] + losses[k][j]) * native_sqrt(speed), 0.0f);
#else
        const Vector kept = 1.0f;
#endif
        Vector newer = kept * (2.0f * IN_ORDER(prev + AT(k, j)) - kept * older + speed * sums[k]);
        if (side == 1) newer = select(older, newer, (row < rows) & (plane + DEPTH * k < planes));
        *(__global Vector*)(next + AT(k, j)) = newer;
      }
    }
  }
}

__kernel void iso3dfd(__global float* restrict next, __global const float* restrict prev,
                      __global const float* restrict vel, __constant float* coeff, int nx, int ny,
                      int nz, long origin LOSSES) {
  Vector c[9];
  EACH (r, 9) c[r] = coeff[r];

  const long height = (BY + 3L) / 4 * 4, depth = (BZ + 3L) / 4 * 4;
  const int z0 = get_global_id(0) * depth, x0 = get_global_id(1) * BX,
            y0 = get_global_id(2) * height;
  const int width = min(BX, nx - x0), y1 = min(y0 + height, (long)ny),
            z1 = min(z0 + depth, (long)nz);
#define UPDATE(side, y, z)                                                             \
  const long at = origin + x0 * (long)BRICK + (y) / 4 * (long)SY + (z) / 4 * (long)SZ; \
  update_tiles(next + at, prev + at, vel + at, c, side, width, y1 - (y),               \
               z1 - (z)LOSSES_FROM(x0, y, z))
  for (int z = z0; z < z1; z += 8) {
    for (int y = y0; y < y1; y += 8) {
      if (y + 8 <= y1 && z + 8 <= z1) {
        UPDATE(2, y, z);
        continue;
      }
      for (int k = z; k < min(z + 8, z1); k += 4) {
        for (int j = y; j < min(y + 8, y1); j += 4) {
          UPDATE(1, j, k);
        }
      }
    }
  }
}
