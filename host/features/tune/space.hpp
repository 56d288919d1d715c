// The configurations of a search: every combination of the parameters' values that `require` and
// the device's limits allow. Nothing is built to find that out.
#pragma once

#include "engine/session.hpp"
#include "features/tune/search.hpp"

namespace cldyno {

// Takes the lists out of the request's -D options, and leaves each one's first value.
std::map<std::string, std::vector<std::string>> take_lists(Request& request);

class Space {
 public:
  // `base` is not resolved. A list replaces the values that the kernel offers, and one value pins
  // it.
  Space(Row base, const std::map<std::string, std::vector<std::string>>& lists);

  // The first is the default, if that is possible.
  [[nodiscard]] const std::vector<Point>& points() const { return points_; }
  [[nodiscard]] std::int64_t combinations() const { return combinations_; }
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::optional<std::size_t> find(const std::string& label) const;
  // Not resolved.
  [[nodiscard]] Row row(std::size_t point) const { return row_at(points_[point]); }
  // Equal for two spaces only if trials of one are trials of the other.
  [[nodiscard]] std::string key() const;

 private:
  struct Axis {
    std::string name;
    std::vector<std::string> values;
  };

  // Returns the default point.
  Point make_axes(const std::map<std::string, std::vector<std::string>>& lists);
  void find_possible(const Point& initial);
  [[nodiscard]] Row row_at(const Point& point) const;
  [[nodiscard]] std::string label_at(const Point& point) const;

  Row base_;
  std::vector<Axis> axes_;
  std::int64_t combinations_ = 1;
  std::vector<Point> points_;
  std::map<std::string, std::size_t> by_label_;
};

// Before any trial.
Search describe_search(const Space& space, const Request& request);

}  // namespace cldyno
