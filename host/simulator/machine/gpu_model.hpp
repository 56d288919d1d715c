// A GPU's caches, in sectors: an L1 for each core, which writes through, and those that all share.
// Work-groups run in waves that fill the device, and those of a wave advance together.
#pragma once

#include <functional>

#include "simulator/machine/warps.hpp"

namespace cldyno {

// All cores share an L2, which may be partitioned, and any further level.
class SharedCaches {
 public:
  explicit SharedCaches(const SimulatedMachine& machine);

  // Large caches are simulated for a sample of the addresses. This returns those of a core's
  // requests, in the form that serve() takes.
  [[nodiscard]] LineRequests sample(const LineRequests& requests, std::size_t core) const;
  // These add the traffic of each level after L2 to `flows`, which has all levels from L1 to DRAM.
  void serve(const LineRequests& sampled, std::vector<Flow>& flows);
  void drain(std::vector<Flow>& flows);

 private:
  void read(std::uint64_t sector, std::size_t partition, LineRequests& below);
  void pass_down(LineRequests& below, bool drains, std::vector<Flow>& flows);
  [[nodiscard]] std::size_t home_of(std::uint64_t sector) const;

  std::uint64_t thinning_;  // one address in so many is simulated, in caches smaller by that factor
  std::uint64_t fetch_sectors_;
  double sector_bytes_;
  std::vector<SectoredCache> partitions_;
  std::vector<CacheLevel> further_;
};

class GpuModel {
 public:
  // A RunGroup runs one work-group on one host thread. Threads are numbered from 0.
  using RunGroup = std::function<void(std::size_t thread, std::int64_t group, Recorder&)>;

  GpuModel(const SimulatedMachine& machine, std::size_t threads);
  // Simulates one launch. The L2 keeps its contents for the next call.
  LaunchTraffic run(const TracedLaunch& subject, std::int64_t groups, const RunGroup& run_group);
  // Passes through L2 a copy into `target` from elsewhere on the device.
  void copy_into(std::span<const std::byte> target);

 private:
  struct Unit {
    CacheLevel l1;
    Flow asked{}, passed_on{};
    std::int64_t groups = 0;
  };

  // Passes the work-groups' requests through a core's L1, and returns its requests to L2.
  LineRequests serve(Unit& unit, const std::vector<LineRequests>& groups) const;

  SimulatedMachine machine_;
  std::size_t threads_;
  SharedCaches shared_;
};

}  // namespace cldyno
