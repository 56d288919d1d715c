/* cldyno
workload    = "probes"
description = "one function for each ceiling"
*/
// `hop` and `rounds` come at run time, so that no compiler can shorten the loops. Each probe stores
// its result only if that has a value which it never has.

#define GLUE(a, b) a##b
#define WIDE(name, width) GLUE(name, width)
typedef WIDE(float, W) Floats;
typedef WIDE(uint, W) Words;

// Keeps a CPU's compiler from packing scalar chains into a vector.
#if defined(__x86_64__) && defined(__clang__)
#define APART(value) __asm__ volatile("" : "+x"(value))
#else
#define APART(value)
#endif
#define TOGETHER(value)

// Twelve independent chains hide the latency of two pipes. A round is 96 instructions. Without FMA,
// half add and half multiply, since some cores have separate pipes for the two.
#define MIXED(x, i) (i % 2 == 0 ? x * factor : x + term)
#define FUSED(x, i) (x * factor + factor)
#define ARITHMETIC(name, Real, Value, STEP, KEEP)                        \
  __kernel void name(__global float* out, int rounds, int hop) {         \
    const Value factor = (Real)(1 + hop), term = (Real)(hop + 1) / 1024; \
    Value x[12];                                                         \
    _Pragma("unroll") for (int i = 0; i < 12; ++i) {                     \
      for (int k = 0; k < vec_step(Value); ++k)                          \
        ((Real*)&x[i])[k] = (Real)((int)get_local_id(0) + 16 * i + k);   \
    }                                                                    \
    for (int round = 0; round < rounds; ++round) {                       \
      _Pragma("unroll") for (int i = 0; i < 96; ++i) {                   \
        Value chain = STEP(x[i % 12], i);                                \
        KEEP(chain);                                                     \
        x[i % 12] = chain;                                               \
      }                                                                  \
    }                                                                    \
    _Pragma("unroll") for (int i = 1; i < 12; ++i) x[0] += x[i];         \
    if (*(Real*)&x[0] < 0) *(__global Value*)out = x[0];                 \
  }

ARITHMETIC(scalar_float, float, float, MIXED, APART)
ARITHMETIC(vector_float, float, Floats, MIXED, TOGETHER)
ARITHMETIC(fma_float, float, Floats, FUSED, TOGETHER)

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#if W == 4
typedef double2 Doubles;
#elif W == 8
typedef double4 Doubles;
#else
typedef double8 Doubles;
#endif
ARITHMETIC(scalar_double, double, double, MIXED, APART)
ARITHMETIC(vector_double, double, Doubles, MIXED, TOGETHER)
ARITHMETIC(fma_double, double, Doubles, FUSED, TOGETHER)
#endif

// `span` is a multiple of eight vectors for each item.
#define SWEEP(slice)                                                                       \
  for (int i = get_local_id(0); i < span; i += 8 * width) {                                \
    _Pragma("unroll") for (int k = 0; k < 8; ++k) sums[k] ^= (slice)[i + k * (long)width]; \
  }
#define FINISH                                                      \
  _Pragma("unroll") for (int k = 1; k < 8; ++k) sums[0] += sums[k]; \
  if (sums[0].x == 1) *(__global Words*)out = sums[0]

__kernel void read(__global float* out, __global const float* b, int rounds, int span, int slices,
                   int hop) {
  const int width = get_local_size(0);
  Words sums[8] = {0};
  int slice = get_group_id(0) % slices;
  for (int round = 0; round < rounds; ++round) {
    SWEEP((__global const Words*)b + slice * (long)span);
    slice += slice + hop < slices ? hop : hop - slices;
  }
  FINISH;
}

__kernel void read_local(__global float* out, int rounds, int span, int hop) {
  __local Words tile[4096 / W];
  const int width = get_local_size(0);
  for (int i = get_local_id(0); i < span; i += width) tile[i] = 2 * i;
  barrier(CLK_LOCAL_MEM_FENCE);
  Words sums[8] = {0};
  for (int round = 0; round < rounds; ++round) SWEEP(tile + round * hop);
  FINISH;
}

// Three reads and a write. Some levels move more when data flows both ways.
__kernel void update(__global Floats* restrict a, __global const Floats* restrict b,
                     __global const Floats* restrict c, int rounds, int span, int slices, int hop) {
  int slice = get_group_id(0) % slices;
  for (int round = 0; round < rounds; ++round) {
    const long first = slice * (long)span;
    for (long i = first + get_local_id(0); i < first + span; i += get_local_size(0))
      a[i] += b[i] * c[i];
    slice += slice + hop < slices ? hop : hop - slices;
  }
}

// NVIDIA's compiler fails on a function with no arguments when it is asked for their names.
__kernel void empty(int hop) {}
