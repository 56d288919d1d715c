#include "verify/decision.hpp"

#include <cmath>

namespace cldyno {
namespace {

// A comparison that would notice under 1 in this many of the values hardly tests anything.
constexpr std::int64_t hardly_any = 20;
// An error of this fraction of the output's L2 norm may still be rounding, in a long sum.
constexpr double largest_rounding_error = 0.1;
// Sorting a larger output takes too long for a hint.
constexpr std::int64_t most_sorted_values = 1 << 22;

double error_norm(const Differences& found) { return std::sqrt(found.error_squares); }
double expected_norm(const Differences& found) { return std::sqrt(found.expected_squares); }

// Returns whether a good part of a change with this L2 norm could fit within the bound. In a
// spectrum with a few peaks it cannot, although most values are nothing but rounding error.
bool bound_hides(const Differences& found, double change) {
  return 4 * found.max_allowed * std::sqrt(static_cast<double>(found.compared)) > change;
}

// Returns whether rounding alone moves most values by more than their own size. Then a few of them
// exceed any estimate by chance.
bool is_swamped(const Differences& found, const RoundingEvidence& rounding) {
  if (rounding.reference_error > expected_norm(found))
    return error_norm(found) <= 4 * rounding.reference_error;
  return 3 * found.below_bound > 2 * found.not_zero && bound_hides(found, expected_norm(found)) &&
         100 * found.mismatches <= found.compared && found.max_error <= 4 * rounding.scale &&
         !std::isnan(found.error_squares);
}

// The Decider reads blanks in place of evidence that is missing, and notes the first such piece.
// Its decision then counts for nothing. That keeps the rules free of tests for what is known.
class Decider {
 public:
  explicit Decider(const OutputEvidence& evidence) : evidence_(evidence) {}

  std::variant<Decision, Request> decide() {
    if (found().mismatches != 0 && !found().first.in_halo) explain_mismatches();
    if (decision_.conclusion == Conclusion::reference_inexact) {
      // The mismatches stand, but say nothing of the kernel.
    } else if (found().mismatches != 0) {
      decision_.conclusion = Conclusion::differs;
      if (!found().first.in_halo && !evidence_.tentative) decision_.cause = likely_cause();
    } else if (decision_.conclusion == Conclusion::agrees) {
      evidence_.tentative ? test_tentative_power() : test_power();
    }
    if (evidence_.own_reference && grade_of(decision_.conclusion) <= Grade::proven)
      decision_.conclusion = Conclusion::own_reference;
    found();  // it is reported
    if (missing_) return *missing_;
    return decision_;
  }

 private:
  template <class T>
  T read(const std::optional<T>& piece, const Request& request) {
    if (!piece && !missing_) missing_ = request;
    return piece.value_or(T());
  }

  template <class Key>
  Differences read(const std::map<Key, Differences>& all, Key key, const Request& request) {
    return read(all.contains(key) ? std::optional(all.at(key)) : std::nullopt, request);
  }

  Differences within(BoundKind bound) {
    return read(evidence_.outputs, bound, {Request::Kind::outputs, bound});
  }
  Differences found() { return within(decision_.bound); }
  Differences initial() {
    return read(evidence_.initial, {Request::Kind::initial, decision_.bound});
  }
  Differences matched_by(Match match) {
    return read(evidence_.rematched, match, {.kind = Request::Kind::rematched, .match = match});
  }
  InDoublePrecision in_double() { return read(evidence_.in_double, {Request::Kind::in_double}); }

  void explain_mismatches() {
    const bool estimates = evidence_.derives_bound;
    if (estimates && !evidence_.tentative) allow_for_rounding();
    if (found().mismatches != 0 && evidence_.reference_may_err) doubt_reference();
    if (estimates && evidence_.tentative && decision_.conclusion == Conclusion::agrees &&
        found().mismatches != 0)
      allow_for_any_rounding();
  }

