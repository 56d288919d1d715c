// The configurations of a search: every combination of the parameters' values that `require` and
// the device's limits allow. Nothing is built to find that out.
#pragma once

#include "engine/expand/experiment.hpp"
#include "features/tune/points.hpp"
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
  [[nodiscard]] const Points& points() const { return points_; }
  // In a large space, a point may still break a rule that only the planner knows.
  [[nodiscard]] bool is_valid(std::size_t point) const;
  [[nodiscard]] const std::vector<NamedValues>& axes() const { return axes_; }

  [[nodiscard]] std::string label(std::size_t point) const { return label_at(points_[point]); }
  [[nodiscard]] std::optional<std::size_t> find(const std::string& label) const;
  // Returns the valid point with these values, or with the numbers that come closest to them. Other
  // parameters have their defaults.
  [[nodiscard]] std::optional<std::size_t> find_like(
      const std::map<std::string, std::string>& values) const;
  [[nodiscard]] Configuration configuration(std::size_t point) const {
    return configuration_at(points_[point]);
  }
  [[nodiscard]] const Device& device() const { return base_.device; }
  // Returns the swept values that tell this problem size from the command's others, if it has any.
  [[nodiscard]] const std::string& size_label() const { return base_.label; }

  // Two spaces have the same key only if trials of one are trials of the other. Journals are found
  // by it, so it never changes.
  [[nodiscard]] std::string key() const;
  // Returns the record of a search of this space, before any trial.
  [[nodiscard]] Search new_search(std::int64_t seed) const;

 private:
  // Returns the default point.
  Point make_axes(const ValueLists& offered);
  // Drops the points that the planner refuses: all of them, or only until one is valid.
  void drop_invalid(const Point& initial);
  // Returns why the planner refuses the point, if it does.
  [[nodiscard]] std::optional<Error> refusal_of(const Point& point) const;
  [[nodiscard]] Configuration configuration_at(const Point& point) const;
  [[nodiscard]] std::string label_at(const Point& point) const;

  Configuration base_;
  std::vector<NamedValues> axes_;
  std::vector<std::map<std::string, int>> indices_;  // of each axis's values, as labels spell them
  std::int64_t combinations_ = 1;
  Points points_;
  bool all_planned_ = false;
};

}  // namespace cldyno
