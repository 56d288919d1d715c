// Confidence intervals by Yuen's t method for trimmed means, on the logarithms of the times.
// Trimming ignores the rounds that something else disturbed. Rounds are paired where they can be,
// which cancels drift.
#include "engine/ratio.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <vector>

namespace cldyno {
namespace {

constexpr double least_difference = 0.02;
constexpr double beyond_extremes = 1.5;
constexpr std::size_t fewest_pairs = 6;

struct Estimate {
  double mean, variance, freedom;  // the variance of the mean, and its degrees of freedom
};

Estimate trimmed_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const auto cut = std::ssize(values) / 5;
  const auto kept = static_cast<double>(std::ssize(values) - 2 * cut);
  const double mean = std::accumulate(values.begin() + cut, values.end() - cut, 0.0) / kept;
  std::fill_n(values.begin(), cut, values.begin()[cut]);
  std::fill_n(values.rbegin(), cut, values.rbegin()[cut]);
  const double centre =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return {mean, squares / (kept * (kept - 1)), kept - 1};
}

// Returns the 99.5% quantile of Student's t. Beyond the table, a series in 1 / freedom is within
// 0.01 of it.
double critical_t(double freedom) {
  constexpr std::array table{63.66, 9.92, 5.84, 4.60, 4.03, 3.71, 3.50};
  const double whole = std::max(1.0, std::floor(freedom));
  if (whole <= static_cast<double>(table.size()))
    return table.at(static_cast<std::size_t>(whole) - 1);
  return 2.576 + 4.92 / whole + 8.83 / (whole * whole) + 12.1 / (whole * whole * whole);
}

Estimate unpaired(const Rounds& base, const Rounds& other) {
  const auto estimate = [](const Rounds& rounds) {
    std::vector<double> logs;
    for (const auto& [round, seconds] : rounds) logs.push_back(std::log(seconds));
    return trimmed_mean(logs);
  };
  const Estimate a = estimate(base);
  const Estimate b = estimate(other);
  const double variance = a.variance + b.variance;
  const double weights = a.variance * a.variance / a.freedom + b.variance * b.variance / b.freedom;
  return {a.mean - b.mean, variance, weights > 0 ? variance * variance / weights : 1};
}

std::pair<double, double> extremes_of(const Rounds& rounds) {
  const auto [least, most] = std::ranges::minmax_element(rounds, {}, &Rounds::value_type::second);
  return {least->second, most->second};
}

bool is_small(double log_ratio) { return std::abs(log_ratio) < std::log1p(least_difference); }

}  // namespace

Ratio compare_rounds(const Rounds& base, const Rounds& other, double value) {
  const double log_value = std::log(value);
  if (base.size() < 3 || other.size() < 3) return {value, {}, {}, is_small(log_value)};
  std::vector<double> differences;
  for (const auto& [round, seconds] : other) {
    if (base.contains(round)) differences.push_back(std::log(base.at(round) / seconds));
  }
  const Estimate estimate =
      differences.size() >= fewest_pairs ? trimmed_mean(differences) : unpaired(base, other);
  const double margin = critical_t(estimate.freedom) * std::sqrt(estimate.variance);
  // With three or four rounds, one outlier makes the t interval absurdly wide, so it is cut off a
  // little beyond the most extreme pair of times. It is then widened to include the reported
  // speedup.
  const auto [base_least, base_most] = extremes_of(base);
  const auto [other_least, other_most] = extremes_of(other);
  const double low = std::min(
      std::max(estimate.mean - margin, std::log(base_least / other_most / beyond_extremes)),
      log_value);
  const double high = std::max(
      std::min(estimate.mean + margin, std::log(base_most / other_least * beyond_extremes)),
      log_value);
  return {value, std::exp(low), std::exp(high),
          (low <= 0 && high >= 0) || is_small(log_value) || is_small(estimate.mean)};
}

}  // namespace cldyno