  // Finds whether the reference is at fault: by overflow, or by rounding that nothing has allowed
  // for.
  void doubt_reference() {
    const Differences output = within(BoundKind::first);
    const bool real = is_real(evidence_.scalar);
    const WideEvidence wide = read(evidence_.wide, {Request::Kind::wide});
    const bool is_more_accurate = wide.ran && within(BoundKind::wide).mismatches == 0;
    // A wider result that is far from a finite one may lack a rounding that was meant.
    if (is_more_accurate && real &&
        (output.not_finite != 0 || 100 * error_norm(output) < expected_norm(output))) {
      decision_ = {.bound = BoundKind::wide, .caveats = {Caveat::beats_reference}};
      return;
    }
    const bool moves_as_many = 4 * wide.moved >= output.mismatches;
    bool is_inexact = is_more_accurate;
    if (evidence_.tentative) {
      is_inexact |= wide.ran ? moves_as_many : output.not_finite != 0 && evidence_.usually_finite;
    } else if (found().overflowed == found().mismatches) {
      is_inexact |= wide.ran ? within(BoundKind::wide).overflowed == 0 : !wide.names_infinity;
    }
    if (!is_inexact && !evidence_.opaque_struct)
      is_inexact = real ? may_be_sum_of_doubles() : wide.ran && rounds_otherwise(moves_as_many);
    if (is_inexact) decision_ = {Conclusion::reference_inexact, decision_.bound};
  }

  // Nothing is more precise than such a reference, whose roundings can all go the same way.
  bool may_be_sum_of_doubles() {
    const Differences output = found();
    return evidence_.scalar == Scalar::f64 && evidence_.derives_bound && output.not_finite == 0 &&
           !std::isnan(output.error_squares) &&
           output.max_relative <= std::scalbn(evidence_.terms, -DBL_MANT_DIG);
  }

  // An integer that is made of a real value can fall either way.
  bool rounds_otherwise(bool reference_moves_as_many) {
    const Differences output = found();
    if (output.max_error == 1 && reference_moves_as_many) return true;
    const bool are_few = output.mismatches <= 1 + output.compared / 100;
    return are_few && (evidence_.tentative || output.max_error == 1) &&
           in_double() == InDoublePrecision::within_exact;
  }

  // In a tentative run, a kernel's rounding counts against it only if it ruins the result, as an
  // overflow does.
  void allow_for_any_rounding() {
    const RoundingEvidence rounding = read(evidence_.rounding, {Request::Kind::rounding});
    if (!rounding.estimated) return;
    decision_.bound = BoundKind::estimated;
    const Differences output = found();
    const double error = error_norm(output);
    if (is_swamped(output, rounding)) {
      decision_ = {Conclusion::swamped, BoundKind::widened};
    } else if (output.mismatches != 0 && (error <= 4 * rounding.reference_error ||
                                          (error < largest_rounding_error * expected_norm(output) &&
                                           in_double() >= InDoublePrecision::within_estimate))) {
      decision_.bound = BoundKind::widened;
    }
    // Such an output is not wrong, but neither has it met the tolerance that the user stated.
    if (evidence_.run != VerificationRun::Kind::set && !evidence_.judges_updates &&
        found().mismatches == 0)
      decision_.conclusion = Conclusion::swamped;
  }

  // Chooses the bound for an output that is beyond the first one.
  void allow_for_rounding() {
    const RoundingEvidence rounding = read(evidence_.rounding, {Request::Kind::rounding});
    if (rounding.estimated) {
      decision_.bound = BoundKind::estimated;
      if (is_swamped(found(), rounding)) {
        decision_ = {Conclusion::swamped, BoundKind::widened};
        return;
      }
      if (found().mismatches == 0) {
        if (computes_otherwise(rounding)) reject();
        return;
      }
    }
    // Rounding errors that are small beside the largest value are accepted, if that is what they
    // are.
    const double error = error_norm(found());
    const bool small = within(BoundKind::coarse).mismatches == 0;
    const bool as_accurate = error <= 4 * rounding.reference_error;
    if (rounding.estimated &&
        (small || as_accurate || error < largest_rounding_error * expected_norm(found()))) {
      only_rounding_ = in_double() >= InDoublePrecision::within_estimate;
      not_rounding_ = in_double() == InDoublePrecision::differs && rounding.precise;
    }
    if (only_rounding_ && computes_otherwise(rounding)) {
      reject();
    } else if (only_rounding_ && as_accurate) {
      decision_.bound = BoundKind::widened;
    } else if (small && !not_rounding_) {
      decision_ = {only_rounding_ ? Conclusion::agrees : Conclusion::maybe_rounding,
                   BoundKind::coarse};
    }
  }

