// Counting simulated traffic, and extrapolating it for a launch that cannot be simulated in time.
#pragma once

#include "simulator/tally.hpp"
#include "support/process.hpp"

namespace cldyno {

class TrafficMeter {
 public:
  TrafficMeter(const TracedLaunch& subject, std::size_t levels)
      : flows(levels), subject_(&subject), early_(levels) {}

  // Returns whether there is time left. `simulated_bytes` returns how many bytes the kernel has
  // accessed so far.
  template <class Bytes>
  bool tick(const Bytes& simulated_bytes) {
    const double now = now_seconds();
    if (early_bytes_ == 0 && 2 * now > subject_->start_seconds + subject_->end_seconds) {
      early_ = flows;
      early_bytes_ = simulated_bytes();
    }
    return now < subject_->end_seconds;
  }

  // Adds the traffic to `sums`, scaled to the whole launch. If only a part of the launch was
  // simulated, the first half of that part only warms the caches and is left out.
  void add_estimate(double simulated_bytes, double all_bytes, std::vector<Flow>& sums) const {
    if (simulated_bytes == 0) return;
    const bool late = simulated_bytes < all_bytes && early_bytes_ < 0.9 * simulated_bytes;
    const double scale = all_bytes / (simulated_bytes - (late ? early_bytes_ : 0));
    for (std::size_t i = 0; i < flows.size(); ++i) {
      sums[i].add(flows[i], scale);
      if (late) sums[i].add(early_[i], -scale);
    }
  }

  std::vector<Flow> flows;

 private:
  const TracedLaunch* subject_;
  std::vector<Flow> early_;
  double early_bytes_ = 0;
};

}  // namespace cldyno
