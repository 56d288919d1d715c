/* cldyno
workload    = "iso3dfd"
description = "each plane loaded once, z in registers, x and y in local memory"
global      = ["TILES_X * WX", "TILES_Y * ceil_div(nz, PLANES) * WY"]
local       = ["WX", "WY"]
piece       = ["TILES_X * WX", "if(PREFETCH, BAND, TILES_Y * nz) * WY"]
require     = ["PLANES >= 1", "ROWS == 1 || ROWS == 2", "32 * (WX + 4) * (WY * ROWS + 16) <= device.local_memory"]
define.NX   = "nx"
define.NY   = "ny"
define.SY   = "stride_y / 4"
define.SZ   = "stride_z / 4"
define.TILES_X = "ceil_div(nx, 4 * WX)"
define.TILES_Y = "ceil_div(ny, WY * ROWS)"
# On NVIDIA, a grid of under 200 planes for each tile is a little faster in wide tiles, without hints.
define.SMALL  = "device.nvidia && nx > 64 && nx * ny * nz < 200 * 2048 * device.compute_units"
tune.ROWS     = { default = "if(device.nvidia, 2, 1)", values = [1, 2] }
tune.WX       = { default = "if(SMALL, 32, 16)", values = [8, 16, 32] }
tune.WY       = { default = "if(SMALL, 8, 16)", values = [8, 16, 32] }
tune.PREFETCH = { default = "device.nvidia && PLANES >= 200", values = [0, 1] }
tune.STREAM   = { default = "!SMALL", values = [0, 1] }
define.UNROLL = "if(ROWS == 2, 4, 1)"

# Four columns take 128 registers, so BAND rows of tiles run at once: a wave.
# Each run along z reads 16 extra planes. So there are as FEW runs as fill a wave, or else, if that
# leaves many units idle, as MANY as fill three times as many waves.
define.BAND      = "max(1, device.registers / 128 / (WX * WY * ROWS * TILES_X))"
define.FEW       = "max(1, BAND / TILES_Y)"
define.MANY      = "3 * round_up(TILES_Y, BAND) / TILES_Y"
define.FEW_COST  = "ceil_div(FEW * TILES_Y, BAND) * (nz / FEW + 16)"
define.MANY_COST = "ceil_div(MANY * TILES_Y, BAND) * (nz / MANY + 16)"
[tune.PLANES]
default = "max(16, ceil_div(nz, if(MANY_COST < 0.9 * FEW_COST, MANY, FEW)))"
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
// two ROWS, which share their neighbours along y. Fewer items hide less latency, so they load sooner.
//
// All addresses are in float4. Rows start on such a boundary, and have room to be read to the next.

#define ITEMS (WX * WY)
#define HEIGHT (WY * ROWS)
#define PITCH (WX + 4)
#define TILE (PITCH * (HEIGHT + 16))
#define HALO (16 * WX + 4 * HEIGHT)  // without the corners, which no point needs
#define HALO_LOADS ((HALO + ITEMS - 1) / ITEMS)
#define SOONER (ROWS - 1)  // planes by which prefetches, and the loads of next and vel, move up
#define SHARE_LINES ((SY * (long)NY / 8 + TILES_X * TILES_Y - 1) / (TILES_X * TILES_Y))
#define QUARTER ((ITEMS + 3) / 4)
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)

// NVIDIA's own instructions are only hints to its L2 cache. Other devices go without.
#if defined(__NV_CL_C_VERSION) && PREFETCH
#define PREFETCH_LINE(p) asm volatile("prefetch.global.L2 [%0];" ::"l"(p))
#else
#define PREFETCH_LINE(p)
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

// A tile may overhang the grid. What lies beyond the halo is never used, so any address will do.
int offset_in_plane(int x, int y) { return min(x, (NX + 3) / 4 + 1) + min(y, NY + 7) * SY; }

// The lanes are named one by one, since Oclgrind's checks crash on longer swizzles.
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
  // Two tiles take turns, so that one barrier a plane is enough.
  __local float4 tiles[2 * TILE];

  // The second axis counts rows of tiles, through all the runs along z.
  const int lx = get_local_id(0), ly = get_local_id(1), item = ly * WX + lx;
  const int tile_x = get_group_id(0), tile_row = get_global_offset(1) / WY + get_group_id(1);
  const int x0 = tile_x * WX, y0 = tile_row % TILES_Y * HEIGHT, z0 = tile_row / TILES_Y * PLANES;
  const int planes = min(PLANES, nz - z0);
  const int x = x0 + lx, y = y0 + ly * ROWS;
  const int own = offset_in_plane(x, y);
  const int own_slot = lx + 2 + (ly * ROWS + 8) * PITCH;
  int row_offset[ROWS];
  bool inside[ROWS];
  EACH (j, ROWS) {
    row_offset[j] = NY % HEIGHT == 0 ? j * SY : offset_in_plane(x, y + j) - own;
    inside[j] = (NX % (4 * WX) == 0 || 4 * x < NX) && (NY % HEIGHT == 0 || y + j < NY);
  }

  // The group shares out the halo: first the rows above and below, then the columns at the sides.
  int halo_offset[HALO_LOADS], halo_slot[HALO_LOADS];
  EACH (i, HALO_LOADS) {
    const int n = i * ITEMS + item, side = n - 16 * WX;
    const int row = side < 0 ? n / WX + (n < 8 * WX ? -8 : HEIGHT - 8) : side / 4;
    const int column = side < 0 ? n % WX : side % 4 + (side % 4 < 2 ? -2 : WX - 2);
    halo_offset[i] = offset_in_plane(x0 + column, y0 + row) - own;
    halo_slot[i] = n < HALO ? column + 2 + (row + 8) * PITCH : -1;
  }

  float c[9];
  EACH (r, 9) c[r] = coeff[r];

  long at = origin / 4 + z0 * (long)SZ + own;
  float4 behind[ROWS][8], sums[ROWS][8], ahead[ROWS], halo[HALO_LOADS];
  float4 older[ROWS][SOONER + 1], speed[ROWS][SOONER + 1];
  EACH (j, ROWS) {
    EACH (r, 8) {
      behind[j][r] = prev[at + row_offset[j] - (r + 1) * (long)SZ];
      sums[j][r] = 0.0f;
    }
    ahead[j] = prev[at + row_offset[j]];
    older[j][SOONER] = speed[j][SOONER] = 0.0f;
  }
  EACH (i, HALO_LOADS) halo[i] = halo_slot[i] >= 0 ? prev[at + halo_offset[i]] : 0.0f;

  // DRAM is fastest in long runs, and a tile's rows are short. So each group also prefetches one
  // contiguous share of the next plane, whoever's it is. A quarter of its items take each array.
  // That needs the groups to stay level, so each wave is a launch of its own.
  const int array = item / QUARTER, line = item % QUARTER;
  const int lead = (array == 0 ? 1 : 1 - 8) + SOONER;
  const int prefetch_end = array < 3 ? planes + 7 - SOONER : 0;
  __global const float4* share = array == 0 ? prev : array == 1 ? next : vel;
  share += at - own + lead * (long)SZ;
  share += 8 * ((tile_x + tile_row % TILES_Y * TILES_X) * SHARE_LINES + line);

#pragma unroll UNROLL
  for (int z = 0; z < planes + 8; ++z, at += SZ) {
    __local float4* tile = tiles + (z & 1) * TILE;
    float4 here[ROWS];
    EACH (j, ROWS) tile[own_slot + j * PITCH] = here[j] = ahead[j];
    EACH (i, HALO_LOADS) {
      if (halo_slot[i] >= 0) tile[halo_slot[i]] = halo[i];
    }

    // Everything that is needed later is requested now, and arrives during the arithmetic.
    const long done = at - 8 * (long)SZ;
    EACH (j, ROWS) {
      older[j][0] = SOONER ? older[j][SOONER] : 0.0f;
      speed[j][0] = SOONER ? speed[j][SOONER] : 0.0f;
      if (inside[j] && z + SOONER >= 8 && z + SOONER < planes + 8) {
        older[j][SOONER] = load_once(next + done + SOONER * SZ + row_offset[j]);
        speed[j][SOONER] = load_once(vel + done + SOONER * SZ + row_offset[j]);
      }
      if (z + 1 < planes + 8) ahead[j] = prev[at + SZ + row_offset[j]];
    }
    EACH (i, HALO_LOADS) {
      if (halo_slot[i] >= 0 && z + 1 < planes) halo[i] = prev[at + SZ + halo_offset[i]];
    }
    EACH (j, ROWS) {
      if (z + lead >= 0 && z < prefetch_end && line + j * QUARTER < SHARE_LINES)
        PREFETCH_LINE(share + z * (long)SZ + 8 * j * QUARTER);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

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
        const float4 loss = loss_x[x] + (loss_y[y + j] + loss_z[z0 + z - 8]);
        const float4 kept = max(1.0f - loss * native_sqrt(speed[j][0]), 0.0f);
#else
        const float4 kept = 1.0f;
#endif
        float4 result =
            kept * (2.0f * behind[j][7] - kept * older[j][0] + speed[j][0] * complete[j]);
        // A vector that overhangs the row gives the halo its zeros back.
        if (NX % 4 != 0) result = select(older[j][0], result, 4 * x + (int4)(0, 1, 2, 3) < NX);
        store_once(next + done + row_offset[j], result);
      }
      EACH (r, 7) behind[j][7 - r] = behind[j][6 - r];
      behind[j][0] = here[j];
    }
  }
}
