// Which parameters mattered in a search.
#include "features/tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include "features/tune/trials.hpp"
#include "support/encoding.hpp"

namespace cldyno {
namespace {

// A Factor has the level of each observation. Its levels are numbered from 0, with none unused.
using Factor = std::vector<std::size_t>;

struct FittedFactor {
  // This is the fraction of the variance that only this factor explains, less what chance would.
  double share = 0;
  std::vector<double> effects;  // of each level
};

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

// Fits each value as a sum of one effect for each factor, by least squares. Returns nothing if
// there are too few values to tell the factors apart.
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

// With a level for each of its values, a long range would explain any times at all.
constexpr std::size_t most_levels = 8;

struct Levels {
  std::string name;
  std::vector<std::string> texts{};
  Factor factor{};
};

// Neighbouring values share a level where there are many.
Levels levels_of(const NamedValues& axis, std::size_t number, const std::vector<Point>& points) {
  std::map<int, std::size_t> level_by_index;
  for (const Point& point : points) level_by_index[point[number]];
  const std::size_t count = std::min(most_levels, level_by_index.size());
  Levels levels{axis.name, std::vector<std::string>(count)};
  std::vector<std::string> firsts(count);
  std::size_t place = 0;
  for (auto& [index, level] : level_by_index) {
    level = place++ * count / level_by_index.size();
    const std::string value = as_utf8(axis.values[static_cast<std::size_t>(index)].spelling());
    levels.texts[level] = firsts[level].empty() ? value : firsts[level] + ".." + value;
    if (firsts[level].empty()) firsts[level] = value;
  }
  for (const Point& point : points) levels.factor.push_back(level_by_index.at(point[number]));
  return levels;
}

}  // namespace

std::vector<Effect> effects_in(const Space& space, const std::vector<Result>& results) {
  std::vector<Point> points;
  std::vector<double> logarithms;
  for (const Result& result : results) {
    const auto point = space.find(result.label);
    if (!point || !std::isfinite(std::log(cost_of(result)))) continue;
    points.push_back(space.points()[*point]);
    logarithms.push_back(std::log(cost_of(result)));
  }
  if (points.size() < 2) return {};
  std::vector<Levels> varied;
  std::vector<Factor> factors;
  for (std::size_t axis = 0; axis < space.axes().size(); ++axis) {
    const Levels levels = levels_of(space.axes()[axis], axis, points);
    if (levels.texts.size() > 1) factors.push_back(varied.emplace_back(levels).factor);
  }
  std::vector<Effect> effects;
  for (const FittedFactor& fitted : fit_additive_model(factors, logarithms)) {
    const Levels& levels = varied[effects.size()];
    const auto [best, worst] = std::ranges::minmax_element(fitted.effects);
    const auto text = [&](auto level) {
      return levels.texts[static_cast<std::size_t>(level - fitted.effects.begin())];
    };
    effects.push_back(
        {levels.name, fitted.share, std::exp(*worst - *best), text(best), text(worst)});
  }
  std::ranges::stable_sort(effects, std::greater(), &Effect::share);
  return effects;
}

}  // namespace cldyno
