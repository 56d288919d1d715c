#include "features/peaks/peak_meter.hpp"

#include "engine/build/building.hpp"
#include "engine/results/rooflines.hpp"
#include "engine/results/statistics.hpp"
#include "engine/stores/peaks_store.hpp"
#include "support/text.hpp"
#include "workload/catalog.hpp"

namespace cldyno {
namespace {

constexpr double probe_sample_seconds = 0.012;
constexpr double probe_turn_seconds = 0.1, brief_turn_seconds = 0.035;
// The turns are some time apart, since a machine's slow spells outlast a turn.
constexpr int probe_turns = 2;
constexpr std::int64_t fewest_rounds = 16;
// The machine is busy if other programs take this fraction of its cores' time.
constexpr double busy_load = 0.2;
// A GPU does not show its other users, so a typical ceiling this far below the stored one also
// counts as busy.
constexpr double suspect_ratio = 0.85;

class PeakMeter {
 public:
  PeakMeter(Session& session, const Device& device, const PeaksOptions& options)
      : session_(session),
        options_(options),
        peaks_{device, device.units_for(options.threads), utc_now(), {}, {}, {}},
        workload_(std::make_shared<Workload>(find_workload(shipped_file("peaks/probes.toml")))) {}

  Peaks measure() {
    std::vector<Probe> probes = probes_for(peaks_.device, peaks_.threads);
    if (options_.brief && peaks_.device.uses_host_memory)
      std::erase_if(probes, [](const Probe& probe) { return probe.kind == Probe::Kind::transfer; });
    const double turn_seconds = options_.brief ? brief_turn_seconds : probe_turn_seconds;
    // The load is taken in pauses, where it cannot be the probes' own.
    std::vector<double> loads;
    const auto pause = [&] {
      if (peaks_.device.on_host_cores())
        loads.push_back(session_.timed("ceilings", [] { return load_of_cores(0.08); }));
    };
    pause();
    for (int turn = 0; turn < probe_turns; ++turn) {
      for (Probe& probe : probes) {
        session_.stage =
            trimmed(fmt::format("ceilings {}/{} {}", turn + 1, probe_turns, probe.ceiling));
        if (turn == 0) size_rounds(probe);
        const double seconds = turn_seconds * (probe.kind == Probe::Kind::transfer ? 5 : 1);
        for (const Timing& timing : sample(probe, seconds)) record(probe, timing);
      }
      pause();
    }
    if (peaks_.bytes_per_second.empty() && failure_)
      throw failure_->prefixed("no ceiling could be measured: ");
    peaks_.busy = !loads.empty() && median(loads) > busy_load;
    return peaks_;
  }

 private:
  void size_rounds(Probe& probe) {
    std::int64_t& rounds = probe.variables["rounds"] = probe.repeats ? fewest_rounds : 1;
    while (probe.repeats && rounds < 1 << 24) {
      const auto samples = sample(probe, 0);
      if (samples.empty() || samples.front().kernel > probe_sample_seconds / 2) return;
      rounds = std::lround(static_cast<double>(rounds) *
                           std::min(64.0, probe_sample_seconds / samples.front().kernel));
    }
  }

  [[nodiscard]] Configuration configuration_of(const Probe& probe) const {
    const bool opencl = peaks_.device.is_opencl();
    Configuration configuration;
    configuration.workload = workload_;
    configuration.kernel = find_kernels(*workload_, opencl ? "probes" : probe.entry).front();
    configuration.device = peaks_.device;
    configuration.threads = options_.threads;
    configuration.verify = VerifyMode::off;
    configuration.timeout_seconds = options_.timeout_seconds;
    if (opencl) configuration.flags.sequence = {{probe.entry}};
    if (probe.kind == Probe::Kind::transfer) configuration.buffers = BufferMode::copied;
    for (const auto& [name, value] : probe.variables)
      configuration.bindings[name] = {Number(value), name};
    return configuration;
  }

  std::vector<Timing> sample(const Probe& probe, double seconds) {
    Execution execution = session_.timed(
        "planning", [&] { return begin_execution(session_, configuration_of(probe)); });
    make_ready(session_, execution);
    if (execution.status() == Status::build_failed) execution.throw_if_failed();
    SampleJob job{{}, execution.plan().steps, false, seconds};
    // Empty launches are timed as a short kernel's are.
    if (probe.kind == Probe::Kind::launch) job.step_seconds = 1e-6;
    const SampleResult outcome =
        execution.alive() ? session_.sample(execution, job, "ceilings") : SampleResult();
    if (!execution.alive()) {
      failure_ = Error(execution.exit(), execution.message());
      session_.note({fmt::format("a probe failed on {}, so a ceiling is missing: {}",
                                 peaks_.device.name, execution.message())});
    }
    return outcome.samples;
  }

