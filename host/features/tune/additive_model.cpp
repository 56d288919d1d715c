#include "features/tune/additive_model.hpp"

#include <algorithm>
#include <numeric>

namespace cldyno {
namespace {

double sum_of_squares(const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

// Moves the mean residual of each level into its effect.
void absorb(const Factor& factor, std::vector<double>& effects, std::vector<double>& residuals) {
  std::vector<double> sums(effects.size());
  std::vector<double> counts(effects.size());
  for (std::size_t i = 0; i < factor.size(); ++i) {
    sums[factor[i]] += residuals[i];
    ++counts[factor[i]];
  }
  for (std::size_t level = 0; level < sums.size(); ++level)
    effects[level] += sums[level] /= counts[level];
  for (std::size_t i = 0; i < factor.size(); ++i) residuals[i] -= sums[factor[i]];
}

// Fits all factors but one by backfitting, and returns the residual sum of squares.
double fit_without(std::size_t left_out, const std::vector<Factor>& factors,
                   std::vector<double> residuals, std::vector<FittedFactor>& fitted) {
  constexpr int most_passes = 100;
  const double total = sum_of_squares(residuals);
  double left = total;
  for (int pass = 0; pass < most_passes; ++pass) {
    for (std::size_t i = 0; i < factors.size(); ++i) {
      if (i != left_out) absorb(factors[i], fitted[i].effects, residuals);
    }
    const double gain = left - sum_of_squares(residuals);
    left -= gain;
    if (gain < 1e-7 * total) break;
  }
  return left;
}

}  // namespace

std::vector<FittedFactor> fit_additive_model(const std::vector<Factor>& factors,
                                             const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  std::vector<FittedFactor> blank(factors.size());
  double freedom = count - 1;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    blank[i].effects.resize(std::ranges::max(factors[i]) + 1);
    freedom -= static_cast<double>(blank[i].effects.size() - 1);
  }
  std::vector<double> centred = values;
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  for (double& value : centred) value -= mean;
  const double total = sum_of_squares(centred);
  if (total == 0 || (factors.size() > 1 && 4 * freedom < count)) return {};

  auto fitted = blank;
  const double residual = fit_without(factors.size(), factors, centred, fitted);
  const double chance = freedom > 0 ? residual / freedom : 0;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    auto ignored = blank;
    const double explained = fit_without(i, factors, centred, ignored) - residual;
    const auto levels = static_cast<double>(fitted[i].effects.size());
    fitted[i].share = std::max(0.0, explained - (levels - 1) * chance) / total;
  }
  return fitted;
}

}  // namespace cldyno
