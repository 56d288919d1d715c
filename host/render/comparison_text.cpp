// The report of `compare`.
#include "base/text.hpp"
#include "base/units.hpp"
#include "render/phrases.hpp"
#include "render/table.hpp"
#include "render/text.hpp"

namespace cldyno {
namespace {

std::vector<std::string> cells_of(const Result& result, const std::string& name) {
  std::vector<std::string> cells{
      "  " + trimmed(name + " " + result.label) + (result.tuned.empty() ? "" : " (tuned)"),
      name_of(result.status)};
  if (!result.measurement) return cells;
  const Measurement& measured = *result.measurement;
  append(cells,
         {measured.max_ulp ? format_figure(*measured.max_ulp) : "", working_set_text(measured),
          result.placement.round_trip ? format_seconds(measured.seconds.round_trip) : "",
          measured.rates.items_per_second ? "" : format_seconds(measured.step_seconds),
          giga_text(measured.rates.items_per_second), giga_text(measured.rates.bytes_per_second),
          trimmed(percent_text(measured.share_of_limit) + " " + measured.limit),
          percent_text(measured.spread, 1), speedup_text(measured), rank_text(measured)});
  return cells;
}

bool same_device(const Result& a, const Result& b) {
  return a.device.index == b.device.index && a.device.type == b.device.type;
}

std::string starts_text(const Report& report) {
  Table table{{"first result", "cold", "driver's cache", "a step", "head start lost after"}};
  const Result* previous = nullptr;
  for (const Result& result : report.results) {
    if (!result.measurement || !result.measurement->warm_first_result_seconds) continue;
    const Measurement& measured = *result.measurement;
    if (previous == nullptr || !same_device(result, *previous))
      table.push_back({device_text(result.device)});
    previous = &result;
    std::string lost = result.route == Route::source ? "" : "-";
    if (measured.break_even_cold && measured.break_even_warm)
      lost = fmt::format("{:.0f} launches cold, {:.0f} cached", *measured.break_even_cold,
                         *measured.break_even_warm);
    table.push_back({"  " + result.name(), format_seconds(measured.first_result_seconds),
                     format_seconds(*measured.warm_first_result_seconds),
                     format_seconds(measured.step_seconds), lost});
  }
  if (previous == nullptr) return {};
  return "\n" + render_table(table, "lrrrl") +
         "-: it is not measurably slower than the same kernel from source, or that has no row.\n";
}

std::string footnotes(const Report& report) {
  std::vector<std::int64_t> fewer_steps;
  bool ties = false;
  bool round_trips = false;
  bool unsure = false;
  for (const Result& result : report.results) {
    if (!result.measurement) continue;
    if (result.measurement->steps_timed < result.steps)
      fewer_steps.push_back(result.measurement->steps_timed);
    unsure = unsure || (result.measurement->samples.size() < 3 && report.results.size() > 1);
    ties = ties || !result.measurement->ties.empty();
    round_trips = round_trips || result.placement.round_trip;
  }
  std::string text;
  if (ties) text += "tie: it can't be told from another row, or differs from it by under 2%.\n";
  if (unsure)
    text += "Under three samples cannot show that a difference is real; raise --samples.\n";
  if (round_trips)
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
  Table table{{"kernel", "status", "ULP", "working set", "round trip", "a step",
               "G" + results.front().unit + "/s", "GB/s", "limit", "spread", "speed-up (99%)",
               "rank"}};
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Result& result = results[i];
    if (i == 0 || !same_device(result, results[i - 1]))
      table.push_back({device_text(result.device)});
    table.push_back(cells_of(result, result.kernel));
    if (i + 1 < results.size() && same_device(result, results[i + 1])) continue;
    for (const Result& limit : report.limits) {
      if (same_device(limit, result))
        table.push_back(cells_of(limit, "(" + limit.workload + " " + limit.kernel + ")"));
    }
  }
  return problem_text(results) + "\n\n" + render_table(table, "llrrrrrrrrll") + footnotes(report) +
         starts_text(report);
}

std::string render_comparison(const Report& report) {
  return comparison_text(report) + phases_text(report);
}

}  // namespace cldyno
