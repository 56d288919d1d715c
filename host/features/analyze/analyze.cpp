#include "features/analyze/analyze.hpp"

#include "engine/comparison.hpp"
#include "engine/machine_code.hpp"
#include "engine/peaks_store.hpp"
#include "engine/results.hpp"
#include "features/analyze/simulated_machine.hpp"
#include "features/peaks/peak_meter.hpp"
#include "support/text.hpp"
#include "toolchain/assembly.hpp"

namespace cldyno {
namespace {

// Of the kernel under test's first launch in a step.
std::optional<CodeSummary> summarise_code(Session& session, const Row& row) {
  const auto& launches = row.draft.plan.launches;
  const auto launch = std::ranges::find_if(launches, [](const Launch& each) {
    return each.program == 0 && each.when == When::each_step;
  });
  if (!row.setup.device.is_opencl() || launch == launches.end()) return std::nullopt;
  try {
    const Binary binary = take_binary(session, row, {*launch}, true);
    CodeSummary summary;
    session.timed("machine code", [&] {
      summary = disassemble(binary, {*find_named(row.signatures.front(), launch->entry)}, {*launch},
                            row.setup.timeout_seconds)
                    .summaries.front();
    });
    return summary;
  } catch (const Error& error) {
    session.note({fmt::format("vector width and spills of {} are not known: {}",
                              row.draft.result.name(), error.what())});
    return std::nullopt;
  }
}

std::optional<Trace> simulate_row(Session& session, const Row& row,
                                  const SimulatedMachine& machine) {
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
      outcome = session.attempt(row, job, "simulation");
    } catch (const Error& error) {
      outcome.message = error.what();
    }
  }
  if (!outcome.trace)
    session.note({fmt::format("{} is not simulated, so only declared figures are shown: {}",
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
  if (row.draft.plan.placement.end_to_end) {
    analysis.kernel_seconds = measured.seconds.busy;
    analysis.transfer_seconds = measured.seconds.upload + measured.seconds.download;
    analysis.transfer_basis = Basis::measured;
  } else if (!row.setup.device.uses_host_memory && upload && download) {
    analysis.transfer_seconds = up / *upload + down / *download;
  }
}

void find_peaks(Session& session, std::vector<Row>& rows) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::optional<Peaks>> known;
  for (Row& row : rows) {
    if (!row.alive()) continue;
    const Configuration& setup = row.setup;
    auto& peaks = known[{setup.device.index, setup.threads}];
    if (!peaks) peaks = stored_peaks(setup.device, setup.threads);
    if (!peaks) peaks = measure_peaks(session, setup.device, setup.threads);
    row.peaks = peaks;
  }
}

}  // namespace

Report run_analysis(const Request& request, Runner& runner, const Observer& observer) {
  const auto cache_sizes = parse_caches(request.simulated_caches);
  Session session(request, runner, observer);
  std::vector<Row> rows = prepare_rows(session);
  for (const Row& row : rows) {  // a mistake in the sizes should show at once
    if (Analysis trial; row.alive() && !row.is_limit) choose_machine(row, cache_sizes, trial);
  }
  find_peaks(session, rows);
  measure_rows(session, rows);
  for (Row& row : rows) {
    const auto measured = measure_row(row);
    if (!measured || !row.peaks || row.is_limit) continue;
    session.stage = "analysing";
    Analysis analysis;
    analysis.code = summarise_code(session, row);
    choose_machine(row, cache_sizes, analysis);
    analysis.machine.seconds = request.simulation_seconds;
    analysis.trace = simulate_row(session, row, analysis.machine);
    add_transfers(row, *measured, *row.peaks, analysis);
    row.draft.result.analysis = analysis;
  }
  session.timed("shut-down", [&] { runner.release(); });
  return final_report(session, rows);
}

}  // namespace cldyno
