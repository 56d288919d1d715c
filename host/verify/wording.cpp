#include "verify/wording.hpp"

#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::string first_place(const Buffer& form, Match match, const Differences& found) {
  if (match == Match::sum) return "the sum of " + form.name;
  return fmt::format("{}{}[{}]", match == Match::unordered ? "sorted " : "", form.name,
                     join(form.position_of(found.first.offset), ", "));
}

// The box is written as a NumPy slice.
std::string cluster_text(const Buffer& form, const Differences& found) {
  if (found.mismatches < 2 || found.mismatches == found.compared) return {};
  std::vector<std::string> ranges;
  double volume = 1;
  for (std::size_t axis = 0; axis < found.low.size(); ++axis) {
    const std::int64_t length = found.high[axis] - found.low[axis] + 1;
    volume *= static_cast<double>(length);
    ranges.push_back(length == 1 ? std::to_string(found.low[axis])
                                 : fmt::format("{}:{}", found.low[axis], found.high[axis] + 1));
  }
  const bool clustered = volume <= 0.9 * static_cast<double>(found.compared) ||
                         volume <= static_cast<double>(found.mismatches);
  std::string text = clustered ? fmt::format("; they lie in {}[{}]", form.name, join(ranges))
                               : "; they are spread over the whole of " + form.name;
  if (found.spacing > 1 && found.mismatches > 3)
    text += fmt::format(", at multiples of {} values apart", found.spacing);
  return text;
}

std::string size_text(const Differences& found) {
  if (found.allowed_ulp != 0)
    return fmt::format("{:g} ULP, and the worst by {:.3g}", found.allowed_ulp, found.max_ulp);
  const bool varies = found.bound_varies;
  std::string text = fmt::format("{}{:.2g}{}", varies ? "their tolerance (here " : "",
                                 found.first.allowed, varies ? ")" : "");
  if (found.max_error > 0) text += fmt::format(", and the worst by {:.3g}", found.max_error);
  if (found.not_numbers != 0) text += fmt::format("; {} of them are NaN", found.not_numbers);
  return text;
}

double rounded_up(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)));
  return unit * (std::floor(value / unit) + 1);
}

// Says where the first mismatch is, how many there are, how large they are, and where they cluster.
std::string describe_mismatches(const Buffer& form, Match match, const Differences& found,
                                const std::string& occasion) {
  const std::string first =
      fmt::format("{} is {}, expected {}, {}", first_place(form, match, found),
                  found.first.actual_text, found.first.expected_text, occasion);
  if (found.first.in_halo)
    return first + ": it lies outside the interior, where nothing may be written";
  if (found.compared == 1 && found.allowed_ulp == 0)
    return fmt::format("{}; the error allowed is {:.2g}", first, found.first.allowed);
  if (!std::isfinite(found.first.expected) || !std::isfinite(found.first.actual))
    return fmt::format("{}; {} of {} values differ{}", first, found.mismatches, found.compared,
                       cluster_text(form, found));
  return fmt::format("{}; {} of {} values are off by more than {}{}", first, found.mismatches,
                     found.compared, size_text(found), cluster_text(form, found));
}

// Returns the option that would let the mismatches pass, such as "--rtol 2e-4".
std::string passing_option(const Buffer& form, const Differences& found) {
  constexpr double largest_useful_rtol = 0.1;
  if (!is_real(form.type.scalar)) return fmt::format("--atol {:.0f}", found.max_error);
  if (found.max_relative < largest_useful_rtol && found.mismatches == found.differing)
    return fmt::format("--rtol {:.1g}", rounded_up(found.max_relative));
  return fmt::format("--atol {:.1g}", rounded_up(found.max_error));
}

std::string cause_text(Cause cause, const Buffer& form, const Differences& found) {
  switch (cause) {
    case Cause::unknown: break;
    case Cause::struct_padding:
      return "; its fields are not known, so that may be the struct's padding, which is compared "
             "too" +
             (form.type.scalar == Scalar::u8
                  ? fmt::format(", or rounding, which --type {}=float allows for", form.name)
                  : "");
    case Cause::floats_as_bytes:
      return fmt::format(
          "; if {0} holds other values than bytes, give their type, as in --type {0}=float",
          form.name);
    case Cause::rounding:
      return fmt::format(
          "; in double precision the kernel agrees, so this is its rounding error, and {} accepts "
          "it",
          passing_option(form, found));
    case Cause::slight:
      return fmt::format(
          "; if the two round differently, as when they sum in different orders, {} accepts that",
          passing_option(form, found));
    case Cause::other_order:
      return fmt::format(
          "; they are the same values in another order, and --match {}=unordered accepts that",
          owner_of(form.name));
    case Cause::small_change:
      return fmt::format(
          "; that is small beside the values, but not beside the change that {} should get",
          form.name);
    case Cause::partial_sums:
      return fmt::format("; their sum agrees, and --match {}=sum accepts that",
                         owner_of(form.name));
  }
  return {};
}

std::string inexact_text(const Buffer& form, const Differences& found) {
  if (found.overflowed != 0 || (!is_real(form.type.scalar) && found.max_error > 1))
    return "; the reference overflows there, so give it wider types, or give smaller inputs";
  return fmt::format("; the reference's own rounding is as large, and {} accepts that",
                     passing_option(form, found));
}

