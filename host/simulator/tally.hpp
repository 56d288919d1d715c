// Counting one thread's accesses, by site and by buffer.
#pragma once

#include "simulator/strides.hpp"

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

// A LaunchTraffic holds a cache model's results for one launch, extrapolated to the whole launch.
struct LaunchTraffic {
  std::vector<Flow> flows, use;
  std::vector<LineAccess> accesses;
  double scale = 1;  // from the work-groups that ran to all
  double simulated_fraction = 1, busy_units = 0;
};

LaunchTraffic pass_of(Tally& all, double scale, bool with_local);

}  // namespace cldyno
