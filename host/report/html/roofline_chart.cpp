// The roofline: a chart for each device, with a dot per configuration and memory level.
#include <set>

#include "report/html/plot.hpp"
#include "report/html/sections.hpp"
#include "report/text/phrases.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

bool ran_on(const Result& result, const Peaks& peaks) {
  return result.device.name == peaks.device.name &&
         result.device.platform == peaks.device.platform && result.threads == peaks.threads;
}

// A series is the dots of one configuration, one per memory level.
struct Series {
  const Result* result;
  std::size_t index;
  const Roofline* roofline;
  std::vector<Point> dots;  // The level furthest from the cores comes last.
};

class RooflineChart {
 public:
  RooflineChart(const Report& report, const Peaks& peaks) : report_(report), peaks_(peaks) {
    for (std::size_t i = 0; i < report.results.size(); ++i) {
      const Result& result = report.results[i];
      if (!result.roofline || !ran_on(result, peaks)) continue;
      Series series{&result, i, &*result.roofline, {}};
      for (const Level& level : series.roofline->levels) {
        if (level.arithmetic_intensity)
          series.dots.push_back({*level.arithmetic_intensity, series.roofline->flops_per_second});
      }
      if (!series.dots.empty()) series_.push_back(series);
    }
    for (const char* name : {"local", "L1", "L2", "L3", "DRAM"}) {
      const bool is_cache =
          std::string_view(name) == "local" && peaks.device.type == DeviceType::cpu;
      if (peaks.bytes_per_second.contains(name) && !is_cache) levels_.emplace_back(name);
    }
    const auto is_double = [](const Series& series) { return series.roofline->in_double; };
    if (!std::ranges::all_of(series_, is_double) || series_.empty()) add_roofs("float");
    if (std::ranges::any_of(series_, is_double)) add_roofs("double");
  }

  Markup draw(std::size_t number) const {
    if (roofs_.empty() || (series_.empty() && !report_.results.empty())) return {};
    Plot plot = axes();
    Markup marks;
    for (const auto& [rate, name] : roofs_) {
      marks +=
          plot.line({{std::max(plot.x.low, rate / fastest_level()), rate}, {plot.x.high, rate}},
                    "roof flat") +
          plot.label({plot.x.high, rate}, name + " " + format_rate(rate, "FLOP"), "faint");
    }
    marks += series_marks(plot);
    marks += styled("g", "arrows", arrows(plot));
    Markup toggles;
    for (const std::string& name : levels_) {
      marks += styled("g", name, level_marks(plot, name));
      toggles +=
          toggle(number, name, name + " " + format_rate(peaks_.bytes_per_second.at(name), "B"));
    }
    if (series_.size() > 1) toggles += toggle(number, "arrows", "optimisation steps");
    return styled("figure", "roofline",
                  plain("h3", device_text(peaks_.device)) + toggles + plot.draw(marks, "Roofline"));
  }

 private:
  // Roofs that nearly coincide, as scalar and vector do on a GPU, are drawn once.
  void add_roofs(const std::string& precision) {
    for (const std::string kind : {"FMA", "vector", "scalar"}) {
      const auto rate = ceiling(peaks_.flops_per_second, lowercase(kind) + "_" + precision);
      if (rate && std::ranges::none_of(roofs_, [&](const auto& roof) {
            return std::abs(roof.first / *rate - 1) < 0.15;
          }))
        roofs_[*rate] = fmt::format("{} {}", precision, kind);
    }
  }

  [[nodiscard]] double fastest_level() const {
    double most = 1;
    for (const std::string& name : levels_) most = std::max(most, peaks_.bytes_per_second.at(name));
    return most;
  }

  [[nodiscard]] Plot axes() const {
    PlotAxis x{"arithmetic intensity (FLOP/byte)", true, tick_text};
    PlotAxis y{"GFLOP/s", true, giga_tick_text};
    const double top = roofs_.begin()->first;
    y.include(1.3 * top);
    y.include(top / 30);
    x.include(top / fastest_level() / 5);
    for (const std::string& name : levels_) x.include(8 * top / peaks_.bytes_per_second.at(name));
    for (const Series& series : series_) {
      for (const Point dot : series.dots) {
        x.include(dot.x);
        x.include(8 * dot.x);
        y.include(dot.y);
        y.include(dot.y / 1.4);
      }
    }
    return {x, y, 440};
  }

