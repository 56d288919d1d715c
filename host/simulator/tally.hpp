// Counting one thread's accesses, by site and by buffer.
#pragma once

#include "simulator/strides.hpp"

namespace cldyno {

struct BufferRange {
  std::string name;
  std::uint64_t begin = 0, bytes = 0;
};

// What a model needs to know of one launch.
struct Subject {
  std::span<const Site> sites;  // by the events' numbers
  std::vector<BufferRange> buffers;
  double start_seconds = 0, end_seconds = 0;  // the time that the simulation has
  bool drains = false;  // changed lines are written back at the end, in place of the last step's
};

class Tally {
 public:
  struct Count {
    std::uint64_t begin = 0, range = 0;  // of the memory that it last touched
    std::size_t buffer = 0;
    Site const* site = nullptr;
    std::int64_t executions = 0, assigned = 0;  // the second have been added to a buffer's use
    std::int64_t simulated = 0, moved_bytes = 0;
  };

  explicit Tally(const Subject& subject);

  // Null for a mark, and for an access to no buffer and no local memory.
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
  // Of all executions, or of those that were simulated.
  [[nodiscard]] double bytes(bool simulated, bool with_local) const;
  // For each buffer.
  [[nodiscard]] std::vector<Flow> use();
  // One for each site that ran.
  [[nodiscard]] std::vector<LineAccess> accesses(double scale) const;

 private:
  bool locate(Event event);
  void assign(Count& count);

  const Subject* subject_;
  std::vector<Count> counts_;
  std::vector<Flow> use_;
  StrideFinder strides_;
};

// What a model has found for one launch, extrapolated to the whole of it.
struct Pass {
  std::vector<Flow> flows, use;
  std::vector<LineAccess> accesses;
  double scale = 1;  // from the work-groups that ran to all
  double simulated_fraction = 1, busy_units = 0;
};

Pass pass_of(Tally& all, double scale, bool with_local);

}  // namespace cldyno
