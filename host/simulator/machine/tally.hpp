// What both cache models count: each thread's accesses with their strides, and a launch's traffic.
#pragma once

#include <map>
#include <vector>

#include "model/trace.hpp"
#include "support/process.hpp"

namespace cldyno {

struct BufferRange {
  std::string name;
  std::uint64_t begin = 0, bytes = 0;
};

// A TracedLaunch holds what a cache model needs to know about one launch.
struct TracedLaunch {
  std::span<const Site> sites;  // indexed by Event::site()
  std::vector<BufferRange> buffers;
  double start_seconds = 0, end_seconds = 0;  // when the simulation starts and must end
  // If this is set, dirty lines are written back at the end. They stand in for those that the
  // previous step would have left.
  bool drains = false;
};

// A StrideFinder finds how a site's address moves from one work-item to the next, and from one loop
// iteration to the next. Only short bursts of work-items are sampled.
class StrideFinder {
 public:
  explicit StrideFinder(std::size_t sites) : sites_(sites) {}

  void start_item(bool is_first);
  void add(Event event) {
    if (watching_) watch(event);
  }
  void merge(const StrideFinder& other);
  // Sets the strides and the run length of `access` from what was seen at the site.
  void describe(std::size_t site, LineAccess& access) const;

 private:
  using Steps = std::map<std::int64_t, std::int64_t>;  // how often each distance was seen
  struct History {
    std::vector<std::uint64_t> own,
        neighbours;          // the first addresses of this work-item and the last
    std::int64_t item = -2;  // the work-item that `own` belongs to
    std::int64_t runs = 0, executions = 0;
    Steps across, along;
  };

  void watch(Event event);

  std::vector<History> sites_;
  std::int64_t started_ = 0, item_ = 0;  // neighbouring work-items have consecutive `item_`
  bool watching_ = true;
};

// A Tally counts one thread's accesses, by site and by buffer.
class Tally {
 public:
  struct Count {
    std::uint64_t begin = 0, range = 0;  // of the memory that it last touched
    std::size_t buffer = 0;
    Site const* site = nullptr;
    std::int64_t executions = 0, assigned = 0;  // `assigned` of them are already counted in `use_`
    std::int64_t simulated = 0, moved_bytes = 0, bank_passes = 0, bank_conflicts = 0;
  };

  explicit Tally(const TracedLaunch& subject);

  // Counts an event, and returns its site's Count. It returns null for a work-item marker, and for
  // an access outside every buffer and local memory.
  Count* add(Event event) {
    if (event.site() < Event::first_site) {
      strides_.start_item(event.site() == Event::first_item);
      return nullptr;
    }
    Count& count = counts_[event.site()];
    if (event.address() - count.begin >= count.range && !locate(event)) return nullptr;
    ++count.executions;
    strides_.add(event);
    return &count;
  }
  Count& operator[](std::size_t site) { return counts_[site]; }

  void merge(Tally& other);
  // Returns the bytes accessed by all executions, or only by those that were simulated.
  [[nodiscard]] double bytes(bool simulated, bool with_local) const;
  // Returns the bytes read and written in each buffer.
  [[nodiscard]] std::vector<Flow> use();
  // Returns one LineAccess for each site that ran, with its count multiplied by `scale`.
  [[nodiscard]] std::vector<LineAccess> accesses(double scale) const;

 private:
  bool locate(Event event);
  void assign(Count& count);

  const TracedLaunch* subject_;
  std::vector<Count> counts_;
  std::vector<Flow> use_;
  StrideFinder strides_;
};

// A TrafficMeter counts simulated traffic, and extrapolates it if the launch runs out of time.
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

// A LaunchTraffic holds a cache model's results for one launch, extrapolated to the whole launch.
struct LaunchTraffic {
  std::vector<Flow> flows, use;
  std::vector<LineAccess> accesses;
  double scale = 1;  // from the work-groups that ran to all
  double simulated_fraction = 1, busy_units = 0;
};

LaunchTraffic pass_of(Tally& all, double scale, bool with_local);

}  // namespace cldyno
