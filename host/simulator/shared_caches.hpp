// The caches that all cores of a GPU share: an L2, which may be partitioned, and any further level.
#pragma once

#include "simulator/sectored_cache.hpp"

namespace cldyno {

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

}  // namespace cldyno
