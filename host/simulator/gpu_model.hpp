// A GPU's caches, in sectors: an L1 for each core, which writes through, and those that all share.
// Work-groups run in waves that fill the device, and those of a wave advance together.
#pragma once

#include <functional>

#include "simulator/shared_caches.hpp"
#include "simulator/warps.hpp"

namespace cldyno {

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
