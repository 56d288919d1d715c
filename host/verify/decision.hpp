// The decision on one output: whether it is within its bound, whether rounding explains it if not,
// and whether a wrong kernel could have passed too. It is a pure function of the evidence.
#pragma once

#include <set>
#include <variant>

#include "verify/output_evidence.hpp"

namespace cldyno {

// The conclusions are listed by their Grade.
enum class Conclusion {
  untouched,      // the reference left the output as it was, so it may be just an input
  not_finite,     // every expected value is NaN or infinite
  swamped,        // rounding can change the output by as much as the kernel does
  own_reference,  // the kernel was compared with itself

  agrees,

  maybe_rounding,     // the error is small, but double precision could not confirm its cause
  reference_inexact,  // it overflows or rounds where the two differ
  change_hidden,      // the user's tolerance hides that the kernel's change to the output is wrong

  change_missed,  // the derived tolerance would hide the same
  differs,
};

// Of several conclusions about one kernel, that with the highest grade counts.
enum class Grade {
  idle,   // there was nothing to see
  blind,  // a wrong kernel would have passed too
  proven,
  doubtful,
  wrong,
};
Grade grade_of(Conclusion conclusion);

// The likely cause of an output that differs.
enum class Cause {
  unknown,
  struct_padding,
  floats_as_bytes,
  rounding,  // the kernel agrees in double precision
  slight,    // the errors are small enough to be rounding
  other_order,
  partial_sums,
  small_change,  // the errors are small beside the values, but not beside their change
};

// A reference kernel that leaves values unwritten may have been launched with the wrong size.
enum class ReferenceGap { none, wrote_one_value, left_values };

// A Caveat limits what an output that agrees has proven.
enum class Caveat { some_not_finite, some_unchanged, some_below_bound, all_zero, beats_reference };

struct Decision {
  Conclusion conclusion = Conclusion::agrees;
  BoundKind bound = BoundKind::first;  // whose Differences are reported
  Cause cause = Cause::unknown;
  ReferenceGap gap = ReferenceGap::none;
  std::set<Caveat> caveats{};
  std::int64_t unchanged = 0;  // the values that the reference left as they were
  double error_of_change = 0;  // the error, as a fraction of the change that should be made
};

// Returns the decision, or else the evidence to add before asking again.
std::variant<Decision, Request> decide(const OutputEvidence& evidence);

}  // namespace cldyno
