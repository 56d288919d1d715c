#include "features/tune/replay.hpp"

#include <cmath>

#include "features/tune/effects.hpp"
#include "features/tune/search.hpp"
#include "features/tune/trials.hpp"
#include "planner/planner.hpp"
#include "report/json/json.hpp"

namespace cldyno {

Report replay_search(const Space& space, const TuneOptions& options) {
  Report recorded = load_report(options.replay);
  if (const std::string size = space.size_label() + " "; size != " ") {
    std::erase_if(recorded.results,
                  [&](const Result& result) { return !result.label.starts_with(size); });
    for (Result& result : recorded.results) {
      result.label.erase(0, size.size());
      result.agrees_with.erase(0, size.size());
    }
  }
  std::map<std::size_t, const Result*> by_point;
  Notices ignored;
  Prepared first = prepare(space.configuration(0), ignored);
  Scope& scope = first.symbols.scope;
  for (const Result& result : recorded.results) {
    for (const auto& [name, value] : result.variables) {
      if (result.label != first.configuration.label || !scope.has(name) || !value.is_integer() ||
          scope.value(name).real() == value.real())
        continue;
      fail(Exit::usage, "{} was recorded with {}={}; give the same values", options.replay, name,
           value.text());
    }
    if (const auto point = space.find(result.label)) by_point.emplace(*point, &result);
  }
  GuidedSearch guide(space.points(), static_cast<std::uint64_t>(options.seed));
  for (std::size_t point = 0; point < space.points().size(); ++point) {
    if (by_point.contains(point)) continue;
    if (!space.is_valid(point)) {
      guide.tell(point, HUGE_VAL);
      continue;
    }
    fail(Exit::usage,
         "{} has {} of the {} configurations; record all with the same command and --budget all",
         options.replay, by_point.size(), space.points().size());
  }
  Report report;
  Search& search = report.searches.emplace_back(space.new_search(options.seed));
  search.possible = std::ssize(by_point);
  search.tried = std::min(options.budget.trials, by_point.size());
  while (report.results.size() < search.tried) {
    const std::size_t point = guide.ask(1).front();
    Result& result = report.results.emplace_back(*by_point.at(point));
    guide.tell(point, cost_of(result));
    if (!result.measurement) continue;
    result.measurement->rank = 0;
    result.measurement->ties.clear();
    if (!search.winner || cost_of(result) < cost_of(report.results[*search.winner]))
      search.winner = report.results.size() - 1;
  }
  search.effects = effects_in(space, report.results);
  return report;
}

}  // namespace cldyno
