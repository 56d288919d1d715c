#include "worker/server/verdict_text.hpp"

#include "support/text.hpp"

namespace cldyno {
namespace {

std::string likely_cause(const Plan& plan, const Verdict& verdict, const Mismatch& first) {
  const Buffer& buffer = buffer_named(plan.buffers, first.buffer);
  if (!buffer.record.empty()) {
    return "; that may be the struct's padding, which is compared too" +
           (buffer.type.scalar == Scalar::u8
                ? fmt::format(", or rounding, which --type {}=float allows for", buffer.name)
                : "");
  }
  if (verdict.unchanged >= verdict.mismatches / 2 + 1)
    return fmt::format(
        "; the reference left {} values as they were, so it may need a global size of its own, in "
        "a header",
        verdict.unchanged);
  if (!plan.tolerance && verdict.allowed_ulp == 0 && verdict.not_finite == 0 &&
      verdict.max_error < 100 * first.allowed_error && verdict.max_error > 0)
    return "; if the two sum in different orders this may be rounding, and a larger --tolerance "
           "allows it";
  return {};
}

}  // namespace

std::string describe_mismatch(const Plan& plan, const Verdict& verdict, const Mismatch& first) {
  const std::string when =
      verdict.name == "probe" ? "in the probe, a step from inputs that make every term count"
                              : "after " + counted(static_cast<std::size_t>(verdict.steps), "step");
  const std::string place = fmt::format("{}[{}]", first.buffer, join(first.position, ", "));
  if (first.in_halo) {
    return fmt::format(
        "{} is {}, expected 0, {}: it lies outside the interior, where nothing may be written",
        place, first.actual_text, when);
  }
  return fmt::format(
      "{} is {}, expected {}, {}; {} of {} values are off by more than {}{}", place,
      first.actual_text, first.expected_text, when, verdict.mismatches, verdict.compared,
      verdict.allowed_ulp != 0
          ? fmt::format("{:g} ULP, and the worst by {:.3g}", verdict.allowed_ulp, verdict.max_ulp)
          : fmt::format("{:.2g}", first.allowed_error),
      likely_cause(plan, verdict, first));
}

std::vector<std::string> coverage_notices(const Plan& plan, const Verdict& verdict) {
  std::vector<std::string> notices;
  if (verdict.not_finite != 0) {
    notices.push_back(fmt::format(
        "{} of the {} expected values are NaN or infinite, and the kernel's are too; give inputs "
        "in the kernel's domain, such as 'a=random(1,2)'",
        verdict.not_finite, verdict.compared));
  }
  if (verdict.unchanged > verdict.compared / 4) {
    notices.push_back(
        fmt::format("neither kernel changed {} of the {} values compared; if they should, look at "
                    "the global size",
                    verdict.unchanged, verdict.compared));
  }
  if (!plan.tolerance && verdict.below_tolerance > verdict.not_zero / 2) {
    notices.push_back(fmt::format(
        "{} of the {} expected values are smaller than the allowed error, which scales with the "
        "largest value; --ulp N checks each value relative to its own magnitude",
        verdict.below_tolerance, verdict.compared));
  }
  if (verdict.not_zero + verdict.not_finite == 0 && !plan.reference_launches.empty() &&
      plan.checks.size() == 1)
    notices.emplace_back("every expected value is 0, which proves little; give other inputs");
  return notices;
}

}  // namespace cldyno
