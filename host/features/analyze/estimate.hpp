// The speedup that a fix is expected to bring. It is bounded twice: by what the fault can cost, and
// by what the kernel would still demand of the device without the fault.
#pragma once

#include <cmath>

#include "features/analyze/evidence.hpp"

namespace cldyno {

// A Demand holds the seconds per step for which each part of the device is needed, at its ceiling.
// It starts as that of the kernel as it is, and a rule then takes out what its fix would save.
class Demand {
 public:
  explicit Demand(const Evidence& evidence);

  // Divides a level's traffic by `ratio`, but leaves the compulsory traffic. Returns the seconds
  // saved.
  double cut_traffic(const std::string& level, double ratio);
  // Gives a CPU's instructions the full vector width, unless their addresses forbid that.
  void vectorise();

  [[nodiscard]] double least_seconds() const;

  std::map<std::string, double> levels;
  double issue = 0;
  // Idle compute units and low occupancy make all of the above take this many times as long.
  double starvation = 1;

 private:
  const Evidence& evidence_;
};

// A fault costs `seconds` per step at the device's ceilings. Where it exposes latency, which no
// ceiling shows, it can cost up to `slack` times as much.
struct Cost {
  double seconds = 0;
  double slack = 1;
  double most_gain = HUGE_VAL;  // if the fix itself sets a bound, as a vector's width does
};

// Returns the finding with its range of gains.
Finding estimated(Finding finding, const Evidence& evidence, const Cost& cost, const Demand& after);

// Does the same for a fix that lets each instruction do `gain` times as much.
Finding with_wider_instructions(const Finding& finding, const Evidence& evidence, double gain);

}  // namespace cldyno
