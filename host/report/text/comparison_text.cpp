// The report of `compare`.
#include <set>

#include "report/text/analysis_tables.hpp"
#include "report/text/phases_text.hpp"
#include "report/text/phrases.hpp"
#include "report/text/renderers.hpp"
#include "report/text/tuning_tables.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

// The second rate column is bandwidth, or FLOP/s if the workload declares no bytes.
RateColumn second_rate(const std::vector<Result>& results) {
  const bool has_bandwidth = std::ranges::any_of(results, [](const Result& result) {
    return result.measurement && result.measurement->rates.bytes_per_second;
  });
  return {results, has_bandwidth ? &Rates::bytes_per_second : &Rates::flops_per_second,
          has_bandwidth ? "B" : "FLOP"};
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

// If all configurations on the device have the same working set, it is shown once and needs no
// column. The text is empty if they differ.
std::string common_working_set(const std::vector<Result>& results, const Result& on_device) {
  std::set<std::string> sets;
  for (const Result& result : results) {
    if (result.measurement && same_device(result, on_device))
      sets.insert(working_set_text(*result.measurement));
  }
  return sets.size() == 1 ? *sets.begin() : "";
}

// Each device with several configurations gets a line that names the fastest and its ties.
std::string fastest_text(const std::vector<Result>& results) {
  std::map<std::int64_t, std::multimap<double, std::size_t, std::greater<>>> by_device;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& measured = results[i].measurement;
    if (measured && measured->rank != 0)
      by_device[results[i].device.index].emplace(measured->speedup.value_or(0), i);
  }
  std::string text;
  for (const auto& [device, ranked] : by_device) {
    if (ranked.size() < 2) continue;
    const Result& best = results[ranked.begin()->second];
    std::vector<std::string> ties;
    const Measurement measured = best.measurement.value_or(Measurement());
    for (const std::size_t tie : measured.ties) {
      if (same_device(results[tie], best)) ties.push_back(results[tie].name());
    }
    const std::string tied =
        ties.size() > 2 ? counted(ties.size(), "other configuration") : join(ties, " and ");
    text += fmt::format("Fastest on {}: {}{}\n", device_text(best.device), best.name(),
                        ties.empty() ? "" : ", tied with " + tied);
  }
  return text.empty() ? "" : "\n" + text;
}

std::string startup_text(const Report& report) {
  Table table{{"start-up latency", "cold", "driver cache", "per step", "break-even"}};
  const Result* previous = nullptr;
  for (const Result& result : report.results) {
    if (!result.measurement || !result.measurement->warm_startup_seconds) continue;
    const Measurement& measured = *result.measurement;
    if (previous == nullptr || !same_device(result, *previous))
      table.push_back({device_text(result.device)});
    previous = &result;
    std::string break_even = result.route == Route::source ? "" : "-";
    if (measured.break_even_cold && measured.break_even_warm)
      break_even = fmt::format("{:.0f} launches cold, {:.0f} cached", *measured.break_even_cold,
                               *measured.break_even_warm);
    table.push_back({"  " + result.name(), format_seconds(measured.startup_seconds),
                     format_seconds(*measured.warm_startup_seconds),
                     format_seconds(measured.step_seconds), break_even});
  }
  if (previous == nullptr) return {};
  return "\n" + render_table(table, "lrrrl") +
         "Break-even is the number of launches after which building from source is faster "
         "overall.\n"
         "-: the kernel is not measurably slower than when built from source, or that was not "
         "run.\n";
}

// Kernels with the same name are shown as NAME, NAME#2 and so on. These lines give each one's file.
std::string duplicate_names_text(const std::vector<Result>& results) {
  std::map<std::string, std::string> all;
  for (const Result& result : results) all[result.kernel] = result.source_path;
  const auto stem = [](const std::string& name) { return name.substr(0, name.rfind('#')); };
  auto files = all;
  std::erase_if(files, [&](const auto& own) {
    return own.second.empty() || std::ranges::none_of(all, [&](const auto& other) {
             return stem(other.first) == stem(own.first) && other.second != own.second;
           });
  });
  std::string text;
  for (const auto& [name, path] : files) text += fmt::format("{} is {}\n", name, path);
  return text;
}

