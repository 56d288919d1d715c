// What a GPU reports about itself: its power and clock, and its hardware counters.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace cldyno {

enum class Throttle { none, power_cap, temperature, hardware_slowdown };
constexpr auto enum_names(Throttle) {
  return std::array{"", "power cap", "temperature", "hardware slowdown"};
}

// A ClockReading is taken right after a timed sample.
struct ClockReading {
  double hz = 0;
  Throttle throttle_reason = Throttle::none;
};

// A Draw is the power that a device takes while it runs steps back to back.
struct Draw {
  double watts = 0, joules_per_step = 0;
};

struct Power {
  std::optional<double> watts, joules_per_step;
  double clock_hz = 0;  // the median over the timed samples
  bool throttled = false;
  Throttle throttle_reason = Throttle::none;
};

// The counts are per step. One that the chip cannot sample is absent.
struct Counters {
  std::optional<double> dram_read_bytes, dram_written_bytes;
  std::optional<double> l2_bytes;  // between the L1 caches and L2
  std::optional<double> warp_instructions, bank_conflicts;
  std::optional<double> occupancy;  // the mean over the cycles in which a compute unit has work
  // By reason, this is the fraction of the resident warps that are stalled in an average cycle.
  std::map<std::string, double> stalls;
  std::int64_t passes = 0;
};

}  // namespace cldyno
