/* cldyno
workload    = "iso3dfd"
description = "each plane loaded once, z in registers, x and y in local memory"
global      = ["TILES * ceil_div(nz, PLANES) * WX", "WY"]
local       = ["WX", "WY"]
require     = ["PLANES >= 1", "ROWS == 1 || ROWS == 2", "(2 + ASYNC) * TILE_BYTES <= device.local_memory"]
define.NX   = "nx"
define.NY   = "ny"
define.SY   = "stride_y / 4"
define.SZ   = "stride_z / 4"
define.TILES_X    = "ceil_div(nx, 4 * WX)"
define.TILES      = "TILES_X * ceil_div(ny, WY * ROWS)"
define.TILE_BYTES = "16 * (WX + 4) * (WY * ROWS + 16)"
define.UNROLL     = "if(ROWS == 2, 4, 1)"
define.ASYNC      = "device.compute_capability >= 80 && ROWS == 2 && PREFETCH && 3 * TILE_BYTES <= device.local_memory"
# A SMALL grid stays in L2 from step to step. It takes WIDE tiles if it needs no more of them.
define.SMALL = "device.nvidia && 12 * nx * ny * nz <= device.l2_bytes"
define.WIDE  = "SMALL && ceil_div(nx, 128) * ceil_div(ny, 16) <= ceil_div(nx, 64) * ceil_div(ny, 32)"
tune.ROWS     = { default = "if(device.nvidia, 2, 1)", values = [1, 2] }
tune.WX       = { default = "if(WIDE, 32, 16)", values = [8, 16, 32] }
tune.WY       = { default = "if(WIDE, 8, if(SMALL || !device.nvidia, 16, FITTED))", values = [8, 12, 16, 32] }
tune.PREFETCH = { default = "device.nvidia && PLANES >= 24", values = [0, 1] }
tune.STREAM   = { default = "!SMALL", values = [0, 1] }

# Four columns take 128 registers, so a WAVE of work-groups runs at once. Cutting z into more runs
# fills the last wave better, but each run costs about as much as 12 more planes. Lower tiles can fill
# it too, but have more halo, and a warp spans two rows of work-items. Two groups of height 8 share a
# compute unit. FITTED is the height, from 8 to 16, that costs least with 1 to 32 runs.
define.WAVE = "device.compute_units * max(1, device.registers / device.compute_units / 128 / (WX * WY * ROWS))"
define.FITTED = """16 - argmin(i, 0, 9 * 32 - 1,
  ceil_div((i % 32 + 1) * ceil_div(nx, 64) * ceil_div(ny, 2 * (16 - i / 32)), device.compute_units * (1 + i / 256))
  * (ceil_div(nz, i % 32 + 1) + 12) * (round_up(16 - i / 32 % 8, 2) + 6)) / 32"""
[tune.PLANES]
default = "ceil_div(nz, argmin(runs, 1, min(64, ceil_div(nz, 8)), ceil_div(runs * TILES, WAVE) * (ceil_div(nz, runs) + 12)))"
values  = [32, 64, 128, 256, 512, 1024]
*/
// A GPU can do the arithmetic of this stencil faster than its memory can deliver the 16 bytes a
// point, so the aim is to fetch nothing twice and to keep fetches in flight all the time.
//
// A work-item owns four points along x and marches along z. When it meets a plane, that plane is
// at once the centre of one output and a z neighbour of the eight outputs before it. The item
// starts the new output's sum, from the tile in local memory and the eight values that it
// remembers, and adds the plane's share to the eight sums still open. The oldest is then complete.
// So a plane is read once, together with its halo, and results lag eight planes behind.
//
// With the fastest memories, local memory becomes the limit. So where registers allow, an item takes
// two ROWS, which share their neighbours along y. Fewer items hide less latency, so they load sooner:
// tiles are copied two planes ahead where that can be ASYNC, and the rest is prefetched into L2.
//
// All addresses are in float4. Rows start on such a boundary, and have room to be read to the next.

#define ITEMS (WX * WY)
#define HEIGHT (WY * ROWS)
#define PITCH (WX + 4)
#define TILE (PITCH * (HEIGHT + 16))
#define HALO (16 * WX + 4 * HEIGHT)  // without the corners, which no point needs
#define HALO_LOADS ((HALO + ITEMS - 1) / ITEMS)
#define SOONER (ROWS == 2 && !ASYNC)  // planes by which the loads of next and vel move up
#define ROW_LINES ((WX + 7) / 8)      // cache lines in a row of a tile
#define TILE_LINES (HEIGHT * ROW_LINES)
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)

