// Finding how a site's address moves from one work-item to the next, and from one loop iteration to
// the next. Only short bursts of work-items are sampled.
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

}  // namespace cldyno
