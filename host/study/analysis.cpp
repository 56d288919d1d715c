#include "study/analysis.hpp"

#include "base/text.hpp"
#include "study/comparison.hpp"
#include "study/figures.hpp"
#include "study/machine_code.hpp"
#include "study/peaks.hpp"
#include "study/peaks_store.hpp"
#include "study/simulated_machine.hpp"
#include "toolchain/assembly.hpp"

namespace cldyno {
namespace {

// Of the kernel under test's first launch in a step.
std::optional<CodeSummary> summarise_code(Study& study, const Row& row) {
  const auto& launches = row.draft.plan.launches;
  const auto launch = std::ranges::find_if(launches, [](const Launch& each) {
    return each.program == 0 && each.when == When::each_step;
  });
  if (!row.setup.device.is_opencl() || launch == launches.end()) return std::nullopt;
  try {
    const Binary binary = take_binary(study, row, {*launch}, true);
    CodeSummary summary;
    study.timed("machine code", [&] {
      summary = disassemble(binary, {*find_named(row.signatures.front(), launch->entry)}, {*launch},
                            row.setup.timeout_seconds)
                    .summaries.front();
    });
    return summary;
  } catch (const Error& error) {
    study.note({fmt::format("vector width and spills of {} are not known: {}",
                            row.draft.result.name(), error.what())});
    return std::nullopt;
  }
}

std::optional<Trace> simulate_row(Study& study, const Row& row, const TraceSetup& machine) {
  Job job{Job::Kind::trace, row.draft.plan};
  job.plan.placement = {};
  job.tracing = machine;
  Outcome outcome;
  for (std::size_t i = 0; i < job.plan.programs.size(); ++i)
    job.plan.programs[i].signature = row.signatures[i];
  if (row.setup.device.is_opencl() && job.plan.programs.front().source.empty()) {
    outcome.message = "it is precompiled; give the .cl file";
  } else {
    try {
      outcome = study.attempt(row, job, "simulation");
    } catch (const Error& error) {
      outcome.message = error.what();
    }
  }
  if (!outcome.trace)
    study.note({fmt::format("{} is not simulated, so only declared figures are shown: {}",
                            row.draft.result.name(), outcome.message)});
  return outcome.trace;
}

// Where kernels use the host's memory, a program need not transfer anything.
void add_transfers(const Row& row, const Measurement& measured, const Peaks& peaks,
                   Analysis& analysis) {
  double up = 0;
  double down = 0;
  for (const Buffer& buffer : row.draft.plan.buffers) {
    const double bytes = buffer.on_device ? static_cast<double>(buffer.bytes()) : 0;
    up += buffer.write_only ? 0 : bytes;
    down += contains(row.draft.plan.outputs, buffer.name) ? bytes : 0;
  }
  analysis.kernel_seconds = measured.step_seconds * static_cast<double>(row.draft.plan.steps);
  analysis.transfer_bytes = up + down;
  const auto upload = ceiling(peaks.bytes_per_second, "upload");
  const auto download = ceiling(peaks.bytes_per_second, "download");
  if (row.draft.plan.placement.round_trip) {
    analysis.kernel_seconds = measured.seconds.busy;
    analysis.transfer_seconds = measured.seconds.upload + measured.seconds.download;
    analysis.transfer_basis = Basis::measured;
  } else if (!row.setup.device.uses_host_memory && upload && download) {
    analysis.transfer_seconds = up / *upload + down / *download;
  }
}

void find_peaks(Study& study, std::vector<Row>& rows) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::optional<Peaks>> known;
  for (Row& row : rows) {
    if (!row.alive()) continue;
    const Setup& setup = row.setup;
    auto& peaks = known[{setup.device.index, setup.threads}];
    if (!peaks) peaks = stored_peaks(setup.device, setup.threads);
    if (!peaks) peaks = measure_peaks(study, setup.device, setup.threads);
    row.peaks = peaks;
  }
}

}  // namespace

Report run_analysis(const Request& request, Runner& runner, const Observer& observer) {
  const auto cache_sizes = parse_caches(request.simulated_caches);
  Study study(request, runner, observer);
  std::vector<Row> rows = prepare_rows(study);
  for (const Row& row : rows) {  // a mistake in the sizes should show at once
    if (Analysis trial; row.alive() && !row.is_limit) choose_machine(row, cache_sizes, trial);
  }
  find_peaks(study, rows);
  measure_rows(study, rows);
  for (Row& row : rows) {
    const auto measured = measure_row(row);
    if (!measured || !row.peaks || row.is_limit) continue;
    study.stage = "analysing";
    Analysis analysis;
    analysis.code = summarise_code(study, row);
    choose_machine(row, cache_sizes, analysis);
    analysis.machine.seconds = request.simulation_seconds;
    analysis.trace = simulate_row(study, row, analysis.machine);
    add_transfers(row, *measured, *row.peaks, analysis);
    row.draft.result.analysis = analysis;
  }
  study.timed("shut-down", [&] { runner.release(); });
  return final_report(study, rows);
}

}  // namespace cldyno
