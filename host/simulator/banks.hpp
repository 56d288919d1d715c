// How a GPU's local memory serves the request of a warp.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/access.hpp"

namespace cldyno {

constexpr std::int64_t bank_bytes = 4;

struct LaneAddress {
  std::int64_t lane = 0;
  std::uint64_t address = 0;
};

struct BankPasses {
  std::int64_t all = 0, conflicts = 0;
};

// In one pass each bank delivers one word, to any number of lanes. The lanes must be in order.
BankPasses bank_passes(std::span<const LaneAddress> lanes, const Site& site, std::int64_t banks);

}  // namespace cldyno
