// A write-back cache with LRU replacement, whose lines are filled a sector at a time. A line takes
// its whole room even with one sector in it, so scattered accesses get less from the cache.
#pragma once

#include "simulator/cache_level.hpp"

namespace cldyno {

class SectoredCache {
 public:
  SectoredCache(std::int64_t sectors, std::int64_t sectors_per_line);

  // Makes the sector present, and returns whether it was. The sectors that this writes back are
  // added to `below`.
  bool touch(std::uint64_t sector, bool writes, LineRequests& below);
  void drain(LineRequests& below);

 private:
  struct Line {
    std::uint64_t number = UINT64_MAX;
    std::uint32_t present = 0, dirty = 0;  // a bit for each sector
  };
  void write_back(Line& line, LineRequests& below) const;

  std::uint64_t sectors_per_line_, sets_;
  std::vector<Line> lines_;  // the most recent first in each set
};

}  // namespace cldyno
