#include "features/tune/replay.hpp"

#include "features/tune/budget.hpp"
#include "features/tune/trials.hpp"
#include "report/json/json.hpp"

namespace cldyno {

Report replay_search(const Space& space, const Request& request) {
  const Report recorded = load_report(request.replay);
  std::map<std::size_t, const Result*> by_point;
  Row row = space.row(0);
  resolve_program(*row.workload, row.setup, row.draft);
  for (const Result& result : recorded.results) {
    for (const auto& [name, value] : result.variables) {
      if (result.label != row.draft.result.label || !row.draft.scope.has(name) ||
          !value.is_integer() || row.draft.scope.value(name).real() == value.real())
        continue;
      fail(Exit::usage, "{} was recorded with {}={}; give the same values", request.replay, name,
           value.text());
    }
    if (const auto point = space.find(result.label)) by_point.emplace(*point, &result);
  }
  if (by_point.size() != space.points().size()) {
    fail(Exit::usage,
         "{} has {} of the {} configurations; record all with the same command and --budget all",
         request.replay, by_point.size(), space.points().size());
  }
  Report report;
  Search& search = report.searches.emplace_back(describe_search(space, request));
  GuidedSearch guide(space.points(), static_cast<std::uint64_t>(request.seed));
  search.tried = std::min(parse_budget(request.search_budget).trials, by_point.size());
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
  return report;
}

}  // namespace cldyno
