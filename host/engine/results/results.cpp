#include "engine/results/results.hpp"

#include <algorithm>

#include "engine/measure/measurements.hpp"
#include "engine/results/ranking.hpp"
#include "engine/results/statistics.hpp"
#include "planner/launch/footprint.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::vector<double> column(const Execution& execution, double Timing::*member) {
  std::vector<double> values;
  for (const auto& [round, samples] : execution.samples.rounds) {
    for (const Timing& timing : samples) values.push_back(timing.*member);
  }
  return values;
}

// A driver whose events cannot be trusted leaves the launches of a sequence without times.
void add_launch_times(const Execution& execution, const Measurement& measured,
                      std::vector<TimedLaunch>& launches) {
  const bool alone = std::ranges::count(launches, When::each_step, &Launch::when) == 1;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    if (launches[i].when != When::each_step) continue;
    std::vector<double> seconds;
    for (const auto& [round, samples] : execution.samples.rounds) {
      for (const Timing& timing : samples) {
        if (alone || i < timing.launches.size())
          seconds.push_back(alone ? timing.busy : timing.launches[i]);
      }
    }
    if (!seconds.empty())
      launches[i].seconds = median(seconds) / static_cast<double>(measured.steps_timed);
  }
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
                  counted(count, "configuration"), 100 * noisy_spread));
}

std::optional<double> fraction_of_peak(const Measurement& measurement, const Execution& execution,
                                       const std::vector<Execution>& executions) {
  double limit = 0;
  for (const std::size_t index : execution.limits) {
    if (const auto bound = measurement_of(executions[index])) {
      limit = std::max(limit, bound->rates.bytes_per_second.value_or(0));
    }
  }
  if (limit == 0 || !measurement.rates.bytes_per_second) return std::nullopt;
  return *measurement.rates.bytes_per_second / limit;
}

}  // namespace

std::optional<Measurement> measurement_of(const Execution& execution) {
  Measurement result;
  result.samples = column(execution, &Timing::kernel);
  if (!execution.alive() || result.samples.empty()) return std::nullopt;
  for (const auto member : {&Timing::kernel, &Timing::busy, &Timing::enqueue, &Timing::queue_wait,
                            &Timing::submit_wait, &Timing::end_to_end, &Timing::upload,
                            &Timing::download, &Timing::conversion, &Timing::cores}) {
    result.seconds.*member = median(column(execution, member));
  }
  result.seconds.host_clock = !execution.device().is_opencl() ||
                              execution.samples.rounds.rbegin()->second.back().host_clock;
  result.steps_timed = execution.samples.steps;
  result.step_seconds = result.seconds.kernel / static_cast<double>(execution.samples.steps);
  result.startup_seconds = execution.samples.cold_starts.empty()
                               ? execution.build.seconds + execution.verified.first.seconds
                               : median(execution.samples.cold_starts);
  if (!execution.samples.warm_starts.empty())
    result.warm_startup_seconds = median(execution.samples.warm_starts);
  result.spread =
      spread(execution.plan().placement.end_to_end ? column(execution, &Timing::end_to_end)
                                                   : result.samples);
  if (!execution.samples.contention.empty() && execution.plan().on_host_cores)
    result.contention = median(execution.samples.contention);
  result.power = power_of(execution.samples);
  result.working_set_bytes =
      static_cast<std::int64_t>(footprint(execution.device(), execution.plan()).device_bytes);
  result.fits = level_that_holds(result.working_set_bytes, execution.device(),
                                 execution.description().threads);
  for (const ErrorSummary& errors : execution.verified.error_summaries) {
    if (errors.allowed_ulp != 0)
      result.max_ulp = std::max(errors.max_ulp, result.max_ulp.value_or(0));
  }
  const auto rate = [&](std::optional<double> work) -> std::optional<double> {
    if (!work || result.step_seconds <= 0) return std::nullopt;
    return *work / result.step_seconds;
  };
  const Work& work = execution.prepared().problem.work;
  result.rates = {rate(work.items), rate(work.flops), rate(work.bytes)};
  return result;
}

Result result_of(const Execution& execution) {
  Result result;
  static_cast<Description&>(result) = execution.description();
  result.status = execution.status();
  result.exit = execution.exit();
  result.message = execution.message();
  result.build_cache = execution.build.cache;
  result.error_summaries = execution.verified.error_summaries;
  result.coverage = execution.coverage;
  result.inspection = execution.inspection;
  result.measurement = measurement_of(execution);
  if (result.measurement) add_launch_times(execution, *result.measurement, result.launches);
  result.outputs = execution.samples.outputs;
  result.picture = execution.samples.picture;
  return result;
}

void add_results(const std::vector<Execution>& executions, Report& report) {
  for (const Execution& execution : executions) {
    Result& result =
        (execution.is_limit ? report.limits : report.results).emplace_back(result_of(execution));
    if (result.measurement)
      result.measurement->fraction_of_peak =
          fraction_of_peak(*result.measurement, execution, executions);
  }
  rank_results(executions, report);
  add_break_even(executions, report);
  warn_of_noise(report);
  warn_of_throttling(report);
}

}  // namespace cldyno
