#include "simulator/machine/cache_level.hpp"

#include <algorithm>
#include <bit>

namespace cldyno {

CacheLevel::CacheLevel(std::int64_t lines, std::int64_t ways, bool hashed)
    : ways_(static_cast<std::size_t>(
          std::clamp<std::int64_t>(ways > 0 ? ways : 16, 1, std::max<std::int64_t>(lines, 1)))),
      sets_(std::max<std::size_t>(1, static_cast<std::size_t>(lines) / ways_)),
      hashed_(hashed),
      plain_(!hashed && std::has_single_bit(sets_)),
      tags_(sets_ * ways_) {}

void CacheLevel::serve(LineRequests& requests) {
  below_.clear();
  for (const std::uint64_t request : requests) {
    const bool writes = (request & 1) != 0;
    touch(request >> 1, writes, !writes, below_);
  }
  requests.swap(below_);
}

void CacheLevel::drain(LineRequests& below) {
  for (std::uint64_t& tag : tags_) {
    if ((tag & 1) != 0) below.push_back(tag--);
  }
}

constexpr std::uint64_t sectored_ways = 16;

SectoredCache::SectoredCache(std::int64_t sectors, std::int64_t sectors_per_line)
    : sectors_per_line_(static_cast<std::uint64_t>(sectors_per_line)),
      sets_(std::max<std::uint64_t>(
          1, static_cast<std::uint64_t>(sectors / sectors_per_line) / sectored_ways)),
      lines_(sets_ * sectored_ways) {}

bool SectoredCache::touch(std::uint64_t sector, bool writes, LineRequests& below) {
  const std::uint64_t number = sector / sectors_per_line_;
  Line* set = &lines_[hashed_set(number, sets_) * sectored_ways];
  Line* line = std::ranges::find(set, set + sectored_ways - 1, number, &Line::number);
  if (line->number != number) {
    write_back(*line, below);
    *line = {number};
  }
  std::rotate(set, line, line + 1);
  const std::uint32_t bit = 1U << sector % sectors_per_line_;
  if (writes) set->dirty |= bit;
  return (std::exchange(set->present, set->present | bit) & bit) != 0;
}

void SectoredCache::write_back(Line& line, LineRequests& below) const {
  for (; line.dirty != 0; line.dirty &= line.dirty - 1)
    below.push_back(
        (line.number * sectors_per_line_ + static_cast<std::uint64_t>(std::countr_zero(line.dirty)))
            << 1 |
        1);
}

void SectoredCache::drain(LineRequests& below) {
  for (Line& line : lines_) write_back(line, below);
}

void add_requests(const LineRequests& requests, double line_bytes, Flow& flow) {
  std::uint64_t writes = 0;
  for (const std::uint64_t request : requests) writes += request & 1;
  flow.written += static_cast<double>(writes) * line_bytes;
  flow.read += static_cast<double>(requests.size() - writes) * line_bytes;
}

}  // namespace cldyno
