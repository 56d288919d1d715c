// A search on the page: the time of each trial, and which parameters mattered.
#include "report/html/plot.hpp"
#include "report/html/sections.hpp"
#include "report/text/phrases.hpp"
#include "report/text/tuning_tables.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

Markup effects_chart(const Search& search) {
  if (search.effects.empty()) return {};
  Markup all = plain("h3", "Which parameters mattered");
  for (const Effect& effect : search.effects)
    all += bar(effect.name, effect.share, percent_text(effect.share), "c0");
  return all + table_of(effects_table(search), effects_alignment) + remark(effects_remark);
}

Markup search_chart(const Report& report, const Search& search) {
  PlotAxis x{"trial", false, tick_text};
  PlotAxis y{"time per step", true, format_seconds};
  std::vector<Point> best;
  std::multimap<double, std::pair<double, const Result*>> by_time;
  for (std::size_t i = 0; i < search.tried; ++i) {
    const Result& result = report.results[search.first_result + i];
    if (!result.measurement) continue;
    const Point point{static_cast<double>(i + 1), result.ranked_seconds()};
    by_time.insert({point.y, {point.x, &result}});
    x.include(point.x);
    y.include(point.y);
    if (!best.empty()) best.push_back({point.x, best.back().y});
    best.push_back({point.x, by_time.begin()->first});
  }
  if (best.empty()) return {};
  const Plot plot(x, y, 300);
  Markup marks = plot.line(best, "roof c2");
  Markup fastest_ten;
  int shown = 0;
  for (const auto& [seconds, trial] : by_time) {
    const bool wins = search.winner && trial.second == &report.results[*search.winner];
    marks += plot.dot({trial.first, seconds}, wins ? "c2" : "c0",
                      trial.second->label + ": " + format_seconds(seconds));
    if (shown++ < 10)
      fastest_ten += bar(trial.second->label, by_time.begin()->first / seconds,
                         format_seconds(seconds), wins ? "c2" : "c0");
  }
  return plain(
      "figure",
      plain("h3", search_title(search)) +
          remark(fmt::format(
              "{} of {} configurations were tried, and {} ran. The line is the best so far.",
              search.tried, search.possible, by_time.size())) +
          plot.draw(marks, "The time of each trial") +
          remark("These are the ten fastest configurations. A longer bar is faster.") +
          fastest_ten + effects_chart(search));
}

}  // namespace

Markup searches_of(const Report& report) {
  Markup all = table_of(sizes_table(report), sizes_alignment);
  for (const std::string& line : overall_lines(report)) all += plain("p", line);
  for (const Search& search : report.searches) all += search_chart(report, search);
  return all;
}

}  // namespace cldyno
