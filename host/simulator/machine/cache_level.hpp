// Set-associative, write-back caches with LRU replacement: one of whole lines, and one of sectors.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "model/trace.hpp"

namespace cldyno {

// Each request is twice a cache line's number, plus 1 for a write of the whole line.
using LineRequests = std::vector<std::uint64_t>;

// Each stretch of `sets` lines still covers every set once.
inline std::uint64_t hashed_set(std::uint64_t line, std::uint64_t sets) {
  return (line + (line / sets * 0x9E3779B97F4A7C15 >> 32)) % sets;
}

class CacheLevel {
 public:
  // Large caches spread lines over their sets by a hash, which `hashed` imitates.
  CacheLevel(std::int64_t lines, std::int64_t ways, bool hashed);

  // Accesses one line, and returns whether it was a hit. Requests to the next level are added to
  // `below`.
  bool touch(std::uint64_t line, bool writes, bool fetches, LineRequests& below) {
    std::uint64_t* set = &tags_[set_of(line) * ways_];
    const auto dirty = static_cast<std::uint64_t>(writes);
    std::uint64_t carried = set[0];
    for (std::size_t way = 1; carried >> 1 != line; ++way) {
      if (way == ways_) {
        set[0] = line << 1 | dirty;
        if ((carried & 1) != 0) below.push_back(carried);
        if (fetches) below.push_back(line << 1);
        return false;
      }
      std::swap(carried, set[way]);
    }
    set[0] = carried | dirty;
    return true;
  }

  // Serves the requests, and replaces them by this cache's own requests to the next level.
  void serve(LineRequests& requests);
  // Writes every dirty line back, as requests in `below`.
  void drain(LineRequests& below);

 private:
  [[nodiscard]] std::size_t set_of(std::uint64_t line) const {
    if (plain_) return line & (sets_ - 1);
    return hashed_ ? hashed_set(line, sets_) : line % sets_;
  }

  std::size_t ways_, sets_;
  bool hashed_, plain_;
  std::vector<std::uint64_t> tags_;  // encoded like requests; most recent first in each set
  LineRequests below_;
};

// A SectoredCache fills its lines a sector at a time. A line takes its whole room even with one
// sector in it, so scattered accesses get less from the cache.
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

void add_requests(const LineRequests& requests, double line_bytes, Flow& flow);

}  // namespace cldyno
