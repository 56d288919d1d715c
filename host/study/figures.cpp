#include "study/figures.hpp"

#include <algorithm>

#include "analysis/statistics.hpp"

namespace cldyno {
namespace {

std::vector<double> column(const Row& row, double Timing::*member) {
  std::vector<double> values;
  for (const auto& round : row.rounds) {
    for (const Timing& timing : round) values.push_back(timing.*member);
  }
  return values;
}

std::optional<Measurement> measure_row(const Row& row) {
  Measurement result;
  result.samples = column(row, &Timing::kernel);
  if (!row.alive() || result.samples.empty()) return std::nullopt;
  for (const auto member : {&Timing::kernel, &Timing::busy, &Timing::enqueue, &Timing::queue_wait,
                            &Timing::submit_wait}) {
    result.seconds.*member = median(column(row, member));
  }
  result.steps_timed = row.steps;
  result.step_seconds = result.seconds.kernel / static_cast<double>(row.steps);
  result.first_result_seconds = row.first_result_seconds;
  result.spread = spread(result.samples);
  const auto rate = [&](std::optional<double> work) -> std::optional<double> {
    if (!work || result.step_seconds <= 0) return std::nullopt;
    return *work / result.step_seconds;
  };
  const Work& work = row.draft.work;
  result.rates = {rate(work.items), rate(work.flops), rate(work.bytes)};
  return result;
}

// Time an item where items are declared, so that different sizes compare; else time a step.
double cost_of(const Measurement& measurement) {
  const auto& rate = measurement.rates.items_per_second;
  return rate ? 1 / *rate : measurement.step_seconds;
}

void rank(std::vector<Result>& results) {
  std::vector<Measurement*> ranked;
  for (Result& result : results) {
    if (result.measurement) ranked.push_back(&*result.measurement);
  }
  for (Measurement* row : ranked) {
    if (cost_of(*row) > 0) row->speedup = cost_of(*ranked.front()) / cost_of(*row);
    row->rank = 1 + std::ranges::count_if(ranked, [&](const Measurement* other) {
                  return cost_of(*other) < cost_of(*row);
                });
  }
}

std::optional<double> share_of_limit(const Measurement& measurement, const Row& row,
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

void add_results(const std::vector<Row>& rows, Report& report) {
  for (const Row& row : rows) {
    Result& result = (row.is_limit ? report.limits : report.results).emplace_back(row.draft.result);
    result.measurement = measure_row(row);
    if (result.measurement)
      result.measurement->share_of_limit = share_of_limit(*result.measurement, row, rows);
  }
  rank(report.results);
}

}  // namespace cldyno
