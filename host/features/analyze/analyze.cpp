#include "features/analyze/analyze.hpp"

#include "engine/build/building.hpp"
#include "engine/build/dialect.hpp"
#include "engine/expand/expansion.hpp"
#include "engine/results/results.hpp"
#include "engine/results/rooflines.hpp"
#include "engine/stores/peaks_store.hpp"
#include "features/peaks/peak_meter.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/assembly.hpp"
#include "toolchain/clang.hpp"
#include "toolchain/llvm/llvm_questions.hpp"

namespace cldyno {
namespace {

// Adds the machine code of the first launch in a step of the kernel under test.
void add_code(Session& session, const Execution& execution, Analysis& analysis) {
  const Launch* launch = main_launch(execution.plan());
  if (!execution.device().is_opencl() || launch == nullptr) return;
  try {
    const Binary binary = take_binary(session, execution, {*launch}, true);
    const Assembly assembly = session.timed("machine code", [&] {
      return disassemble(binary, {*find_named(execution.build.signatures.front(), launch->entry)},
                         {*launch}, execution.configuration().timeout_seconds);
    });
    analysis.code = assembly.summaries.front();
    analysis.assembly = assembly.text;
  } catch (const Error& error) {
    session.note({fmt::format("vector width and spills of {} are not known: {}",
                              execution.description().name(), error.what())});
  }
}

// The counters would include the transfers of an end-to-end run, and know nothing of other caches.
std::optional<Counters> read_counters(Session& session, const Execution& execution,
                                      const Measurement& measured, const Analysis& analysis) {
  constexpr double counted_seconds = 0.05;
  if (execution.device().uuid.empty() || execution.plan().placement.end_to_end ||
      !analysis.uses_device_caches)
    return std::nullopt;
  const HardwareTraits& hardware = analysis.machine.hardware;
  const CountJob job{execution.runnable_plan(), execution.device().uuid,
                     std::clamp<std::int64_t>(std::llround(counted_seconds / measured.step_seconds),
                                              1, measured.steps_timed),
                     measured.step_seconds, hardware.work_items_per_core / hardware.warp_size};
  const auto outcome = session.attempt(execution, job, "counters");
  if (!outcome.counters)
    session.note(
        {"the hardware counters are not read, so the traffic is the model's: " + outcome.message});
  return outcome.counters;
}

OutcomeOf<TraceResult> simulation_of(Session& session, const Execution& execution,
                                     const SimulatedMachine& machine) {
  TraceJob job{plan_for_simulator(session, execution), machine};
  job.plan.placement = {};
  OutcomeOf<TraceResult> outcome;
  if (execution.device().is_opencl() && job.plan.programs.front().source.empty()) {
    outcome.message = "it is precompiled; give the .cl file";
  } else {
    try {
      outcome = session.attempt(execution, job, "simulation");
    } catch (const Error& error) {
      outcome.message = error.what();
    }
  }
  return outcome;
}

std::optional<Trace> simulate(Session& session, const Execution& execution,
                              const SimulatedMachine& machine) {
  const auto outcome = simulation_of(session, execution, machine);
  if (!outcome.trace)
    session.note({fmt::format("{} is not simulated, so only declared figures are shown: {}",
                              execution.description().name(), outcome.message)});
  return outcome.trace;
}

// Where kernels use the host's memory, a program need not transfer anything.
void add_transfers(const Execution& execution, const Measurement& measured, const Peaks& peaks,
                   Analysis& analysis) {
  double up = 0;
  double down = 0;
  for (const Buffer& buffer : execution.plan().buffers) {
    const double bytes = buffer.on_device ? static_cast<double>(buffer.bytes()) : 0;
    up += buffer.write_only ? 0 : bytes;
    down += contains(execution.plan().outputs, buffer.name) ? bytes : 0;
  }
  analysis.kernel_seconds = measured.step_seconds * static_cast<double>(execution.plan().steps);
  analysis.transfer_bytes = up + down;
  const auto upload = ceiling(peaks.bytes_per_second, "upload");
  const auto download = ceiling(peaks.bytes_per_second, "download");
  if (execution.plan().placement.end_to_end) {
    analysis.kernel_seconds = measured.seconds.busy;
    analysis.transfer_seconds =
        measured.seconds.upload + measured.seconds.download + measured.seconds.conversion;
    analysis.transfer_basis = Basis::measured;
  } else if (!execution.device().uses_host_memory && upload && download) {
    analysis.transfer_seconds = up / *upload + down / *download;
  }
}

// Returns the ceilings for each execution, and measures those that are not stored.
std::vector<std::optional<Peaks>> find_peaks(Session& session,
                                             const std::vector<Execution>& executions) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::optional<Peaks>> known;
  std::vector<std::optional<Peaks>> all(executions.size());
  for (std::size_t i = 0; i < executions.size(); ++i) {
    if (!executions[i].alive()) continue;
    const Configuration& configuration = executions[i].configuration();
    const Device& device = configuration.device;
    auto& peaks = known[{device.index, configuration.threads}];
    if (!peaks) peaks = stored_peaks(device, configuration.threads);
    if (!peaks)
      peaks = measure_peaks(session, device,
                            {configuration.threads, configuration.timeout_seconds, true});
    all[i] = peaks;
  }
  return all;
}

// Returns the part of the analysis that needs the device.
std::optional<Analysis> inspect_on_device(Session& session, const Execution& execution,
                                          const std::optional<Peaks>& peaks,
                                          const AnalyzeOptions& options) {
  const auto measured = measurement_of(execution);
  if (!measured || !peaks || execution.is_limit) return std::nullopt;
  session.stage = "analysing";
  Analysis analysis;
  add_code(session, execution, analysis);
  choose_machine(execution, options.caches, analysis);
  analysis.machine.seconds = options.simulation_seconds;
  analysis.counters = read_counters(session, execution, *measured, analysis);
  add_transfers(execution, *measured, *peaks, analysis);
  return analysis;
}

}  // namespace