std::string gap_text(const Decision& decision, const Buffer& form) {
  if (decision.gap == ReferenceGap::left_values)
    return fmt::format(
        "; the reference left {} values as they were, so it may need a global size of its own, in "
        "a header",
        decision.unchanged);
  if (decision.gap == ReferenceGap::none || decision.cause == Cause::partial_sums) return {};
  return fmt::format(
      "; the reference wrote only one value, so if the kernel's are partial sums, give --match "
      "{}=sum",
      owner_of(form.name));
}

std::string conclusion_text(const Decision& decision, const OutputEvidence& evidence,
                            const Buffer& form, const std::string& occasion) {
  const auto& outputs = evidence.outputs;
  switch (decision.conclusion) {
    case Conclusion::agrees: break;
    case Conclusion::untouched:
      return fmt::format(
          "neither kernel changed {}, so one that does nothing would pass too; look at the global "
          "size and the arguments, or give it other initial values",
          form.name);
    case Conclusion::not_finite:
      return fmt::format(
          "every expected value of {} is NaN or infinite; give inputs in the kernel's domain, such "
          "as 'a=random(1,2)'",
          form.name);
    case Conclusion::swamped:
      return fmt::format(
          "{}, rounding alone can change {} by as much as the kernel does, so a wrong result would "
          "pass too",
          occasion, form.name);
    case Conclusion::own_reference:
      return "the kernel is its own reference; name another kernel, as in --reference "
             "FILE.cl:ENTRY";
    case Conclusion::reference_inexact:
      return describe_mismatches(form, evidence.match, outputs.at(decision.bound), occasion) +
             inexact_text(form, outputs.at(decision.bound));
    case Conclusion::maybe_rounding: {
      if (decision.bound == BoundKind::of_change)
        return describe_mismatches(form, evidence.match, outputs.at(decision.bound), occasion) +
               cause_text(decision.cause, form, outputs.at(decision.bound)) +
               "; it could not be checked in double precision, so give --rtol and --atol";
      const auto tight =
          outputs.contains(BoundKind::estimated) ? BoundKind::estimated : BoundKind::first;
      return describe_mismatches(form, evidence.match, outputs.at(tight), occasion) +
             "; that is small beside the largest value, and may be rounding, but it could not be "
             "checked in double precision, so give --rtol and --atol";
    }
    case Conclusion::change_hidden:
    case Conclusion::change_missed:
      return fmt::format(
          "{}, the error in {} is {:.0f}% of the change that the kernel should make, which is "
          "itself within the tolerance{}",
          occasion, form.name, 100 * decision.error_of_change,
          decision.conclusion == Conclusion::change_hidden ? "; give a smaller one, or --rtol"
                                                           : "");
    case Conclusion::differs:
      return describe_mismatches(form, evidence.match, outputs.at(decision.bound), occasion) +
             cause_text(decision.cause, form, outputs.at(decision.bound)) +
             gap_text(decision, form);
  }
  return {};
}

std::string caveat_text(Caveat caveat, const Decision& decision, const Differences& found,
                        const std::string& name) {
  switch (caveat) {
    case Caveat::some_not_finite:
      return fmt::format(
          "{} of the {} expected values of {} are NaN or infinite, and the kernel's are too; give "
          "inputs in the kernel's domain, such as 'a=random(1,2)'",
          found.not_finite, found.compared, name);
    case Caveat::some_unchanged:
      return fmt::format(
          "{} of the {} values of {} were changed by neither kernel; if they should be, look at "
          "the global size",
          decision.unchanged, found.compared, name);
    case Caveat::some_below_bound:
      return fmt::format(
          "{} of the {} expected values of {} are smaller than the allowed error, so 0 would pass "
          "there; --rtol or --ulp checks each value relative to its own magnitude",
          found.below_bound, found.compared, name);
    case Caveat::beats_reference:
      return fmt::format(
          "the reference overflows or loses accuracy in {}, so the kernel was compared with its "
          "result in wider types",
          name);
    case Caveat::all_zero: break;
  }
  return fmt::format("every expected value of {} is 0, which proves little; give other inputs",
                     name);
}

}  // namespace

Judgement put_into_words(const Decision& decision, const OutputEvidence& evidence,
                         const Buffer& form, const std::string& occasion) {
  Judgement judgement{grade_of(decision.conclusion),
                      conclusion_text(decision, evidence, form, occasion)};
  for (const Caveat caveat : decision.caveats)
    judgement.notices.push_back(
        caveat_text(caveat, decision, evidence.outputs.at(decision.bound), form.name));
  return judgement;
}

std::string occasion_of(const VerificationRun& run) {
  if (run.kind == VerificationRun::Kind::probe)
    return "in the probe, a step from inputs that make every term count";
  if (run.kind == VerificationRun::Kind::late)
    return fmt::format("in step {}, which starts from the kernel's own state", run.first + 1);
  if (run.kind == VerificationRun::Kind::set)
    return fmt::format("with the input set `{}`", run.set);
  return "after " + counted(static_cast<std::size_t>(run.steps), "step");
}

Judgement overall(const std::vector<Judgement>& parts) {
  Judgement all = *std::ranges::max_element(parts, {}, &Judgement::grade);
  all.notices.clear();
  for (const Judgement& part : parts) append(all.notices, part.notices);
  return all;
}

}  // namespace cldyno
