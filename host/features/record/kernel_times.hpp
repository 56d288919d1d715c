// One kernel's launches, and the estimate of their total time from those that were timed. The
// transfers of one direction are summed up in the same way.
#pragma once

#include <random>
#include <span>

#include "model/application.hpp"
#include "recorder/log_format.hpp"

namespace cldyno {

// A Reservoir keeps a random sample of up to 4096 values.
class Reservoir {
 public:
  void add(double value);

  std::vector<double> values;

 private:
  std::uint64_t seen_ = 0;
  std::minstd_rand random_;
};

class KernelTimes {
 public:
  void count(const recorder::CommandRecord& launch);
  // A launch is `in_doubt` if its time may include a wait for the compiler.
  void take(const recorder::CompletionRecord& done, double seconds, bool in_doubt);

  // Returns the time that a launch in doubt counts for, once all launches have been taken.
  double believed(const recorder::CommandRecord& launch, double seconds);
  // Returns all of a hotspot but its names, its devices and its share.
  [[nodiscard]] Hotspot hotspot() const;

  // Shares the delays among untimed launches out among the kernels that were seen to have long
  // launches. It returns the seconds that those do not explain.
  static double share_delays(double seconds, std::span<KernelTimes* const> kernels);

  double own_delays = 0;  // among untimed launches that were all of this kernel

 private:
  // A Stratum is the launches with one geometry.
  struct Stratum {
    // Returns the total, and adds its variance and its counts to the hotspot's.
    double estimate(Hotspot& kernel, double& variance) const;
    [[nodiscard]] double mean() const { return timed != 0 ? weighted / weights : 0; }
    // A launch in doubt keeps its time, unless the others show that it is mostly a wait.
    [[nodiscard]] bool has_waited() const;

    GeometryUse use;  // its seconds are those of the timed launches that are not in doubt
    std::int64_t timed = 0, untimed = 0, doubted = 0;
    double doubted_seconds = 0;
    // These are sums over the timed launches, without their tails. A launch's weight is the number
    // of untimed ones that it stands for.
    double weights = 0, squared_weights = 0, weighted = 0, weighted_squares = 0;
    double tails = 0, longest_tail = 0;
    double delays = 0;
  };

  Stratum& stratum_of(const recorder::CommandRecord& launch);

  // Once there are many, the key of zeros stands for all further geometries.
  std::map<std::pair<std::array<std::uint64_t, 3>, std::array<std::uint32_t, 3>>, Stratum> strata_;
  Reservoir sample_;
};

// Returns the number of untimed commands that a timed one stands for, whatever a damaged log says.
inline double odds_of(const recorder::CompletionRecord& done) {
  return done.odds > 0 && done.odds < 1000 ? done.odds : 0;
}

// Returns the sizes of a launch, x first. The second is empty if the driver chose it.
std::pair<Shape, Shape> sizes_of(const recorder::CommandRecord& launch);

}  // namespace cldyno