Report run_analysis(Session& session, const Experiment& experiment, const AnalyzeOptions& options) {
  auto executions =
      ready_executions(session, expand(session, experiment), options.comparison.limit);
  // A mistake in the cache sizes should show at once.
  for (const Execution& execution : executions) {
    if (Analysis trial; execution.alive() && !execution.is_limit)
      choose_machine(execution, options.caches, trial);
  }
  const auto ceilings = find_peaks(session, executions);
  std::vector<std::optional<Analysis>> analyses(executions.size());
  measure_all(session, experiment, options.comparison.sampling, executions, {},
              [&](const Execution& execution) {
                const auto i = static_cast<std::size_t>(&execution - executions.data());
                analyses[i] = inspect_on_device(session, execution, ceilings[i], options);
              });
  session.stage = "analysing";
  for (std::size_t i = 0; i < executions.size(); ++i) {
    if (auto& analysis = analyses[i])
      analysis->trace = simulate(session, executions[i], analysis->machine);
  }
  session.release_workers();

  Report report = session.report();
  report.kind = Report::Kind::analysis;
  add_results(executions, report);
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    Result& result = report.results[i];
    result.analysis = analyses[i];
    const auto peaks = ceilings[i] ? ceilings[i] : known_peaks(executions[i]);
    if (!peaks) continue;
    add_declared_roofline(executions[i], *peaks, result, report);
    explain(executions[i], *peaks, result, report.notices);
  }
  warn_of_impossible_rates(report);
  add_bandwidth(report);
  session.note(report.notices);
  return report;
}

Report run_simulated_analysis(Session& session, Experiment experiment,
                              const AnalyzeOptions& options, const Peaks& card) {
  experiment.common.verify = VerifyMode::off;
  experiment.use_tuned = false;
  auto executions = ready_executions(session, expand(session, experiment, card.device), false);
  session.stage = "analysing";
  std::vector<Result> results;
  for (Execution& execution : executions) {
    const Launch* launch = main_launch(execution.plan());
    if (!execution.alive() || launch == nullptr) {
      results.push_back(result_of(execution));
      continue;
    }
    execution.pass(Status::unverified, "", card.threads);
    Analysis analysis;
    analysis.code.emplace().entry = launch->entry;
    analysis.code->local_memory_bytes =
        find_named(execution.build.signatures.front(), launch->entry)->local_memory_bytes;
    choose_machine(execution, options.caches, analysis);
    analysis.machine.seconds = options.simulation_seconds;
    const auto outcome = simulation_of(session, execution, analysis.machine);
    if (!outcome.trace)
      execution.fail(outcome.status == Status::crashed ? Status::crashed : Status::unsupported,
                     "it cannot be simulated: " + outcome.message);
    analysis.trace = outcome.trace;
    Result& result = results.emplace_back(result_of(execution));
    if (analysis.trace) result.analysis = analysis;
    explain_without_times(execution, card, result);
  }
  session.release_workers();
  Report report = session.report();
  report.kind = Report::Kind::analysis;
  report.results = std::move(results);
  return report;
}

Outcome AbsentDevice::run(const Job& job, const ProgressListener& listener) {
  const auto* build = std::get_if<BuildJob>(&job.task);
  if (build == nullptr) return workers_.run(job, listener);
  const double start = now_seconds();
  const Program program = in_portable_dialect(build->program.value());
  if (program.source.empty())
    fail(Exit::usage,
         "--simulate-device needs the source, and {} is precompiled; give the .cl file",
         program.path);
  Outcome outcome;
  try {
    Signature& entries = outcome.result.emplace<BuildResult>().entries;
    entries = compile_portable(program, Route::spir, build->timeout_seconds).signature;
    const LlvmModule module(compile_to_llvm(program, build->timeout_seconds));
    for (Entry& entry : entries) entry.local_memory_bytes = local_bytes_of(module, entry.name);
  } catch (const Error& error) {
    if (error.code() != Exit::build) throw;
    outcome.status = Status::build_failed;
    outcome.message = error.what();
  }
  outcome.phases = {{"build", now_seconds() - start}};
  return outcome;
}

}  // namespace cldyno
