// How a site's address moves from one work-item to the next, and from one trip of a loop to the
// next. It watches short bursts of items.
#pragma once

#include <map>
#include <vector>

#include "model/trace.hpp"

namespace cldyno {

class StrideFinder {
 public:
  explicit StrideFinder(std::size_t sites) : sites_(sites) {}

  void start_item(bool is_first);
  void add(Event event) {
    if (watching_) watch(event);
  }
  void merge(const StrideFinder& other);
  // Sets the strides and the run length.
  void describe(std::size_t site, LineAccess& access) const;

 private:
  using Steps = std::map<std::int64_t, std::int64_t>;  // how often each distance was seen
  struct History {
    std::vector<std::uint64_t> own,
        neighbours;          // the first addresses of this item, and of the last
    std::int64_t item = -2;  // whose they are
    std::int64_t runs = 0, executions = 0;
    Steps across, along;
  };

  void watch(Event event);

  std::vector<History> sites_;
  std::int64_t started_ = 0, item_ = 0;  // consecutive values of the second are neighbours
  bool watching_ = true;
};

}  // namespace cldyno
