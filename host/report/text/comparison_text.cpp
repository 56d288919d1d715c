// The report of `compare`.
#include <set>

#include "report/text/phrases.hpp"
#include "report/text/rate_column.hpp"
#include "report/text/renderers.hpp"
#include "report/text/table.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

// Bandwidth, or else arithmetic, for a workload that declares only that.
RateColumn second_rate(const std::vector<Result>& results) {
  const bool moves = std::ranges::any_of(results, [](const Result& result) {
    return result.measurement && result.measurement->rates.bytes_per_second;
  });
  return {results, moves ? &Rates::bytes_per_second : &Rates::flops_per_second,
          moves ? "B" : "FLOP"};
}

std::vector<std::string> cells_of(const Result& result, const std::string& name,
                                  const RateColumn& items, const RateColumn& second,
                                  bool with_working_set) {
  std::vector<std::string> cells{
      "  " + trimmed(name + " " + result.label) + (result.tuned.empty() ? "" : " (tuned)"),
      name_of(result.status)};
  if (!result.measurement) return cells;
  const Measurement& measured = *result.measurement;
  append(cells, {measured.max_ulp ? format_figure(*measured.max_ulp) : "",
                 with_working_set ? working_set_text(measured) : "",
                 result.placement.end_to_end ? format_seconds(measured.seconds.end_to_end) : "",
                 measured.rates.items_per_second ? "" : format_seconds(measured.step_seconds),
                 items.cell(measured), second.cell(measured),
                 trimmed(percent_text(measured.fraction_of_peak) + " " + measured.limit),
                 percent_text(measured.spread, 1), speedup_text(measured), rank_text(measured)});
  return cells;
}

bool same_device(const Result& a, const Result& b) {
  return a.device.index == b.device.index && a.device.type == b.device.type;
}

// The working set that a device's rows share, which then needs no column. Else empty.
std::string common_working_set(const std::vector<Result>& results, const Result& on_device) {
  std::set<std::string> sets;
  for (const Result& result : results) {
    if (result.measurement && same_device(result, on_device))
      sets.insert(working_set_text(*result.measurement));
  }
  return sets.size() == 1 ? *sets.begin() : "";
}

// For each device with a choice: its best row, and those that tie with that.
std::string fastest_text(const std::vector<Result>& results) {
  std::map<std::int64_t, std::multimap<double, std::size_t, std::greater<>>> by_device;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& measured = results[i].measurement;
    if (measured && measured->rank != 0)
      by_device[results[i].device.index].emplace(measured->speedup.value_or(0), i);
  }
  std::string text;
  for (const auto& [device, rows] : by_device) {
    if (rows.size() < 2) continue;
    const Result& best = results[rows.begin()->second];
    std::vector<std::string> ties;
    const Measurement measured = best.measurement.value_or(Measurement());
    for (const std::size_t tie : measured.ties) {
      if (same_device(results[tie], best)) ties.push_back(results[tie].name());
    }
    const std::string tied =
        ties.size() > 2 ? counted(ties.size(), "other row") : join(ties, " and ");
    text += fmt::format("Fastest on {}: {}{}\n", device_text(best.device), best.name(),
                        ties.empty() ? "" : ", tied with " + tied);
  }
  return text.empty() ? "" : "\n" + text;
}

std::string starts_text(const Report& report) {
  Table table{{"first result", "cold", "driver's cache", "a step", "head start lost after"}};
  const Result* previous = nullptr;
  for (const Result& result : report.results) {
    if (!result.measurement || !result.measurement->warm_startup_seconds) continue;
    const Measurement& measured = *result.measurement;
    if (previous == nullptr || !same_device(result, *previous))
      table.push_back({device_text(result.device)});
    previous = &result;
    std::string lost = result.route == Route::source ? "" : "-";
    if (measured.break_even_cold && measured.break_even_warm)
      lost = fmt::format("{:.0f} launches cold, {:.0f} cached", *measured.break_even_cold,
                         *measured.break_even_warm);
    table.push_back({"  " + result.name(), format_seconds(measured.startup_seconds),
                     format_seconds(*measured.warm_startup_seconds),
                     format_seconds(measured.step_seconds), lost});
  }
  if (previous == nullptr) return {};
  return "\n" + render_table(table, "lrrrl") +
         "-: it is not measurably slower than the same kernel from source, or that has no row.\n";
}

