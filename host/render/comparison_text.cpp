// The report of `compare`.
#include "base/text.hpp"
#include "base/units.hpp"
#include "render/phrases.hpp"
#include "render/table.hpp"
#include "render/text.hpp"

namespace cldyno {
namespace {

std::vector<std::string> cells_of(const Result& result, const std::string& name) {
  std::vector<std::string> cells{"  " + trimmed(name + " " + result.label), name_of(result.status)};
  if (!result.measurement) return cells;
  const Measurement& measured = *result.measurement;
  const auto giga = [](const std::optional<double>& rate) {
    return rate ? format_figure(*rate / 1e9) : "";
  };
  append(cells, {format_seconds(measured.step_seconds), giga(measured.rates.items_per_second),
                 giga(measured.rates.flops_per_second), giga(measured.rates.bytes_per_second),
                 percent_text(measured.share_of_limit), percent_text(measured.spread, 1),
                 measured.speedup ? format_figure(*measured.speedup) : "",
                 measured.rank != 0 ? std::to_string(measured.rank) : ""});
  return cells;
}

bool same_device(const Result& a, const Result& b) {
  return a.device.index == b.device.index && a.device.type == b.device.type;
}

std::string footnotes(const Report& report) {
  std::vector<std::int64_t> fewer_steps;
  for (const Result& result : report.results) {
    if (result.measurement && result.measurement->steps_timed < result.steps) {
      fewer_steps.push_back(result.measurement->steps_timed);
    }
  }
  if (fewer_steps.empty()) return {};
  const auto [least, most] = std::ranges::minmax(fewer_steps);
  return fmt::format(
      "\nFewer steps than asked for were timed in {}: {} a sample. --budget gives more time.\n",
      counted(fewer_steps.size(), "row"),
      least == most ? std::to_string(most) : fmt::format("{} to {}", least, most));
}

}  // namespace

std::string render_comparison(const Report& report) {
  const auto& results = report.results;
  Table table{{"kernel", "status", "a step", "G" + results.front().unit + "/s", "GFLOP/s", "GB/s",
               "of limit", "spread", "speed-up", "rank"}};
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
  return problem_text(results) + "\n\n" + render_table(table, "llrrrrrrrr") + footnotes(report) +
         phases_text(report);
}

}  // namespace cldyno
