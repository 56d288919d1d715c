// What an output is expected to hold, and how far from that each value may be.
#pragma once

#include "model/array.hpp"
#include "verify/output_evidence.hpp"

namespace cldyno {

// Values of at least this size are sentinels, such as FLT_MAX, and say nothing about the scale of
// the others.
double sentinel_magnitude(Scalar type);

struct Expected {
  Array values{};
  double scale = 0;    // the largest magnitude among them, or among the swapped inputs
  double typical = 0;  // the median magnitude, or less if many values are far smaller
  // A built-in reference never gives NaN on purpose, so there a NaN means that the problem has
  // diverged. In a user's own, NaN and infinity are values like any other.
  bool users_own = false;
  // In a tentative run, values that are not finite are not compared. `usual` is then the typical
  // magnitude with the plan's own inputs.
  bool tentative = false;
  double usual = 0;
};

// Keeps the reference's result in the output's own type, which halves the memory for floats, unless
// errors are to be counted in ULP.
Expected make_expected(const Plan& plan, const VerificationRun& run, const Buffer& output,
                       const Array& exact);

// A value may be off by absolute + relative * |expected|, and by its own element of `each`.
struct Bound {
  double absolute = 0, relative = 0;
  double of_sentinels = 0;  // a sentinel may be off by at least this fraction of itself
  double ulp = 0;           // if not 0, this is the bound instead
  Array each{};             // of doubles, or empty
};

bool states_tolerance(const Plan& plan, const Buffer& output);

// Returns whether the bound is cldyno's to find, as it is for the real outputs of a user's own
// reference, unless the user has given a tolerance and the inputs.
bool derives_bound(const Plan& plan, const Buffer& output, const Expected& expected);

// Returns the bound that the user or the workload has stated. If there is none, it is the type's
// default tolerance times the largest value.
Bound stated_bound(const Plan& plan, const Buffer& output, const Expected& expected,
                   std::int64_t steps);

// Returns the bound of a tentative run, within which rounding and approximations nearly always
// stay.
Bound gross_bound(const Plan& plan, const VerificationRun& run, const Buffer& output,
                  const Expected& expected);

// Returns the bound for an update in place. It is in proportion to each value's change from
// `initial`, plus the roundings of adding so many terms to the value.
Bound change_bound(const Buffer& output, const Expected& expected, const Array& initial,
                   double terms);

// Returns the relative error to allow per step, for outputs that each sum so many terms.
double rounding_of_sum(Scalar type, double terms);

// Returns a bound in proportion to each value, for errors of `per_step` that add up like a random
// walk. Values near 0 get the room of a typical one.
Bound relative_bound(const Buffer& output, const Expected& expected, double per_step,
                     std::int64_t steps);

}  // namespace cldyno