// NVIDIA's own instructions have portable forms, or are hints that other devices go without.
#if defined(__NV_CL_C_VERSION) && PREFETCH
#define PREFETCH_LINE(p) asm volatile("prefetch.global.L2 [%0];" ::"l"(p))
#else
#define PREFETCH_LINE(p)
#endif

// From Ampere on, a copy to local memory needs no register, and can stay in flight over a barrier.
#if defined(__NV_CL_C_VERSION) && ASYNC
#define START_COPY(to, from) \
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((uint)(size_t)(to)), "l"(from))
#define END_BATCH() asm volatile("cp.async.commit_group;")
#define AWAIT_ALL_BUT_LAST_BATCH() asm volatile("cp.async.wait_group 1;" ::: "memory")
#else
#define START_COPY(to, from) (*(to) = *(from))
#define END_BATCH()
#define AWAIT_ALL_BUT_LAST_BATCH()
#endif

// What is used once should be the first to leave, so that halos stay until a neighbour wants them.
#if defined(__NV_CL_C_VERSION) && STREAM
float4 load_once(__global const float4* p) {
  float x, y, z, w;
  asm volatile("ld.global.cs.v4.f32 {%0, %1, %2, %3}, [%4];"
               : "=f"(x), "=f"(y), "=f"(z), "=f"(w)
               : "l"(p));
  return (float4)(x, y, z, w);
}
void store_once(__global float4* p, float4 v) {
  asm volatile("st.global.cs.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(p), "f"(v.x), "f"(v.y), "f"(v.z),
               "f"(v.w));
}
#else
#define load_once(p) (*(p))
#define store_once(p, v) (*(p) = (v))
#endif

// In the shot, the store applies the sponge too, which then costs no further pass over memory.
#ifdef CLDYNO_SPONGE
#define LOSSES                                                                     \
  , __global const float4 *restrict loss_x, __global const float *restrict loss_y, \
      __global const float *restrict loss_z
#else
#define LOSSES
#endif

// NVIDIA's native_sqrt spends most of its instructions on denormals, which no velocity comes near.
#ifdef __NV_CL_C_VERSION
float root(float v) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(v));
  return v;
}
#define ROOTS(v) (float4)(root(v.x), root(v.y), root(v.z), root(v.w))
#else
#define ROOTS(v) native_sqrt(v)
#endif

// A tile may overhang the grid. What lies beyond the halo is never used, and so is not loaded.
bool is_needed(int x, int y) {
  return (NX % (4 * WX) == 0 || 4 * x < NX + 8) && (NY % HEIGHT == 0 || y < NY + 8);
}

float4 add_along_x(float4 sum, float4 here, const __local float4* t, const float* c) {
  const float4 l2 = t[-2], l1 = t[-1], r1 = t[1], r2 = t[2];
  sum += c[1] * ((float4)(l1.w, here.x, here.y, here.z) + (float4)(here.y, here.z, here.w, r1.x));
  sum += c[2] * ((float4)(l1.z, l1.w, here.x, here.y) + (float4)(here.z, here.w, r1.x, r1.y));
  sum += c[3] * ((float4)(l1.y, l1.z, l1.w, here.x) + (float4)(here.w, r1.x, r1.y, r1.z));
  sum += c[4] * (l1 + r1);
  sum += c[5] * ((float4)(l2.w, l1.x, l1.y, l1.z) + (float4)(r1.y, r1.z, r1.w, r2.x));
  sum += c[6] * ((float4)(l2.z, l2.w, l1.x, l1.y) + (float4)(r1.z, r1.w, r2.x, r2.y));
  sum += c[7] * ((float4)(l2.y, l2.z, l2.w, l1.x) + (float4)(r1.w, r2.x, r2.y, r2.z));
  return sum + c[8] * (l2 + r2);
}

