#include "features/tune/effects.hpp"

#include <cmath>

#include "features/tune/additive_model.hpp"
#include "features/tune/trials.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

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
