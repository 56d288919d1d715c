// A model of a CPU's caches: each core has its own, except for the last level, which is shared. A
// store fetches its line first.
#pragma once

#include <deque>
#include <functional>
#include <mutex>

#include "simulator/machine/cache_level.hpp"
#include "simulator/machine/tally.hpp"

namespace cldyno {

class CpuModel {
 public:
  // A Body runs the launch with one thread per recorder, and returns the fraction of it that ran.
  using Body = std::function<double(const std::vector<Recorder*>& cores)>;

  explicit CpuModel(const SimulatedMachine& machine);
  // Simulates one launch. The caches keep their contents for the next call.
  LaunchTraffic run(const TracedLaunch& subject, const Body& body);

 private:
  class Core;
  struct Shared {
    explicit Shared(CacheLevel level) : cache(std::move(level)) {}
    CacheLevel cache;
    std::mutex mutex;
  };

  std::size_t levels_;
  std::vector<std::vector<CacheLevel>> own_;  // for each core
  std::deque<Shared> shared_;
};

}  // namespace cldyno
