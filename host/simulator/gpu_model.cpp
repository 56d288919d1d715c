#include "simulator/gpu_model.hpp"

#include <atomic>
#include <deque>

#include "simulator/meter.hpp"
#include "support/parallel.hpp"

namespace cldyno {

GpuModel::GpuModel(const SimulatedMachine& machine, std::size_t threads)
    : machine_(machine), threads_(threads), shared_(machine) {}

LineRequests GpuModel::serve(Unit& unit, const std::vector<LineRequests>& groups) const {
  const auto sector_bytes = static_cast<double>(machine_.hardware.sector_bytes);
  LineRequests below;
  for (const LineRequests& group : groups) add_requests(group, sector_bytes, unit.asked);
  interleave(groups, 128, [&](std::uint64_t request) {
    if ((request & 1) != 0) return below.push_back(request);
    unit.l1.touch(request >> 1, false, true, below);
  });
  add_requests(below, sector_bytes, unit.passed_on);
  return below;
}

void GpuModel::copy_into(std::span<const std::byte> target) {
  constexpr std::uint64_t sectors_per_turn = 256;
  constexpr std::uint64_t source_offset = std::uint64_t{1} << 46;  // no buffer lies there
  const auto sector_bytes = static_cast<std::uint64_t>(machine_.hardware.sector_bytes);
  const std::uint64_t first = reinterpret_cast<std::uintptr_t>(target.data()) / sector_bytes;
  const std::uint64_t end = first + target.size() / sector_bytes;
  std::vector<Flow> uncounted(machine_.caches.size() + 1);
  for (std::uint64_t sector = first, core = 0; sector < end; ++core) {
    LineRequests requests;
    for (const std::uint64_t stop = std::min(end, sector + sectors_per_turn); sector < stop;
         ++sector)
      requests.insert(requests.end(), {(source_offset + sector) << 1, sector << 1 | 1});
    shared_.serve(shared_.sample(requests, core), uncounted);
  }
}

LaunchTraffic GpuModel::run(const TracedLaunch& subject, std::int64_t groups,
                            const RunGroup& run_group) {
  const Cache& first = machine_.caches.front();
  std::vector<Unit> units(
      static_cast<std::size_t>(machine_.units),
      {{first.bytes / first.instances / machine_.hardware.sector_bytes, 8, true}});
  std::deque<WarpRecorder> recorders;
  for (std::size_t i = 0; i < threads_; ++i) recorders.emplace_back(subject, machine_.hardware);
  const auto simulated_bytes = [&] {
    double bytes = 0;
    for (const WarpRecorder& recorder : recorders) bytes += recorder.tally.bytes(true, false);
    return bytes;
  };
  TrafficMeter meter(subject, machine_.caches.size() + 1);
  std::int64_t done = 0;
  do {
    const std::int64_t end = std::min(groups, done + machine_.units * machine_.groups_per_unit);
    std::vector<LineRequests> to_l2(units.size());
    std::atomic<std::size_t> next = 0;
    on_threads(threads_, [&](std::size_t thread) {
      for (std::size_t unit = next++; unit < units.size(); unit = next++) {
        std::vector<LineRequests> streams;
        for (std::int64_t group = done + static_cast<std::int64_t>(unit); group < end;
             group += machine_.units) {
          if (group != 0 && now_seconds() > subject.end_seconds) break;
          run_group(thread, group, recorders[thread]);
          streams.push_back(recorders[thread].end_group());
          ++units[unit].groups;
        }
        to_l2[unit] = shared_.sample(serve(units[unit], streams), unit);
      }
    });
    LineRequests mixed;
    interleave(to_l2, 16, [&](std::uint64_t request) { mixed.push_back(request); });
    shared_.serve(mixed, meter.flows);
    for (Unit& unit : units) {
      meter.flows[0].add(std::exchange(unit.asked, {}));
      meter.flows[1].add(std::exchange(unit.passed_on, {}));
      done += std::exchange(unit.groups, 0);
    }
  } while (meter.tick(simulated_bytes) && done < groups);

  Tally all(subject);
  for (WarpRecorder& recorder : recorders) all.merge(recorder.tally);
  LaunchTraffic pass = pass_of(all, static_cast<double>(groups) / static_cast<double>(done), false);
  if (subject.drains && done == groups) shared_.drain(meter.flows);
  pass.flows.resize(meter.flows.size());
  meter.add_estimate(all.bytes(true, false), pass.scale * all.bytes(false, false), pass.flows);
  return pass;
}

}  // namespace cldyno
