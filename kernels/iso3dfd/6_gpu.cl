/* cldyno
workload    = "iso3dfd"
description = "each plane loaded once, z in registers, x and y in local memory"
global      = ["TILES_X * WX", "TILES_Y * WY", "ceil_div(nz, PLANES)"]
local       = ["WX", "WY", "1"]
require     = ["PLANES >= 1", "32 * (WX + 4) * (WY + 16) <= device.local_memory"]
define.NX   = "nx"
define.NY   = "ny"
define.SY   = "stride_y / 4"
define.SZ   = "stride_z / 4"
define.TILES_X = "ceil_div(nx, 4 * WX)"
define.TILES_Y = "ceil_div(ny, WY)"
define.ROOMY = "device.max_work_group >= 1024 && device.local_memory >= 40000 && nx > 64"

# Whether all work-groups run at once, and whether for long. Then they stay level with each other.
define.AT_ONCE  = "nx * ny <= 2048 * device.compute_units"
define.IN_STEP  = "AT_ONCE && nx * ny * nz >= 200 * 2048 * device.compute_units"
tune.WX         = { default = "if(ROOMY && !IN_STEP, 32, 16)", values = [8, 16, 32] }
tune.WY         = { default = "if(ROOMY && IN_STEP, 32, 16)", values = [8, 16, 32] }
tune.PREFETCH   = { default = "IN_STEP", values = [0, 1] }
tune.STREAM     = { default = "!AT_ONCE", values = [0, 1] }

# As few runs along z as keep 512 items on every compute unit, since each run reads 16 extra planes.
[tune.PLANES]
default = "max(16, ceil_div(nz, max(1, device.compute_units * 512 / (WX * WY * TILES_X * TILES_Y))))"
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
// All addresses are in float4. Rows start on such a boundary, and have room to be read to the next.

#define ITEMS (WX * WY)
#define PITCH (WX + 4)
#define TILE (PITCH * (WY + 16))
#define HALO (16 * WX + 4 * WY)  // without the corners, which no point needs
#define HALO_LOADS ((HALO + ITEMS - 1) / ITEMS)
#define SHARE_LINES ((SY * (long)NY / 8 + TILES_X * TILES_Y - 1) / (TILES_X * TILES_Y))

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

// A tile may overhang the grid. What lies beyond the halo is never used, so any address will do.
int offset_in_plane(int x, int y) { return min(x, (NX + 3) / 4 + 1) + min(y, NY + 7) * SY; }

__kernel __attribute__((reqd_work_group_size(WX, WY, 1))) void iso3dfd(
    __global float4* restrict next, __global const float4* restrict prev,
    __global const float4* restrict vel, __constant float* coeff, int nz, long origin) {
  // Two tiles take turns, so that one barrier a plane is enough.
  __local float4 tiles[2 * TILE];

  const int lx = get_local_id(0), ly = get_local_id(1);
  const int x0 = get_group_id(0) * WX, y0 = get_group_id(1) * WY, z0 = get_group_id(2) * PLANES;
  const int planes = min(PLANES, nz - z0);
  const int x = x0 + lx, y = y0 + ly;
  const bool inside = 4 * x < NX && y < NY;
  const int own = offset_in_plane(x, y);
  const int own_slot = lx + 2 + (ly + 8) * PITCH;

  // The group shares out the halo: first the rows above and below, then the columns at the sides.
  int halo_offset[HALO_LOADS], halo_slot[HALO_LOADS];
#pragma unroll
  for (int i = 0; i < HALO_LOADS; ++i) {
    const int n = i * ITEMS + ly * WX + lx, side = n - 16 * WX;
    const int row = side < 0 ? n / WX + (n < 8 * WX ? -8 : WY - 8) : side / 4;
    const int column = side < 0 ? n % WX : side % 4 + (side % 4 < 2 ? -2 : WX - 2);
    halo_offset[i] = offset_in_plane(x0 + column, y0 + row) - own;
    halo_slot[i] = n < HALO ? column + 2 + (row + 8) * PITCH : -1;
  }

  float c[9];
#pragma unroll
  for (int r = 0; r <= 8; ++r) c[r] = coeff[r];

  long at = origin / 4 + z0 * (long)SZ + own;
  float4 behind[8], sums[8], halo[HALO_LOADS];
#pragma unroll
  for (int r = 0; r < 8; ++r) {
    behind[r] = prev[at - (r + 1) * (long)SZ];
    sums[r] = 0.0f;
  }
  float4 ahead = prev[at];
#pragma unroll
  for (int i = 0; i < HALO_LOADS; ++i)
    halo[i] = halo_slot[i] >= 0 ? prev[at + halo_offset[i]] : 0.0f;

  // DRAM is fastest in long runs, and a tile's rows are short. So each group also prefetches one
  // contiguous share of the next plane, whoever's it is. A quarter of its items take each array.
  const int array = (ly * WX + lx) / ((ITEMS + 3) / 4), line = (ly * WX + lx) % ((ITEMS + 3) / 4);
  const int lead = array == 0 ? 1 : 1 - 8;
  const int prefetch_end = array < 3 && line < SHARE_LINES ? planes + 7 : 0;
  __global const float4* share =
      (array == 0   ? prev
       : array == 1 ? next
                    : vel) +
      at - own + lead * (long)SZ +
      8 * ((get_group_id(0) + TILES_X * get_group_id(1)) * SHARE_LINES + line);

#pragma unroll 1
  for (int z = 0; z < planes + 8; ++z, at += SZ) {
    __local float4* tile = tiles + (z & 1) * TILE;
    const float4 here = ahead;
    tile[own_slot] = here;
#pragma unroll
    for (int i = 0; i < HALO_LOADS; ++i) {
      if (halo_slot[i] >= 0) tile[halo_slot[i]] = halo[i];
    }

    // Everything that is needed later is requested now, and arrives during the arithmetic.
    const long done = at - 8 * (long)SZ;
    const bool stores = inside && z >= 8;
    float4 older = 0.0f, speed = 0.0f;
    if (stores) {
      older = load_once(next + done);
      speed = load_once(vel + done);
    }
    if (z + 1 < planes + 8) ahead = prev[at + SZ];
#pragma unroll
    for (int i = 0; i < HALO_LOADS; ++i) {
      if (halo_slot[i] >= 0 && z + 1 < planes) halo[i] = prev[at + SZ + halo_offset[i]];
    }
    if (z + lead >= 0 && z < prefetch_end) PREFETCH_LINE(share + z * (long)SZ);
    barrier(CLK_LOCAL_MEM_FENCE);

    const float4 complete = sums[0] + c[8] * here;
#pragma unroll
    for (int i = 0; i < 7; ++i) sums[i] = sums[i + 1] + c[7 - i] * here;

    float4 sum = c[0] * here;
    if (z < planes) {
      // The lanes are named one by one, since Oclgrind's checks crash on longer swizzles.
      const __local float4* t = tile + own_slot;
      const float4 l2 = t[-2], l1 = t[-1], r1 = t[1], r2 = t[2];
      sum +=
          c[1] * ((float4)(l1.w, here.x, here.y, here.z) + (float4)(here.y, here.z, here.w, r1.x));
      sum += c[2] * ((float4)(l1.z, l1.w, here.x, here.y) + (float4)(here.z, here.w, r1.x, r1.y));
      sum += c[3] * ((float4)(l1.y, l1.z, l1.w, here.x) + (float4)(here.w, r1.x, r1.y, r1.z));
      sum += c[4] * (l1 + r1);
      sum += c[5] * ((float4)(l2.w, l1.x, l1.y, l1.z) + (float4)(r1.y, r1.z, r1.w, r2.x));
      sum += c[6] * ((float4)(l2.z, l2.w, l1.x, l1.y) + (float4)(r1.z, r1.w, r2.x, r2.y));
      sum += c[7] * ((float4)(l2.y, l2.z, l2.w, l1.x) + (float4)(r1.w, r2.x, r2.y, r2.z));
      sum += c[8] * (l2 + r2);
#pragma unroll
      for (int r = 1; r <= 8; ++r) sum += c[r] * (t[-r * PITCH] + t[r * PITCH] + behind[r - 1]);
    }
    sums[7] = sum;

    if (stores) {
      float4 result = 2.0f * behind[7] - older + speed * complete;
      // A vector that overhangs the row gives the halo its zeros back.
      if (NX % 4 != 0) result = select(older, result, 4 * x + (int4)(0, 1, 2, 3) < NX);
      store_once(next + done, result);
    }
#pragma unroll
    for (int r = 7; r > 0; --r) behind[r] = behind[r - 1];
    behind[0] = here;
  }
}