__kernel __attribute__((reqd_work_group_size(WX, WY, 1))) void iso3dfd(
    __global float4* restrict next, __global const float4* restrict prev,
    __global const float4* restrict vel, __constant float* coeff, int nz, long origin LOSSES) {
  // The tiles take turns, so that one barrier a plane is enough.
  __local float4 tiles[(2 + ASYNC) * TILE];

  const int lx = get_local_id(0), ly = get_local_id(1), item = ly * WX + lx;
  const int group = get_group_id(0);
  const int x0 = group % TILES_X * WX, y0 = group % TILES / TILES_X * HEIGHT;
  const int z0 = group / TILES * PLANES, planes = min(PLANES, nz - z0);
  const int x = x0 + lx, y = y0 + ly * ROWS;
  const int own = x + y * SY, own_slot = lx + 2 + (ly * ROWS + 8) * PITCH;
  bool inside[ROWS], needed[ROWS];
  EACH (j, ROWS) {
    inside[j] = (NX % (4 * WX) == 0 || 4 * x < NX) && (NY % HEIGHT == 0 || y + j < NY);
    needed[j] = is_needed(x, y + j);
  }

  // The group shares out the halo: first the rows above and below, then the columns at the sides.
  int halo_offset[HALO_LOADS], halo_slot[HALO_LOADS], halo_planes[HALO_LOADS];
  EACH (i, HALO_LOADS) {
    const int n = i * ITEMS + item, side = n - 16 * WX;
    const int row = side < 0 ? n / WX + (n < 8 * WX ? -8 : HEIGHT - 8) : side / 4;
    const int column = side < 0 ? n % WX : side % 4 + (side % 4 < 2 ? -2 : WX - 2);
    halo_offset[i] = x0 + column + (y0 + row) * SY - own;
    halo_slot[i] = column + 2 + (row + 8) * PITCH;
    halo_planes[i] = n < HALO && is_needed(x0 + column, y0 + row) ? planes : 0;
  }

  float c[9];
  EACH (r, 9) c[r] = coeff[r];

  long at = origin / 4 + z0 * (long)SZ + own;
  float4 behind[ROWS][8], sums[ROWS][8], older[ROWS][SOONER + 1], speed[ROWS][SOONER + 1];

  // FETCH requests the plane that is `lead` beyond plane z, for the tile `to` or for registers.
#if ASYNC
#define OWN(to, j, from) START_COPY(to + own_slot + j * PITCH, from)
#define RIM(to, i, from) START_COPY(to + halo_slot[i], from)
#else
  float4 ahead[ROWS], halo[HALO_LOADS];
  EACH (j, ROWS) ahead[j] = 0.0f;
  EACH (i, HALO_LOADS) halo[i] = 0.0f;
#define OWN(to, j, from) ahead[j] = *(from)
#define RIM(to, i, from) halo[i] = *(from)
#endif
#define FETCH(z, lead, to)                                                              \
  EACH (j, ROWS) {                                                                      \
    if (needed[j] && z + lead < planes + 8) OWN(to, j, prev + at + lead * SZ + j * SY); \
  }                                                                                     \
  EACH (i, HALO_LOADS) {                                                                \
    if (z + lead < halo_planes[i]) RIM(to, i, prev + at + lead * SZ + halo_offset[i]);  \
  }                                                                                     \
  END_BATCH()
  FETCH(0, 0, tiles);
#if ASYNC
  FETCH(0, 1, tiles + TILE);
#endif
  EACH (j, ROWS) {
    EACH (r, 8) {
      behind[j][r] = inside[j] ? prev[at + j * SY - (r + 1) * (long)SZ] : 0.0f;
      sums[j][r] = 0.0f;
    }
    EACH (d, SOONER + 1) older[j][d] = speed[j][d] = 0.0f;
  }

  // DRAM is fastest on long contiguous reads. So the groups of a row of tiles that run in the same
  // wave share out its rows, in the order of memory, and each item prefetches one line per plane.
  // Prefetching further ahead, or the planes of prev that are copied anyway, is slower.
  const int row_start = group - group % TILES_X, wave_start = group - group % WAVE;
  const int first = max(row_start, wave_start);
  const int row_lines = (min(row_start + TILES_X, wave_start + WAVE) - first) * ROW_LINES;
  const int array = item / TILE_LINES, lead = array == 0 ? 2 : 1 - 8;
  const int share = (group - first) * TILE_LINES + item % TILE_LINES;
  const int line_x = first % TILES_X * WX + share % row_lines * 8, line_y = y0 + share / row_lines;
  const bool prefetches = array >= ASYNC && array < 3 && 4 * line_x < NX && line_y < NY;
  const int prefetch_end = prefetches ? planes + (array == 0 ? 8 : 0) - lead : 0;
  __global const float4* line = array == 0 ? prev : array == 1 ? next : vel;
  line += at - own + lead * (long)SZ + line_y * SY + line_x;

#ifdef CLDYNO_SPONGE
  const float4 column_loss = inside[0] ? loss_x[x] : 0.0f;
  float row_loss[ROWS];
  EACH (j, ROWS) row_loss[j] = inside[j] ? loss_y[y + j] : 0.0f;
#endif

  int stage = 0;
#pragma unroll UNROLL
  for (int z = 0; z < planes + 8; ++z, at += SZ) {
    __local float4* tile = tiles + (ASYNC ? stage : (z & 1) * TILE);
    float4 here[ROWS];
#if !ASYNC
    EACH (j, ROWS) tile[own_slot + j * PITCH] = here[j] = ahead[j];
    EACH (i, HALO_LOADS) {
      if (i * ITEMS + item < HALO) tile[halo_slot[i]] = halo[i];
    }
#endif

    // Everything that is needed later is requested now, and arrives during the arithmetic.
    const long done = at - 8 * (long)SZ;
    EACH (j, ROWS) {
      older[j][0] = older[j][SOONER];
      speed[j][0] = speed[j][SOONER];
      if (inside[j] && z + SOONER >= 8 && z + SOONER < planes + 8) {
        older[j][SOONER] = load_once(next + done + SOONER * SZ + j * SY);
        speed[j][SOONER] = load_once(vel + done + SOONER * SZ + j * SY);
      }
    }
#ifdef CLDYNO_SPONGE
    const float plane_loss = loss_z[z0 + max(z - 8, 0)];
#endif
#if !ASYNC
    FETCH(z, 1, tile);
#endif
    if (z + lead >= 0 && z < prefetch_end) PREFETCH_LINE(line + z * (long)SZ);
    AWAIT_ALL_BUT_LAST_BATCH();
    barrier(CLK_LOCAL_MEM_FENCE);
#if ASYNC
    EACH (j, ROWS) here[j] = tile[own_slot + j * PITCH];
    FETCH(z, 2, tiles + (stage == 0 ? 2 * TILE : stage - TILE));
    stage = stage == 2 * TILE ? 0 : stage + TILE;
#endif

    float4 complete[ROWS];
    EACH (j, ROWS) {
      complete[j] = sums[j][0] + c[8] * here[j];
      EACH (i, 7) sums[j][i] = sums[j][i + 1] + c[7 - i] * here[j];
      sums[j][7] = c[0] * here[j];
    }
    if (z < planes) {
      const __local float4* t = tile + own_slot;
      float4 column[ROWS + 16];
      EACH (j, ROWS) {
        sums[j][7] = add_along_x(sums[j][7], here[j], t + j * PITCH, c);
        column[8 + j] = here[j];
      }
      EACH (ring, 8) {
        const int r = ring + 1;
        column[8 - r] = t[-r * PITCH];
        column[7 + ROWS + r] = t[(ROWS - 1 + r) * PITCH];
        EACH (j, ROWS)
          sums[j][7] += c[r] * (column[8 + j - r] + column[8 + j + r] + behind[j][ring]);
      }
    }

    EACH (j, ROWS) {
      if (inside[j] && z >= 8) {
#ifdef CLDYNO_SPONGE
        const float4 loss = column_loss + (row_loss[j] + plane_loss);
        const float4 kept = max(1.0f - loss * ROOTS(speed[j][0]), 0.0f);
#else
        const float4 kept = 1.0f;
#endif
        float4 result =
            kept * (2.0f * behind[j][7] - kept * older[j][0] + speed[j][0] * complete[j]);
        // A vector that overhangs the row gives the halo its zeros back.
        if (NX % 4 != 0) result = select(older[j][0], result, 4 * x + (int4)(0, 1, 2, 3) < NX);
        store_once(next + done + j * SY, result);
      }
      EACH (r, 7) behind[j][7 - r] = behind[j][6 - r];
      behind[j][0] = here[j];
    }
  }
}