// The files of kernels that share a name, which the later ones carry as NAME#2.
std::string namesakes_text(const std::vector<Result>& results) {
  const auto stem = [](const Result& result) {
    return result.kernel.substr(0, result.kernel.rfind('#'));
  };
  std::map<std::string, std::string> files;
  for (const Result& result : results) {
    const auto is_namesake = [&](const Result& other) {
      return other.kernel != result.kernel && stem(other) == stem(result) &&
             other.source_path != result.source_path;
    };
    if (!result.source_path.empty() && std::ranges::any_of(results, is_namesake))
      files[result.kernel] = result.source_path;
  }
  std::string text;
  for (const auto& [name, path] : files) text += fmt::format("{} is {}\n", name, path);
  return text;
}

std::string footnotes(const Report& report) {
  std::vector<std::int64_t> fewer_steps;
  bool ties = false;
  bool both_end_to_end = false;
  bool unsure = false;
  for (const Result& result : report.results) {
    if (!result.measurement) continue;
    if (result.measurement->steps_timed < result.steps)
      fewer_steps.push_back(result.measurement->steps_timed);
    unsure = unsure || (result.measurement->samples.size() < 3 && report.results.size() > 1);
    ties = ties || !result.measurement->ties.empty();
    both_end_to_end = both_end_to_end || result.placement.end_to_end;
  }
  std::string text = namesakes_text(report.results);
  if (ties)
    text +=
        "A rank is 1 more than the rows that are clearly faster. tie: some row is within noise or "
        "2%.\n";
  if (unsure)
    text += "Under three samples cannot show that a difference is real; raise --samples.\n";
  if (both_end_to_end)
    text += "Speed-up and rank go by the round trip; the rates by the span of the launches.\n";
  if (!fewer_steps.empty()) {
    const auto [least, most] = std::ranges::minmax(fewer_steps);
    text += fmt::format(
        "Fewer steps than asked for were timed in {}: {} a sample. --budget gives more time.\n",
        counted(fewer_steps.size(), "row"),
        least == most ? std::to_string(most) : fmt::format("{} to {}", least, most));
  }
  return text.empty() ? "" : "\n" + text;
}

}  // namespace

std::string comparison_text(const Report& report) {
  const auto& results = report.results;
  const RateColumn items(results, &Rates::items_per_second, results.front().unit);
  const RateColumn second = second_rate(results);
  Table table{{"kernel", "status", "ULP", "working set", "round trip", "a step", items.heading(),
               second.heading(), "limit", "spread", "speed-up (99%)", "rank"}};
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Result& result = results[i];
    const std::string common = common_working_set(results, result);
    if (i == 0 || !same_device(result, results[i - 1]))
      table.push_back(
          {device_text(result.device) + (common.empty() ? "" : ", working set " + common)});
    table.push_back(cells_of(result, result.kernel, items, second, common.empty()));
    if (i + 1 < results.size() && same_device(result, results[i + 1])) continue;
    for (const Result& limit : report.limits) {
      if (same_device(limit, result))
        table.push_back(cells_of(limit, "(" + limit.workload + " " + limit.kernel + ")", items,
                                 second, common.empty()));
    }
  }
  return problem_text(results) + "\n\n" + render_table(table, "llrrrrrrrrll") +
         fastest_text(results) + footnotes(report) + starts_text(report);
}

std::string render_comparison(const Report& report) {
  return comparison_text(report) + phases_text(report);
}

}  // namespace cldyno
