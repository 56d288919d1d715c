// Finding how much of a difference rounding can explain, value by value. The reference is run again
// in double precision, and on inputs that are nudged by about as much as rounding moves them.
#pragma once

#include "verify/compare/tolerance.hpp"
#include "verify/runs/expected_outputs.hpp"

namespace cldyno {

using ExpectedOutputs = std::map<std::string, Expected>;

struct Rounding {
  Expected expected;  // the double-precision result, if there is one
  Bound bound;
  // This is the bound for a result in double precision, in which the order of a sum has no effect.
  Bound exact_bound;
  bool precise = false;        // the expected values have no rounding error worth counting
  double reference_error = 0;  // the L2 norm of the single-precision reference's own error
};

// Returns how many values the largest of the buffers has.
double largest_input(const std::vector<Buffer>& buffers);

// Returns an estimate for each output whose bound is to be derived. `plain` has the reference's
// results, and all outputs are in their compared form.
std::map<std::string, Rounding> estimate_rounding(Stepper& stepper, const Plan& plan,
                                                  const VerificationRun& run,
                                                  const ExpectedOutputs& plain);

// With `integers`, those of 32 bits get 64 as well.
enum class Widening { reals, integers };

// Returns the outputs of a plan in wider types, or nothing if it cannot run so.
std::optional<Arrays> wide_outputs(Stepper& stepper, const Plan& plan, const VerificationRun& run,
                                   Widening widening);

// A WideReference shows where the reference overflows, or rounds to another integer.
struct WideReference {
  Arrays outputs{};  // empty if it cannot run so
  // These are from the same code, but its integers wrap as before, unless the run may overflow.
  Arrays as_meant{};
};
WideReference run_wide_reference(Stepper& stepper, const Plan& plan, const VerificationRun& run);

// Builds the plan's sources in wider types, and converts its buffers and arguments to match. It
// returns nothing if the code does not survive that, as when it reinterprets a float's bits, or if
// its real outputs would be no more precise.
std::optional<Plan> widened(Stepper& stepper, const Plan& plan, Widening widening);

}  // namespace cldyno
