#include "engine/results.hpp"

#include <algorithm>

#include "engine/ranking.hpp"
#include "engine/routes.hpp"
#include "engine/statistics.hpp"
#include "planner/footprint.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::vector<double> column(const Row& row, double Timing::*member) {
  std::vector<double> values;
  for (const auto& [round, samples] : row.rounds) {
    for (const Timing& timing : samples) values.push_back(timing.*member);
  }
  return values;
}

void warn_of_noise(Report& report) {
  static constexpr double noisy_spread = 0.1;
  const auto count = std::ranges::count_if(report.results, [](const Result& result) {
    return result.measurement && result.measurement->spread > noisy_spread;
  });
  if (count == 0) return;
  report.notices.push_back(
      fmt::format("the timing of {} is noisy, with a spread over {:.0f}%; stop other programs, use "
                  "a larger problem, or take more --samples",
                  counted(static_cast<std::size_t>(count), "row"), 100 * noisy_spread));
}

std::optional<double> fraction_of_peak(const Measurement& measurement, const Row& row,
                                       const std::vector<Row>& rows) {
  double limit = 0;
  for (const std::size_t index : row.limits) {
    if (const auto bound = measure_row(rows[index])) {
      limit = std::max(limit, bound->rates.bytes_per_second.value_or(0));
    }
  }
  if (limit == 0 || !measurement.rates.bytes_per_second) return std::nullopt;
  return *measurement.rates.bytes_per_second / limit;
}

}  // namespace

std::optional<Measurement> measure_row(const Row& row) {
  Measurement result;
  result.samples = column(row, &Timing::kernel);
  if (!row.alive() || result.samples.empty()) return std::nullopt;
  for (const auto member :
       {&Timing::kernel, &Timing::busy, &Timing::enqueue, &Timing::queue_wait, &Timing::submit_wait,
        &Timing::end_to_end, &Timing::upload, &Timing::download, &Timing::cores}) {
    result.seconds.*member = median(column(row, member));
  }
  result.steps_timed = row.steps;
  result.step_seconds = result.seconds.kernel / static_cast<double>(row.steps);
  result.startup_seconds = row.cold_starts.empty() ? row.startup_seconds : median(row.cold_starts);
  if (!row.warm_starts.empty()) result.warm_startup_seconds = median(row.warm_starts);
  result.spread = spread(row.draft.plan.placement.end_to_end ? column(row, &Timing::end_to_end)
                                                             : result.samples);
  result.working_set_bytes =
      static_cast<std::int64_t>(footprint(row.setup.device, row.draft.plan).device_bytes);
  result.fits =
      level_that_holds(result.working_set_bytes, row.setup.device, row.draft.result.threads);
  for (const Verdict& verdict : row.draft.result.verdicts) {
    if (verdict.allowed_ulp != 0)
      result.max_ulp = std::max(verdict.max_ulp, result.max_ulp.value_or(0));
  }
  const auto rate = [&](std::optional<double> work) -> std::optional<double> {
    if (!work || result.step_seconds <= 0) return std::nullopt;
    return *work / result.step_seconds;
  };
  const Work& work = row.draft.work;
  result.rates = {rate(work.items), rate(work.flops), rate(work.bytes)};
  return result;
}

void add_results(const std::vector<Row>& rows, Report& report) {
  for (const Row& row : rows) {
    Result& result = (row.is_limit ? report.limits : report.results).emplace_back(row.draft.result);
    result.measurement = measure_row(row);
    if (result.measurement)
      result.measurement->fraction_of_peak = fraction_of_peak(*result.measurement, row, rows);
  }
  rank_results(rows, report);
  add_break_even(rows, report);
  warn_of_noise(report);
}

}  // namespace cldyno