  // The names are placed in one column to the right of all dots, ordered by height.
  Markup series_marks(Plot& plot) const {
    std::vector<Series> sorted = series_;
    std::ranges::stable_sort(sorted, std::greater(),
                             [](const Series& series) { return series.dots.front().y; });
    double column = 0;
    for (const Series& series : sorted)
      column = std::max(column, 1.6 * std::ranges::max(series.dots, {}, &Point::x).x);
    Markup marks;
    for (const Series& series : sorted) {
      const Point end{column, series.dots.back().y};
      marks += plot.line(series.dots, "join") + plot.line({series.dots.back(), end}, "leader") +
               plot.label(end, configuration_text(*series.result), "");
    }
    return marks;
  }

  [[nodiscard]] Markup level_marks(const Plot& plot, const std::string& name) const {
    const double rate = peaks_.bytes_per_second.at(name);
    const double top = roofs_.begin()->first;
    const double start = std::max(plot.x.low, plot.y.low / rate);
    Markup marks = plot.line({{start, start * rate}, {top / rate, top}}, "roof");
    for (const Series& series : series_) {
      const Level* level = find_named(series.roofline->levels, name);
      if (level == nullptr || !level->arithmetic_intensity) continue;
      marks += plot.dot(
          {*level->arithmetic_intensity, series.roofline->flops_per_second},
          level->fraction > 1 ? "above" : "",
          fmt::format("{}: {} at {}, {} of its ceiling ({}){}", configuration_text(*series.result),
                      name, format_rate(level->bytes_per_second, "B"),
                      percent_text(level->fraction), name_of(level->basis),
                      level->fraction > 1 ? "; above the roof" : ""));
    }
    return marks;
  }

  // Arrows lead from one variant to the next on the same problem, or from an earlier run to a later
  // one.
  [[nodiscard]] Markup arrows(const Plot& plot) const {
    Markup marks;
    for (const Series& from : series_) {
      for (const Series& to : series_) {
        const bool follows = &to == &from + 1 && from.result->origin == to.result->origin &&
                             from.result->variables == to.result->variables;
        const bool changed = std::ranges::any_of(report_.changes, [&](const Change& change) {
          return change.before == from.index && change.after == to.index;
        });
        if (report_.changes.empty() ? follows : changed)
          marks += plot.arrow(from.dots.back(), to.dots.back());
      }
    }
    return marks;
  }

  static Markup toggle(std::size_t number, const std::string& name, const std::string& label) {
    const std::string id = fmt::format("show-{}-{}", number, name);
    return tag("input",
               {{"type", "checkbox"}, {"id", id}, {"name", name}, {"class", name}, {"checked", ""}},
               {}) +
           tag("label", {{"for", id}, {"class", name}}, label);
  }

  const Report& report_;
  const Peaks& peaks_;
  std::vector<Series> series_;
  std::vector<std::string> levels_;
  std::map<double, std::string, std::greater<>> roofs_;
};

}  // namespace

Markup rooflines_of(const Report& report) {
  Markup all;
  std::set<std::tuple<std::string, std::string, std::int64_t>> drawn;
  for (const Peaks& peaks : report.peaks) {
    if (drawn.emplace(peaks.device.name, peaks.device.platform, peaks.threads).second)
      all += RooflineChart(report, peaks).draw(drawn.size());
  }
  if (all.empty() || report.results.empty()) return all;
  return all +
         remark(
             "Each configuration has one dot per memory level, joined by a line. The dot nearest "
             "its own roof marks the bottleneck: memory-bound under a sloped roof, compute-bound "
             "under a flat one. A ringed dot is above its roof. Hover over a dot for its figures.");
}

}  // namespace cldyno
