// The points of a search space, at eight bytes each.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace cldyno {

// A Point is a configuration: for each parameter, the index of its value among the possible ones.
using Point = std::vector<int>;

// A point is kept as its code: its indices as the digits of one number, the first parameter's
// leading. Points are numbered in the order of their codes, except for the one that is put first.
class Points {
 public:
  Points() = default;
  // `lengths` has the number of values of each parameter.
  Points(std::vector<int> lengths, std::vector<std::uint64_t> codes);

  [[nodiscard]] std::size_t size() const { return codes_.size(); }
  [[nodiscard]] const std::vector<int>& lengths() const { return lengths_; }
  [[nodiscard]] Point operator[](std::size_t number) const;
  [[nodiscard]] std::optional<std::size_t> find(const Point& point) const;

  // Both of these renumber the points, and must come before any other is put first.
  void keep(const std::vector<bool>& kept);
  void put_first(std::size_t number);

 private:
  std::vector<int> lengths_;
  std::vector<std::uint64_t> codes_;
};

}  // namespace cldyno
