// Comparing routes: the start-up latency of each, and the break-even point of a slower one.
#include "engine/measure/measurements.hpp"

#include <cmath>

#include "support/folders.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

constexpr std::int64_t starts_in_compare = 3;

bool same_but_route(const Result& a, const Result& b) {
  return a.source_hash == b.source_hash && a.device.index == b.device.index &&
         a.variables == b.variables && a.inputs == b.inputs && a.defines == b.defines &&
         a.flags == b.flags && a.build_options == b.build_options && a.threads == b.threads &&
         a.steps == b.steps;
}

void start_twice(Session& session, Execution& execution) {
  const TemporaryFolder cache;
  for (auto* starts : {&execution.samples.cold_starts, &execution.samples.warm_starts}) {
    if (!execution.alive()) return;
    const auto outcome = session.attempt(execution, StartJob{execution.uncached_plan()},
                                         "timing starts", {.driver_cache = cache.path()});
    execution.survives(outcome);
    const auto& file = execution.configuration().kernel.precompiled;
    starts->push_back(outcome.build_seconds + outcome.first.seconds +
                      (file ? file->load_seconds : 0));
  }
}

}  // namespace

void time_starts(Session& session, const Experiment& experiment, const Sampling& sampling,
                 std::vector<Execution>& executions) {
  const bool compares = sampling.style == Sampling::Style::interleaved;
  const auto is_precompiled = [](const Execution& execution) {
    return execution.configuration().kernel.precompiled != nullptr;
  };
  if (experiment.axes.routes.empty() &&
      !(compares && std::ranges::any_of(executions, is_precompiled)))
    return;
  const std::int64_t usual = compares ? starts_in_compare : 1;
  const std::int64_t count =
      sampling.samples > 0 ? std::min(sampling.samples, starts_in_compare) : usual;
  for (std::int64_t round = 1; round <= count; ++round) {
    session.stage = fmt::format("start {}/{}", round, count);
    for (Execution& execution : executions) {
      if (!execution.is_limit && execution.device().is_opencl()) start_twice(session, execution);
    }
  }
}

void add_break_even(const std::vector<Execution>& executions, Report& report) {
  for (std::size_t s = 0; s < report.results.size(); ++s) {
    const Result& source = report.results[s];
    if (source.route != Route::source || !source.measurement ||
        executions[s].samples.cold_starts.empty())
      continue;
    const Measurement& jit = *source.measurement;
    for (Result& other : report.results) {
      if (other.route == Route::source || !other.measurement || !same_but_route(source, other))
        continue;
      Measurement& own = *other.measurement;
      const double loss = own.step_seconds - jit.step_seconds;
      if (loss <= 0 || contains(own.ties, s)) continue;
      const auto launches = [&](double saved_seconds) {
        return std::ceil(std::max(0.0, saved_seconds) / loss);
      };
      own.break_even_cold = launches(jit.startup_seconds - own.startup_seconds);
      own.break_even_warm =
          launches(jit.warm_startup_seconds.value_or(0) - own.warm_startup_seconds.value_or(0));
    }
  }
}

}  // namespace cldyno
