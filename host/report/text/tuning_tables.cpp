#include "report/text/tuning_tables.hpp"

#include <set>

#include "report/text/phrases.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

std::string step_text(const Report& report, std::optional<std::size_t> index) {
  if (!index) return {};
  const Result& result = report.results[*index];
  return result.measurement ? format_seconds(result.ranked_seconds()) : "";
}

std::string loss_text(const Report& report, const Search& search) {
  if (!search.overall || !search.overall_slowdown || !search.winner) return {};
  if (*search.overall_slowdown <= 1) return "none";
  const auto& measured = report.results[*search.overall].measurement;
  return fmt::format("{:+.1f}%{}", 100 * (*search.overall_slowdown - 1),
                     measured && contains(measured->ties, *search.winner) ? ", a tie" : "");
}

std::string rival_label(const Report& report, const Search& search, std::size_t rival) {
  std::string label = report.results[rival].label;
  return trimmed(label.erase(0, search.label.size()));
}

bool has_several_devices(const Report& report) {
  return std::ranges::any_of(report.searches, [&](const Search& search) {
    return search.device != report.searches.front().device;
  });
}

}  // namespace

Table effects_table(const Search& search) {
  if (search.effects.empty()) return {};
  Table table{{"parameter", "% of variance", "worst / best", "best value", "worst value"}};
  for (const Effect& effect : search.effects)
    table.push_back({effect.name, percent_text(effect.share),
                     fmt::format("{:.2f}x", effect.slowdown), effect.best, effect.worst});
  return table;
}

Table sizes_table(const Report& report) {
  if (report.searches.empty() || report.searches.front().label.empty()) return {};
  Table table{{"device", "size", "winner", "per step", "single best", "its extra time"}};
  for (const Search& search : report.searches)
    table.push_back({has_several_devices(report) ? search.device : "", search.label,
                     winner_text(report, search),
                     step_text(report, search.winner ? search.winner : search.unbeaten),
                     step_text(report, search.overall), loss_text(report, search)});
  return table;
}

std::vector<std::string> overall_lines(const Report& report) {
  std::vector<std::string> lines;
  std::set<std::string> seen;
  for (const Search& search : report.searches) {
    if (search.label.empty() || !seen.insert(search.device).second) continue;
    const std::string where = has_several_devices(report) ? " on " + search.device : "";
    const auto has_unbeaten = [&](const Search& other) {
      return other.device == search.device && other.unbeaten;
    };
    if (std::ranges::any_of(report.searches, has_unbeaten)) continue;
    lines.push_back(search.overall
                        ? fmt::format("The best single configuration over all sizes{} is {}.",
                                      where, values_text(report.results[*search.overall].params))
                        : fmt::format("No single configuration was timed at all sizes{}.", where));
  }
  return lines;
}

std::string winner_text(const Report& report, const Search& search) {
  if (search.winner) return values_text(report.results[*search.winner].params);
  if (!search.unbeaten) return "none";
  return fmt::format("none: no configuration is faster than '{}'",
                     rival_label(report, search, *search.unbeaten));
}

std::string baseline_label(const Report& report, const Search& search) {
  for (const std::size_t rival : search.rivals) {
    if (report.results[rival].measurement) return rival_label(report, search, rival);
  }
  return {};
}

std::string winner_gain_text(const Report& report, const Search& search) {
  const std::string baseline = baseline_label(report, search);
  if (!search.winner || baseline.empty()) return {};
  const auto& measured = report.results[*search.winner].measurement;
  if (!measured || !measured->speedup) return {};
  return fmt::format("{} times as fast as '{}'", format_figure(*measured->speedup), baseline);
}

std::string search_title(const Search& search) {
  return search.device + (search.label.empty() ? "" : ", " + search.label);
}

}  // namespace cldyno