  void record(const Probe& probe, const Timing& timing) {
    const auto steps =
        static_cast<double>(probe.variables.contains("steps") ? probe.variables.at("steps") : 1);
    const auto raise = [](double& best, double work, double seconds) {
      best = std::max(best, work / std::max(seconds, 1e-9));
    };
    const auto lower = [&](const std::string& name, double seconds) {
      if (seconds <= 0) return;
      double& best = peaks_.launch_seconds.emplace(name, seconds).first->second;
      best = std::min(best, seconds);
    };
    if (probe.kind == Probe::Kind::launch) {
      lower("latency", timing.queue_wait);
      lower("interval", timing.kernel / steps);
    } else if (probe.kind == Probe::Kind::transfer) {
      if (timing.host_clock) return;  // only events tell the transfers from the launch
      raise(peaks_.bytes_per_second["upload"], 2 * probe.work, timing.upload);
      raise(peaks_.bytes_per_second["download"], probe.work, timing.download);
    } else {
      auto& table =
          probe.kind == Probe::Kind::memory ? peaks_.bytes_per_second : peaks_.flops_per_second;
      raise(table[probe.ceiling],
            probe.work * steps * static_cast<double>(probe.variables.at("rounds")), timing.kernel);
    }
  }

  Session& session_;
  PeaksOptions options_;
  Peaks peaks_;
  std::shared_ptr<const Workload> workload_;
  std::optional<Error> failure_;
};

double median_ratio(const Peaks& fresh, const Peaks& stored) {
  std::vector<double> ratios;
  for (const auto member : {&Peaks::flops_per_second, &Peaks::bytes_per_second}) {
    for (const auto& [name, value] : fresh.*member) {
      if (const auto before = ceiling(stored.*member, name)) ratios.push_back(value / *before);
    }
  }
  return ratios.empty() ? 1 : median(ratios);
}

void keep_better(const Peaks& stored, Peaks& fresh) {
  for (const auto& [table, member] : ceiling_tables) {
    for (const auto& [name, before] : stored.*member) {
      double& value = (fresh.*member).emplace(name, before).first->second;
      value = member == &Peaks::launch_seconds ? std::min(value, before) : std::max(value, before);
    }
  }
  fresh.busy = stored.busy;
  fresh.measured = stored.measured;
}

std::vector<Device> devices_to_probe(Session& session, std::vector<DeviceChoice> choices) {
  if (only_openmp(choices)) return {session.runner.host()};
  if (choices.empty()) choices = {DeviceChoice(), DeviceChoice::of_type(DeviceType::openmp)};
  const Inventory inventory = session.runner.devices();
  session.note(inventory.notices);
  return choose_devices(inventory, choices);
}

}  // namespace

Peaks measure_peaks(Session& session, const Device& device, const PeaksOptions& options) {
  Peaks peaks = PeakMeter(session, device, options).measure();
  session.release_workers();
  const auto stored = stored_peaks(device, options.threads);
  if (stored && (peaks.busy || median_ratio(peaks, *stored) < suspect_ratio)) {
    session.note(
        {fmt::format("{} seems busy, at {:.0f}% of its stored ceilings, so the better of each is "
                     "kept; if it has become slower for good, delete {}",
                     device.name, 100 * median_ratio(peaks, *stored),
                     peaks_path(device, peaks.threads).string())});
    keep_better(*stored, peaks);
  }
  if (peaks.busy) session.note({busy_ceilings_notice(peaks)});
  try {
    store_peaks(peaks);
  } catch (const Error& error) {
    session.note({fmt::format(
        "the ceilings are not kept ({}); set XDG_CACHE_HOME to a folder with room", error.what())});
  }
  return peaks;
}

Report run_peaks(Session& session, const std::vector<DeviceChoice>& choices,
                 const PeaksOptions& options) {
  const auto devices =
      session.timed("start-up", [&] { return devices_to_probe(session, choices); });
  const auto all = transformed(
      devices, [&](const Device& device) { return measure_peaks(session, device, options); });
  Report report = session.report();
  report.peaks = all;
  return report;
}

}  // namespace cldyno
