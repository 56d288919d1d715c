// What is known about one output of one verification run. These are plain values: verify/runs
// gathers them, decision.hpp draws a conclusion from them, and wording.hpp puts that into words.
#pragma once

#include <cfloat>
#include <map>
#include <optional>

#include "model/plan.hpp"

namespace cldyno {

struct Precision {
  int digits, least_exponent;
  double tolerance;  // the default: room for sums in another order
};

inline Precision precision_of(Scalar type) {
  if (type == Scalar::f16) return {11, -13, 4e-3};
  if (type == Scalar::f32) return {FLT_MANT_DIG, FLT_MIN_EXP, 1e-5};
  return {DBL_MANT_DIG, DBL_MIN_EXP, 1e-13};
}

// The Differences of some values from the expected ones. Errors are absolute, and a mismatch is an
// error beyond the bound.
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
  double allowed_ulp = 0;     // if the bound is in units in the last place
  bool bound_varies = false;  // it is relative to each value

  // The rest describe the mismatches.
  First first{};
  std::int64_t not_numbers = 0;  // those that are NaN
  std::int64_t overflowed = 0;   // those that are finite, where infinity is expected
  double max_relative = 0;       // the largest error as a fraction of its expected value
  Shape low{}, high{};           // the corners of the box that holds them all
  std::int64_t spacing = 0;      // their offsets all differ by multiples of this
};

// An output may be compared within several bounds. Most need only the first.
enum class BoundKind {
  first,      // the stated tolerance, or else a tight one that takes no further runs
  estimated,  // what reruns of the reference show that rounding can explain
  exact,      // the same for double precision, in which the order of a sum has no effect
  widened,    // the estimated bound, plus the output's largest error
  coarse,     // the type's usual tolerance times the largest value
  wide,       // the first one, around what the reference gives in wider types
  of_change,  // in proportion to each value's change, for an update in place
  none,       // any difference is a mismatch
};

// What the reruns of the reference have shown.
struct RoundingEvidence {
  bool estimated = false;      // false if there is no source to rerun
  bool precise = false;        // the expected values have no rounding error worth counting
  double reference_error = 0;  // the L2 norm of the single-precision reference's own error
  double scale = 0;            // the largest expected magnitude
};

// What the reference gives in wider types.
struct WideEvidence {
  bool ran = false;
  std::int64_t moved = 0;       // the values that this takes beyond the first bound
  bool names_infinity = false;  // the reference may give infinity on purpose
};

// The tightest bound that the kernel under test meets when it runs in double precision.
enum class InDoublePrecision { cannot_run, differs, within_estimate, within_exact };

struct OutputEvidence {
  // These follow from the plan.
  VerificationRun::Kind run = VerificationRun::Kind::run;
  std::int64_t steps = 1;
  Scalar scalar = Scalar::f32;  // of the compared form
  Match match = Match::each;
  bool derives_bound = false;  // the user has stated no tolerance, so cldyno finds one
  bool users_own = false;      // the expected values are not from a built-in reference
  bool by_reference_kernel = false, own_reference = false;
  bool judges_updates = false;     // it is real, and has no stated tolerance
  bool reference_may_err = false;  // as in Plan
  bool tentative = false;          // as in VerificationRun
  bool usually_finite = true;      // likewise
  double terms = 1;                // the input values for each output value
  bool only_run = true;            // the plan has no other verification run
  bool probed = false;             // one of them has inputs that leave no value small
  bool starts_random = false;      // the output's initial values are random reals
  bool opaque_struct = false;      // it holds structs whose fields are not known
  bool plain_bytes = false;        // it holds bytes that are no pixels

  // These cost a pass over the output, or further runs. Each is absent until it has been requested.
  std::map<BoundKind, Differences> outputs{};
  std::optional<RoundingEvidence> rounding{};
  std::optional<InDoublePrecision> in_double{};
  // For this, `within_exact` stands for the bound of the change.
  std::optional<InDoublePrecision> change_in_double{};
  std::optional<WideEvidence> wide{};
  // These compare the output's initial values as if they were the result: the first few, and all.
  std::optional<Differences> initial_start{}, initial{};
  std::map<Match, Differences> rematched{};  // the output, compared sorted or by its sum
  std::optional<bool> casts_to_floats{};     // the code has a cast to a pointer to float
};

// A Request names the evidence that a decision needs next.
struct Request {
  enum class Kind {
    outputs,
    rounding,
    in_double,
    change_in_double,
    wide,
    initial_start,
    initial,
    rematched,
    casts
  };
  Kind kind = Kind::outputs;
  BoundKind bound = BoundKind::first;  // for the outputs and the initial values
  Match match = Match::each;           // for `rematched`

  bool operator==(const Request&) const = default;
};

}  // namespace cldyno
