// A CPU's caches: each core has its own, but for the last level, which they share. A store fetches
// its line first.
#pragma once

#include <deque>
#include <functional>
#include <mutex>

#include "simulator/cache_level.hpp"
#include "simulator/tally.hpp"

namespace cldyno {

class CpuModel {
 public:
  // Runs the launch, with a thread for each recorder. Returns the share of it that ran.
  using Body = std::function<double(const std::vector<Recorder*>& cores)>;

  explicit CpuModel(const SimulatedMachine& setup);
  // The caches keep their lines for the next.
  Pass run(const Subject& subject, const Body& body);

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
