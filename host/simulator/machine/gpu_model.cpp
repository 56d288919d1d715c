#include "simulator/machine/gpu_model.hpp"

#include <atomic>
#include <deque>

#include "support/parallel.hpp"

namespace cldyno {
namespace {

constexpr std::uint64_t block_sectors = 16;
// A sampled request has its core's partition in the top byte.
constexpr int partition_shift = 56;

std::uint64_t scrambled(std::uint64_t number) { return number * 0x9E3779B97F4A7C15 >> 40; }

}  // namespace

SharedCaches::SharedCaches(const SimulatedMachine& machine)
    : thinning_(machine.caches.back().bytes >= 8 << 20 ? 16 : 1),
      fetch_sectors_(
          static_cast<std::uint64_t>(machine.hardware.fetch_bytes / machine.hardware.sector_bytes)),
      sector_bytes_(static_cast<double>(machine.hardware.sector_bytes)) {
  const auto sectors = [&](const Cache& cache) {
    return cache.bytes / machine.hardware.sector_bytes / static_cast<std::int64_t>(thinning_);
  };
  const std::int64_t parts = machine.hardware.l2_partitions;
  partitions_.assign(static_cast<std::size_t>(parts),
                     {sectors(machine.caches.at(1)) / parts,
                      machine.hardware.line_bytes / machine.hardware.sector_bytes});
  for (std::size_t i = 2; i < machine.caches.size(); ++i)
    further_.emplace_back(sectors(machine.caches[i]), 16, true);
}

// One block in every `thinning_` is kept, at a pseudo-random position, and its sectors are
// renumbered without gaps.
LineRequests SharedCaches::sample(const LineRequests& requests, std::size_t core) const {
  const std::uint64_t partition = core % partitions_.size() << partition_shift;
  LineRequests kept;
  for (const std::uint64_t request : requests) {
    const std::uint64_t block = (request >> 1) / block_sectors;
    const std::uint64_t stretch = block / thinning_;
    if (scrambled(stretch) % thinning_ == block % thinning_)
      kept.push_back(partition | (stretch * block_sectors * 2 + request % (block_sectors * 2)));
  }
  return kept;
}

std::size_t SharedCaches::home_of(std::uint64_t sector) const {
  return scrambled(scrambled(sector / block_sectors)) % partitions_.size();
}

// A miss in the core's own partition goes to the one that the address belongs to, and both keep it.
void SharedCaches::read(std::uint64_t sector, std::size_t partition, LineRequests& below) {
  const std::size_t home = home_of(sector);
  if (home != partition && partitions_[partition].touch(sector, false, below)) return;
  if (partitions_[home].touch(sector, false, below)) return;
  const std::uint64_t first = sector - sector % fetch_sectors_;
  for (std::uint64_t other = first; other < first + fetch_sectors_; ++other) {
    if (other == sector || !partitions_[home].touch(other, false, below))
      below.push_back(other << 1);
  }
}

void SharedCaches::serve(const LineRequests& sampled, std::vector<Flow>& flows) {
  LineRequests below;
  for (const std::uint64_t request : sampled) {
    const std::uint64_t sector = request % (std::uint64_t{1} << partition_shift) >> 1;
    if ((request & 1) != 0) {
      partitions_[home_of(sector)].touch(sector, true, below);
    } else {
      read(sector, request >> partition_shift, below);
    }
  }
  pass_down(below, false, flows);
}

void SharedCaches::drain(std::vector<Flow>& flows) {
  LineRequests below;
  for (SectoredCache& partition : partitions_) partition.drain(below);
  pass_down(below, true, flows);
}

void SharedCaches::pass_down(LineRequests& below, bool drains, std::vector<Flow>& flows) {
  const double bytes = sector_bytes_ * static_cast<double>(thinning_);
  for (std::size_t i = 0; i < further_.size(); ++i) {
    add_requests(below, bytes, flows.at(i + 2));
    further_[i].serve(below);
    if (drains) further_[i].drain(below);
  }
  add_requests(below, bytes, flows.back());
}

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
