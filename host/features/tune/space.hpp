// The configurations of a search: every combination of the parameters' values that `require` and
// the device's limits allow. Nothing is built to find that out.
#pragma once

#include "engine/experiment.hpp"
#include "features/tune/search.hpp"
#include "model/report.hpp"

namespace cldyno {

using ValueLists = std::map<std::string, std::vector<Value>>;

// Returns the defines that have several values, and leaves only each one's first value in `axes`.
ValueLists take_lists(Axes& axes);

class Space {
 public:
  // A list replaces the values that the kernel offers, and a single -D value pins the parameter.
  Space(Configuration base, const ValueLists& lists);

  // The first point is the default configuration, if that is valid.
  [[nodiscard]] const std::vector<Point>& points() const { return points_; }
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::optional<std::size_t> find(const std::string& label) const;
  [[nodiscard]] Configuration configuration(std::size_t point) const {
    return configuration_at(points_[point]);
  }
  [[nodiscard]] const Device& device() const { return base_.device; }

  // Two spaces have the same key only if trials of one are trials of the other. Journals are found
  // by it, so it never changes.
  [[nodiscard]] std::string key() const;
  // Returns the record of a search of this space, before any trial.
  [[nodiscard]] Search new_search(std::int64_t seed) const;

 private:
  // Returns the default point.
  Point make_axes(const ValueLists& lists);
  void find_valid(const Point& initial);
  [[nodiscard]] Configuration configuration_at(const Point& point) const;

  Configuration base_;
  std::vector<NamedValues> axes_;
  std::int64_t combinations_ = 1;
  std::vector<Point> points_;
  std::map<std::string, std::size_t> by_label_;
};

}  // namespace cldyno
