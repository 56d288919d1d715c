#include "worker/server/verdict_text.hpp"

#include <cmath>

#include "support/text.hpp"
#include "worker/server/scan.hpp"

namespace cldyno {
namespace {

std::string first_place(const Buffer& form, Match match, const Differences& found) {
  if (match == Match::sum) return "the sum of " + form.name;
  return fmt::format("{}{}[{}]", match == Match::unordered ? "sorted " : "", form.name,
                     join(position_of(form, found.first.offset), ", "));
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

std::string size_text(const Differences& found, const Bound& bound) {
  if (bound.ulp != 0)
    return fmt::format("{:g} ULP, and the worst by {:.3g}", bound.ulp, found.max_ulp);
  const bool varies = bound.relative != 0;
  std::string text = fmt::format("{}{:.2g}{}", varies ? "their tolerance (here " : "",
                                 found.first.allowed, varies ? ")" : "");
  if (found.max_error > 0) text += fmt::format(", and the worst by {:.3g}", found.max_error);
  return text;
}

double rounded_up(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)));
  return unit * (std::floor(value / unit) + 1);
}

}  // namespace

std::string occasion_of(const Check& check) {
  if (check.kind == Check::Kind::probe)
    return "in the probe, a step from inputs that make every term count";
  if (check.kind == Check::Kind::integers) return "in a step with negative and large integers";
  return "after " + counted(static_cast<std::size_t>(check.steps), "step");
}

std::string describe_mismatches(const Buffer& form, Match match, const Differences& found,
                                const Bound& bound, const std::string& occasion) {
  const std::string first =
      fmt::format("{} is {}, expected {}, {}", first_place(form, match, found),
                  found.first.actual_text, found.first.expected_text, occasion);
  if (found.first.in_halo)
    return first + ": it lies outside the interior, where nothing may be written";
  if (found.compared == 1 && bound.ulp == 0)
    return fmt::format("{}; the error allowed is {:.2g}", first, found.first.allowed);
  return fmt::format("{}; {} of {} values are off by more than {}{}", first, found.mismatches,
                     found.compared, size_text(found, bound), cluster_text(form, found));
}

std::string passing_option(const Differences& found) {
  constexpr double largest_useful_rtol = 0.1;
  if (found.max_relative < largest_useful_rtol && found.mismatches == found.differing)
    return fmt::format("--rtol {:.1g}", rounded_up(found.max_relative));
  return fmt::format("--atol {:.1g}", rounded_up(found.max_error));
}

}  // namespace cldyno