// Each line names the configurations that it is about, unless that is all of them.
std::string unproven_text(const std::vector<Result>& results) {
  std::map<std::string, std::vector<std::string>> lines;
  for (const Result& result : results) {
    if (const std::string rest = not_compared_text(result); !rest.empty())
      lines["Not compared: " + rest].push_back(result.name());
    if (result.inspection && !result.inspection->not_checked.empty())
      lines["Not checked for races: " + lines_of(result.inspection->not_checked).front()].push_back(
          result.name());
    if (result.status == Status::unverified)
      lines["Unverified: " + unverified_text(result)].push_back(result.name());
  }
  std::string text;
  for (const auto& [line, names] : lines) {
    const std::string which =
        names.size() > 2 ? counted(names.size(), "configuration") : join(names, " and ");
    text += fmt::format("{}{}.\n", line, names.size() == results.size() ? "" : ", for " + which);
  }
  return text;
}

std::string footnotes(const Report& report) {
  std::vector<std::int64_t> fewer_steps;
  bool intervals = false;
  bool ties = false;
  bool end_to_end = false;
  bool too_few_samples = false;
  for (const Result& result : report.results) {
    if (!result.measurement) continue;
    if (result.measurement->steps_timed < result.steps)
      fewer_steps.push_back(result.measurement->steps_timed);
    too_few_samples =
        too_few_samples || (result.measurement->samples.size() < 3 && report.results.size() > 1);
    intervals = intervals || result.measurement->speedup_low.has_value();
    ties = ties || !result.measurement->ties.empty();
    end_to_end = end_to_end || result.placement.end_to_end;
  }
  std::string text = duplicate_names_text(report.results) + unproven_text(report.results);
  const std::string rival =
      report.searches.empty() ? "" : baseline_label(report, report.searches.front());
  if (intervals)
    text += fmt::format("Speedup is relative to {}, with its 99% confidence interval.\n",
                        rival.empty() ? "the first configuration that ran" : "'" + rival + "'");
  if (ties)
    text +=
        "Rank is 1 + the number of clearly faster configurations. tie: within noise or 2% of "
        "another.\n";
  if (too_few_samples)
    text += "Fewer than three samples cannot show that a difference is real; raise --samples.\n";
  if (end_to_end)
    text +=
        "Speedup and rank use the end-to-end time; rates use the time from first to last launch.\n";
  if (!fewer_steps.empty()) {
    const auto [least, most] = std::ranges::minmax(fewer_steps);
    text += fmt::format(
        "{} timed fewer steps than requested: {} per sample. Raise --budget for more.\n",
        counted(fewer_steps.size(), "configuration"),
        least == most ? std::to_string(most) : fmt::format("{} to {}", least, most));
  }
  return text.empty() ? "" : "\n" + text;
}

}  // namespace

Table comparison_table(const Report& report) {
  const auto& results = report.results;
  const RateColumn items(results, &Rates::items_per_second, results.front().unit);
  const RateColumn second = second_rate(results);
  Table table{{"kernel", "status", "ULP", "working set", "end-to-end", "per step", items.heading(),
               second.heading(), "of peak", "spread", "speedup (99% CI)", "rank"}};
  std::string common;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Result& result = results[i];
    if (i == 0 || !same_device(result, results[i - 1])) {
      common = common_working_set(results, result);
      table.push_back(
          {device_text(result.device) + (common.empty() ? "" : ", working set " + common)});
    }
    table.push_back(cells_of(result, result.kernel, items, second, common.empty()));
    if (i + 1 < results.size() && same_device(result, results[i + 1])) continue;
    for (const Result& limit : report.limits) {
      if (same_device(limit, result))
        table.push_back(cells_of(limit, "(" + limit.workload + " " + limit.kernel + ")", items,
                                 second, common.empty()));
    }
  }
  return table;
}

std::string comparison_notes(const Report& report) {
  return fastest_text(report.results) + footnotes(report);
}

std::string comparison_text(const Report& report) {
  const std::string changes =
      report.changes.empty() ? "" : "\n" + render_table(changes_table(report), "llrrll");
  return problem_text(report.results) + "\n\n" +
         render_table(comparison_table(report), comparison_alignment) + comparison_notes(report) +
         launch_times_text(report.results) + startup_text(report) + changes;
}

std::string render_comparison(const Report& report) {
  return comparison_text(report) + phases_text(report);
}

}  // namespace cldyno
