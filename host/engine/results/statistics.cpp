#include "engine/results/statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace cldyno {
namespace {

constexpr double least_difference = 0.02;
constexpr double beyond_extremes = 1.5;
constexpr std::size_t fewest_pairs = 6;
constexpr std::ptrdiff_t drift_batches = 10;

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

Estimate log_mean(const Rounds& rounds) {
  std::vector<double> logs;
  for (const auto& [round, seconds] : rounds) logs.push_back(std::log(seconds));
  return trimmed_mean(logs);
}

// Returns the variance of the logarithm of a run's time. The samples are cut into consecutive
// batches, whose medians are free of single outliers but keep the slow drifts.
double drift_variance(const std::vector<double>& samples) {
  const std::ptrdiff_t batches = std::min(std::ssize(samples), drift_batches);
  std::vector<double> logs;
  for (std::ptrdiff_t batch = 0; batch < batches; ++batch) {
    const auto at = [&](std::ptrdiff_t index) {
      return samples.begin() + index * std::ssize(samples) / batches;
    };
    logs.push_back(std::log(std::max(median({at(batch), at(batch + 1)}), 1e-9)));
  }
  const Estimate estimate = trimmed_mean(logs);
  return estimate.variance * static_cast<double>(batches);
}

Estimate unpaired(const Rounds& base, const Rounds& other) {
  const Estimate a = log_mean(base);
  const Estimate b = log_mean(other);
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

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::optional<double> spread(const std::vector<double>& values) {
  if (values.size() < 2) return std::nullopt;
  const double centre = median(values);
  std::vector<double> deviations = values;
  for (double& value : deviations) value = std::abs(value - centre);
  return centre > 0 ? 1.4826 * median(deviations) / centre : 0;
}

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

Ratio compare_runs(const std::vector<double>& base, const std::vector<double>& other,
                   double value) {
  if (base.size() < 3 || other.size() < 3) return {value, {}, {}, false};
  const double margin =
      critical_t(HUGE_VAL) * std::sqrt(drift_variance(base) + drift_variance(other));
  return {value, value * std::exp(-margin), value * std::exp(margin),
          std::abs(std::log(value)) <= margin};
}

SpeedVerdict verdict_on(const Ratio& ratio, double threshold) {
  const double low = ratio.low.value_or(ratio.value);
  const double high = ratio.high.value_or(ratio.value);
  const double most = 1 + threshold;
  if (ratio.value > most && low > 1) return SpeedVerdict::faster;
  if (ratio.value < 1 / most && high < 1) return SpeedVerdict::slower;
  return low >= 1 / most && ratio.value <= most ? SpeedVerdict::tie : SpeedVerdict::inconclusive;
}

double uncertainty_of(const Rounds& rounds) {
  if (rounds.size() < 3) return HUGE_VAL;
  const Estimate estimate = log_mean(rounds);
  return critical_t(estimate.freedom) * std::sqrt(estimate.variance);
}

}  // namespace cldyno