  // The allowance for a long sum's rounding is worth many of its terms. So a kernel that needs it
  // must lose that error in double precision. If it is even further off there, it depends on the
  // size of a float, and nothing is learnt.
  bool computes_otherwise(const RoundingEvidence& rounding) {
    return rounding.precise && within(BoundKind::exact).mismatches != 0 &&
           in_double() == InDoublePrecision::within_estimate;
  }

  void reject() {
    only_rounding_ = false;
    not_rounding_ = true;
    decision_.bound = BoundKind::exact;
  }

  // The plan's own run has shown that the kernel does something.
  void test_tentative_power() {
    decision_.caveats.clear();
    if (found().not_finite == found().compared) {
      decision_.conclusion = Conclusion::not_finite;
    } else if (evidence_.run != VerificationRun::Kind::set && may_hide_update()) {
      judge_update(initial());
    }
  }

  bool may_hide_update() {
    return evidence_.judges_updates && evidence_.match == Match::each && found().differing != 0;
  }

  // The tolerance of a value can exceed the whole of a small change to it.
  void judge_update(const Differences& inputs) {
    constexpr double small_change = 0.05;
    if (inputs.differing == 0 || error_norm(inputs) > small_change * expected_norm(inputs) ||
        within(BoundKind::of_change).mismatches == 0)
      return;
    const RoundingEvidence rounding = read(evidence_.rounding, {Request::Kind::rounding});
    const auto wide = rounding.estimated
                          ? read(evidence_.change_in_double, {Request::Kind::change_in_double})
                          : InDoublePrecision::cannot_run;
    if (wide == InDoublePrecision::within_exact) return;
    decision_.bound = BoundKind::of_change;
    decision_.cause = Cause::small_change;
    decision_.conclusion = wide == InDoublePrecision::differs && rounding.precise
                               ? Conclusion::differs
                               : Conclusion::maybe_rounding;
  }

  // Finds whether a kernel that does nothing, or writes only zeros, would have passed too.
  void test_power() {
    const Differences output = found();
    const auto passes = [](const Differences& own) {
      return hardly_any * own.mismatches <= own.differing;
    };
    // The start of a large buffer is usually enough to see that it would not.
    const bool sampled = !evidence_.users_own && evidence_.match == Match::each;
    Differences inputs;
    if (sampled)
      inputs = read(evidence_.initial_start, {Request::Kind::initial_start, decision_.bound});
    if (!sampled || passes(inputs)) inputs = initial();
    if (inputs.differing == 0) {
      decision_.conclusion = Conclusion::untouched;
    } else if (output.not_finite == output.compared) {
      decision_.conclusion = Conclusion::not_finite;
    } else {
      const bool zeros_pass =
          output.not_zero > 0 &&
          hardly_any * (output.not_zero - output.below_bound) <= output.not_zero;
      if (zeros_pass || passes(inputs))
        judge_change(std::min(zeros_pass ? expected_norm(output) : HUGE_VAL,
                              passes(inputs) ? error_norm(inputs) : HUGE_VAL));
      add_caveats(output, inputs);
      if (decision_.conclusion == Conclusion::agrees && may_hide_update()) judge_update(inputs);
    }
  }

  // Returns the L2 norm of what rounding each step's result, and flushing denormals, can change.
  [[nodiscard]] double rounding_noise(const Differences& output) const {
    if (!is_real(evidence_.scalar)) return 0;
    const auto [digits, least_exponent, tolerance] = precision_of(evidence_.scalar);
    const double flushed =
        evidence_.scalar == Scalar::f16 ? 0 : std::sqrt(static_cast<double>(output.compared));
    return std::scalbn(std::sqrt(output.expected_squares * static_cast<double>(evidence_.steps)),
                       -digits) +
           std::scalbn(flushed, least_exponent - 1);
  }

  // `change` is the L2 norm of what sets the expected values apart from a result that would pass.
  void judge_change(double change) {
    const Differences output = found();
    const double noise = rounding_noise(output);
    const bool estimated =
        decision_.bound != BoundKind::first && evidence_.rounding && evidence_.rounding->estimated;
    if ((estimated && bound_hides(output, change)) || change < 8 * noise) {
      decision_.conclusion = Conclusion::swamped;
    } else if (error_norm(output) > std::max(change / 4, 4 * noise)) {
      decision_.error_of_change = error_norm(output) / change;
      // A tolerance that the user has given is not overruled.
      decision_.conclusion =
          evidence_.derives_bound ? Conclusion::change_missed : Conclusion::change_hidden;
      if (evidence_.derives_bound) decision_.bound = BoundKind::none;
    }
  }

