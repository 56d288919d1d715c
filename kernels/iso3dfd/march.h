// What the two private-memory variants share: one work-item's walk along a line of the grid.

// Updates `count` points from `at` on, `along` apart. The 17 values around the current point on
// that axis and the coefficients stay in private arrays, which become registers once the loops over
// them are unrolled. A point then costs 33 loads of `prev` in place of 49.
static inline void march(__global float* next, __global const float* prev,
                         __global const float* vel, __constant float* coeff, long at, int count,
                         long along, long across_a, long across_b) {
  float c[9], line[17];
#pragma unroll
  for (int r = 0; r <= 8; ++r) c[r] = coeff[r];
#pragma unroll
  for (int i = 1; i <= 16; ++i) line[i] = prev[at + (i - 9) * along];

  for (int n = 0; n < count; ++n, at += along) {
#pragma unroll
    for (int i = 0; i < 16; ++i) line[i] = line[i + 1];
    line[16] = prev[at + 8 * along];

    float sum = c[0] * line[8];
#pragma unroll
    for (int r = 1; r <= 8; ++r) {
      sum += c[r] * (line[8 + r] + line[8 - r] + prev[at + r * across_a] + prev[at - r * across_a] +
                     prev[at + r * across_b] + prev[at - r * across_b]);
    }
    next[at] = 2.0f * line[8] - next[at] + vel[at] * sum;
  }
}
