#include "features/tune/points.hpp"

#include <algorithm>

namespace cldyno {

Points::Points(std::vector<int> lengths, std::vector<std::uint64_t> codes)
    : lengths_(std::move(lengths)), codes_(std::move(codes)) {
  std::ranges::sort(codes_);
}

Point Points::operator[](std::size_t number) const {
  Point point(lengths_.size());
  std::uint64_t rest = codes_[number];
  for (std::size_t axis = point.size(); axis-- > 0;) {
    const auto length = static_cast<std::uint64_t>(lengths_[axis]);
    point[axis] = static_cast<int>(rest % length);
    rest /= length;
  }
  return point;
}

std::optional<std::size_t> Points::find(const Point& point) const {
  if (codes_.empty()) return std::nullopt;
  std::uint64_t code = 0;
  for (std::size_t axis = 0; axis < point.size(); ++axis)
    code =
        code * static_cast<std::uint64_t>(lengths_[axis]) + static_cast<std::uint64_t>(point[axis]);
  if (code == codes_.front()) return 0;
  const auto found = std::lower_bound(codes_.begin() + 1, codes_.end(), code);
  if (found == codes_.end() || *found != code) return std::nullopt;
  return found - codes_.begin();
}

void Points::keep(const std::vector<bool>& kept) {
  std::size_t count = 0;
  for (std::size_t number = 0; number < codes_.size(); ++number) {
    if (kept[number]) codes_[count++] = codes_[number];
  }
  codes_.resize(count);
}

void Points::put_first(std::size_t number) {
  const auto chosen = codes_.begin() + static_cast<std::ptrdiff_t>(number);
  std::rotate(codes_.begin(), chosen, chosen + 1);
}

}  // namespace cldyno
