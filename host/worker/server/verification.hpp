// Comparing an output with what is expected, value by value.
#pragma once

#include "worker/server/buffer_reader.hpp"
#include "worker/server/tolerance.hpp"

namespace cldyno {

// The Differences of one output. Errors are absolute, and a mismatch is an error beyond the bound.
struct Differences {
  struct First {
    std::int64_t offset = INT64_MAX;  // in scalars of the padded buffer
    double expected = 0, actual = 0, allowed = 0;
    bool in_halo = false;
    std::string expected_text{}, actual_text{};  // with every digit of the type
  };

  std::int64_t compared = 0, mismatches = 0;
  // These are about the values that differ at all. The index is among the compared values.
  std::int64_t differing = 0, last_differing = -1;
  // These count expected values: those that are NaN or infinite, those that are not 0, and
  // (`below_bound`) the non-zero ones for which 0 would pass.
  std::int64_t not_finite = 0, not_zero = 0, below_bound = 0;
  double max_error = 0, max_allowed = 0, max_ulp = 0;
  double error_squares = 0, expected_squares = 0;

  // The rest describe the mismatches.
  First first;
  double max_relative = 0;   // the largest error as a fraction of its expected value
  Shape low, high;           // the corners of the box that holds them all
  std::int64_t spacing = 0;  // their offsets all differ by multiples of this
};

Differences compare_output(const BufferReader& read, const Buffer& buffer, const Expected& expected,
                           const Bound& bound);

// Adds one output's differences to the verdict of its check.
void add_to_verdict(const Buffer& buffer, const Differences& found, const Bound& bound,
                    Verdict& verdict);

}  // namespace cldyno
