#include "features/peaks/peak_meter.hpp"

#include "engine/building.hpp"
#include "engine/device_choice.hpp"
#include "engine/options.hpp"
#include "engine/peaks_store.hpp"
#include "features/peaks/probes.hpp"
#include "support/text.hpp"
#include "workload/catalog.hpp"

namespace cldyno {
namespace {

constexpr double probe_sample_seconds = 0.012;
constexpr double probe_turn_seconds = 0.1;
// Some time apart, since a machine's slow spells outlast a turn.
constexpr int probe_turns = 2;
constexpr std::int64_t fewest_rounds = 16;

class PeakMeter {
 public:
  PeakMeter(Session& session, const Device& device, std::int64_t threads)
      : session_(session),
        threads_(threads),
        peaks_{device, device.units_for(threads), utc_now(), {}, {}, {}},
        workload_(std::make_shared<Workload>(find_workload(shipped_file("peaks/probes.toml")))) {}

  Peaks measure() {
    std::vector<Probe> probes = probes_for(peaks_.device, peaks_.threads);
    for (int turn = 0; turn < probe_turns; ++turn) {
      for (Probe& probe : probes) {
        session_.stage =
            trimmed(fmt::format("ceilings {}/{} {}", turn + 1, probe_turns, probe.ceiling));
        if (turn == 0) size_rounds(probe);
        const double seconds = probe_turn_seconds * (probe.kind == Probe::Kind::transfer ? 5 : 1);
        for (const Timing& timing : sample(probe, seconds)) record(probe, timing);
      }
    }
    if (peaks_.bytes_per_second.empty())
      throw Error(failure_.exit, "no ceiling could be measured: " + failure_.message);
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

  std::vector<Timing> sample(const Probe& probe, double seconds) {
    Row row;
    row.workload = workload_;
    Configuration& setup = row.setup;
    setup.device = peaks_.device;
    setup.threads = threads_;
    setup.verify = VerifyMode::off;
    setup.timeout_seconds = session_.request.timeout_seconds;
    setup.kernel =
        find_kernels(*workload_, setup.device.is_opencl() ? "probes" : probe.entry).front();
    if (setup.device.is_opencl()) setup.flags.sequence = {{probe.entry}};
    if (probe.kind == Probe::Kind::transfer) setup.buffers = "copied";
    for (const auto& [name, value] : probe.variables)
      setup.bindings[name] = {std::to_string(value), name};
    session_.timed("planning", [&] {
      session_.resolving(row, [&] { resolve_program(*workload_, setup, row.draft); });
    });
    build_row(session_, row);
    if (row.draft.result.status == Status::build_failed) throw_if_failed(row);
    const Outcome outcome =
        row.alive()
            ? session_.perform(row, {Job::Kind::sample, {}, row.draft.plan.steps, false, seconds},
                               "ceilings")
            : Outcome();
    if (!row.alive()) {
      failure_ = row.draft.result;
      session_.note({fmt::format("a probe failed on {}, so a ceiling is missing: {}",
                                 peaks_.device.name, failure_.message)});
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
  std::int64_t threads_;
  Peaks peaks_;
  std::shared_ptr<const Workload> workload_;
  Result failure_;
};

std::vector<Device> devices_to_probe(Session& session) {
  std::vector<std::string> choices = session.request.devices;
  if (choices == std::vector<std::string>{"openmp"}) return {session.runner.host()};
  if (choices.empty()) choices = {"best", "openmp"};
  const Inventory inventory = session.runner.devices();
  session.note(inventory.notices);
  return choose_devices(inventory, choices);
}

}  // namespace

Peaks measure_peaks(Session& session, const Device& device, std::int64_t threads) {
  Peaks peaks = PeakMeter(session, device, threads).measure();
  session.timed("shut-down", [&] { session.runner.release(); });
  try {
    store_peaks(peaks);
  } catch (const Error& error) {
    session.note({fmt::format(
        "the ceilings are not kept ({}); set XDG_CACHE_HOME to a folder with room", error.what())});
  }
  return peaks;
}

Report run_peaks(const Request& request, Runner& runner, const Observer& observer) {
  const std::int64_t threads =
      request.threads.empty() ? 0 : parse_count("threads", request.threads);
  Session session(request, runner, observer);
  std::vector<Device> devices;
  session.timed("start-up", [&] { devices = devices_to_probe(session); });
  std::vector<Peaks> all;
  all.reserve(devices.size());
  for (const Device& device : devices) all.push_back(measure_peaks(session, device, threads));
  Report report = session.report();
  report.peaks = all;
  return report;
}

}  // namespace cldyno
