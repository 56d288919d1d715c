#include "simulator/cache_level.hpp"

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

void add_requests(const LineRequests& requests, double line_bytes, Flow& flow) {
  std::uint64_t writes = 0;
  for (const std::uint64_t request : requests) writes += request & 1;
  flow.written += static_cast<double>(writes) * line_bytes;
  flow.read += static_cast<double>(requests.size() - writes) * line_bytes;
}

}  // namespace cldyno