  void add_caveats(const Differences& output, const Differences& inputs) {
    auto& caveats = decision_.caveats;
    decision_.unchanged = left_unchanged(inputs);
    if (output.not_finite != 0) caveats.insert(Caveat::some_not_finite);
    if (decision_.unchanged > output.compared / 4) caveats.insert(Caveat::some_unchanged);
    if (!evidence_.users_own) return;
    if (!evidence_.probed && output.below_bound > output.not_zero / 4 &&
        decision_.conclusion != Conclusion::swamped)
      caveats.insert(Caveat::some_below_bound);
    if (output.not_zero + output.not_finite == 0 && evidence_.only_run)
      caveats.insert(Caveat::all_zero);
  }

  // Counts the values that a reference kernel left as they were, as it does if its global size is
  // too small. Only random reals cannot stay the same by chance, so for other fills only those at
  // the end count.
  [[nodiscard]] std::int64_t left_unchanged(const Differences& inputs) const {
    if (!evidence_.by_reference_kernel || evidence_.run != VerificationRun::Kind::run ||
        evidence_.match != Match::each || evidence_.opaque_struct ||
        (!evidence_.starts_random && evidence_.probed))
      return 0;
    return inputs.compared -
           (evidence_.starts_random ? inputs.differing : inputs.last_differing + 1);
  }

  Cause likely_cause() {
    const Differences output = found();
    if (evidence_.opaque_struct) return Cause::struct_padding;
    if (evidence_.plain_bytes && evidence_.users_own && output.compared % 4 == 0 &&
        read(evidence_.casts_to_floats, {Request::Kind::casts}))
      return Cause::floats_as_bytes;
    if (only_rounding_) return Cause::rounding;
    // Values that are within the tolerance in their own order would agree in any.
    const bool may_reorder = evidence_.users_own && evidence_.match == Match::each &&
                             output.mismatches > 1 && within(BoundKind::first).mismatches > 1;
    if (may_reorder && output.compared <= most_sorted_values &&
        matched_by(Match::unordered).mismatches == 0)
      return Cause::other_order;
    decision_.gap = reference_gap(output);
    const bool slight = is_real(evidence_.scalar) ? output.max_error < 100 * output.first.allowed
                                                  : output.max_error == 1;
    if (may_reorder && !slight && sums_agree(output)) return Cause::partial_sums;
    return slight && decision_.gap == ReferenceGap::none && !not_rounding_ &&
                   output.allowed_ulp == 0 && output.error_squares > 0
               ? Cause::slight
               : Cause::unknown;
  }

  bool sums_agree(const Differences& output) {
    const Differences sum = matched_by(Match::sum);
    // A sentinel such as FLT_MAX swamps a sum, and is left out of `expected_squares`.
    const bool is_ordinary = sum.not_finite == 0 && (sum.not_zero == 0 || sum.expected_squares > 0);
    // A sum that is too coarse to show these errors agrees for no good reason.
    return is_ordinary && sum.mismatches == 0 &&
           sum.max_allowed < std::abs(output.first.actual - output.first.expected);
  }

  ReferenceGap reference_gap(const Differences& output) {
    if (!evidence_.by_reference_kernel) return ReferenceGap::none;
    const std::int64_t unchanged = decision_.unchanged = left_unchanged(initial());
    if (2 * unchanged <= output.mismatches || 2 * output.mismatches <= unchanged)
      return ReferenceGap::none;
    return unchanged + 1 == output.compared ? ReferenceGap::wrote_one_value
                                            : ReferenceGap::left_values;
  }

  const OutputEvidence& evidence_;
  std::optional<Request> missing_;
  Decision decision_;
  bool only_rounding_ = false;  // the kernel agrees when it runs in double precision
  bool not_rounding_ = false;   // it differs even then, from a reference that is as precise
};

}  // namespace

Grade grade_of(Conclusion conclusion) {
  if (conclusion == Conclusion::untouched) return Grade::idle;
  if (conclusion < Conclusion::agrees) return Grade::blind;
  if (conclusion == Conclusion::agrees) return Grade::proven;
  return conclusion < Conclusion::change_missed ? Grade::doubtful : Grade::wrong;
}

std::variant<Decision, Request> decide(const OutputEvidence& evidence) {
  return Decider(evidence).decide();
}

}  // namespace cldyno
