// The best single configuration over several problem sizes.
#include "features/tune/size_search.hpp"

#include <cmath>

#include "support/text.hpp"

namespace cldyno {
namespace {

constexpr std::size_t most_all_rounders = 3;

// Returns the labels that have a finite time at every size, by the geometric mean of those times.
std::vector<std::string> best_everywhere(const std::deque<SizeSearch>& sizes,
                                         double (*seconds_of)(const Result&)) {
  std::map<std::string, std::pair<std::size_t, double>> totals;
  for (const SizeSearch& size : sizes) {
    for (const Result& result : size.results) {
      if (!std::isfinite(seconds_of(result))) continue;
      auto& [count, logarithms] = totals[result.label];
      ++count;
      logarithms += std::log(seconds_of(result));
    }
  }
  std::erase_if(totals, [&](const auto& total) { return total.second.first != sizes.size(); });
  auto labels = keys_of(totals);
  std::ranges::stable_sort(labels, {},
                           [&](const std::string& label) { return totals.at(label).second; });
  return labels;
}

double finalist_seconds(const Result& result) {
  return result.measurement && result.measurement->rank != 0 ? result.ranked_seconds() : HUGE_VAL;
}

std::size_t place_in(const SizeSearch& size, const std::string& label) {
  return static_cast<std::size_t>(std::ranges::find(size.results, label, &Result::label) -
                                  size.results.begin());
}

// It must pass what a winner must, unless it has done so at some size.
bool is_confirmed(Session& session, std::deque<SizeSearch>& sizes, const std::string& label) {
  if (std::ranges::any_of(sizes, [&](const SizeSearch& size) {
        return size.search.winner == place_in(size, label);
      }))
    return true;
  SizeSearch& first = sizes.front();
  const Execution fresh =
      confirm(session, first.space, first.trials, first.results, place_in(first, label));
  if (!fresh.alive())
    session.note(
        {fmt::format("{} is not the best over all sizes, since {}", label, fresh.message())});
  return fresh.alive();
}

}  // namespace

std::vector<std::string> overall_candidates(const std::deque<SizeSearch>& sizes) {
  if (sizes.size() < 2) return {};
  auto labels = best_everywhere(sizes, cost_of);
  labels.resize(std::min(labels.size(), most_all_rounders));
  const auto suits_all = [&](const Result& result) {
    return std::ranges::all_of(sizes, [&](const SizeSearch& size) {
      const auto point = size.space.find(result.label);
      const std::size_t place = place_in(size, result.label);
      return point && (place < size.results.size() ? size.results[place].measurement.has_value()
                                                   : size.space.is_valid(*point));
    });
  };
  for (const SizeSearch& size : sizes) {
    std::multimap<double, const Result*> by_cost;
    for (const Result& result : size.results) by_cost.emplace(cost_of(result), &result);
    const auto best =
        std::ranges::find_if(by_cost, [&](const auto& entry) { return suits_all(*entry.second); });
    if (best != by_cost.end() && !contains(labels, best->second->label))
      labels.push_back(best->second->label);
  }
  return labels;
}

void select_overall(Session& session, std::deque<SizeSearch>& sizes) {
  if (sizes.size() < 2 ||
      std::ranges::any_of(sizes, [](const SizeSearch& size) { return !size.search.winner; }))
    return;
  for (const std::string& label : best_everywhere(sizes, finalist_seconds)) {
    if (!is_confirmed(session, sizes, label)) continue;
    for (SizeSearch& size : sizes) {
      const std::size_t place = place_in(size, label);
      size.search.overall = place;
      size.search.overall_slowdown =
          size.results[place].ranked_seconds() /
          size.results[size.search.winner.value_or(place)].ranked_seconds();
    }
    return;
  }
}

}  // namespace cldyno
