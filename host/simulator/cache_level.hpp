// One set-associative cache that replaces the line used longest ago, and writes back.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "model/trace.hpp"

namespace cldyno {

constexpr std::int64_t cpu_line_bytes = 64;

// A line's number, doubled, plus 1 for a write of the whole line.
using LineRequests = std::vector<std::uint64_t>;

class CacheLevel {
 public:
  // Large caches spread lines over their sets by a hash, which `hashed` stands for.
  CacheLevel(std::int64_t lines, std::int64_t ways, bool hashed);

  // Adds what it needs of the next level to `below`, and returns whether it had the line.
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

  // Replaces the requests by those that it makes of the next level.
  void serve(LineRequests& requests);
  // Writes every changed line back.
  void drain(LineRequests& below);

 private:
  [[nodiscard]] std::size_t set_of(std::uint64_t line) const {
    if (plain_) return line & (sets_ - 1);
    // Each stretch of `sets_` lines still covers every set once.
    return (line + (hashed_ ? line / sets_ * 0x9E3779B97F4A7C15 >> 32 : 0)) % sets_;
  }

  std::size_t ways_, sets_;
  bool hashed_, plain_;
  std::vector<std::uint64_t> tags_;  // as requests, the newest of each set first
  LineRequests below_;
};

void add_requests(const LineRequests& requests, double line_bytes, Flow& flow);

}  // namespace cldyno
