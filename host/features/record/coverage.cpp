#include "features/record/coverage.hpp"

#include <algorithm>
#include <numeric>

namespace cldyno {

void Coverage::add(double start, double end) {
  constexpr std::size_t count = 65536;
  start = std::max(start, 0.0);
  if (!(end > start)) return;
  if (bins_.empty()) bins_.resize(count);
  for (; end >= width_ * count; width_ *= 2, bins_per_second_ /= 2) {
    for (std::size_t i = 0; i < count; ++i)
      bins_[i] = i < count / 2 ? bins_[2 * i] + bins_[2 * i + 1] : 0;
  }
  for (auto i = static_cast<std::size_t>(start * bins_per_second_); i < count; ++i) {
    const double from = width_ * static_cast<double>(i);
    if (from >= end) break;
    bins_[i] = std::min(width_, bins_[i] + std::min(end, from + width_) - std::max(start, from));
  }
}

double Coverage::seconds() const { return std::accumulate(bins_.begin(), bins_.end(), 0.0); }

double Coverage::seconds(double start, double end) const {
  const auto bin = [&](double time) {
    return bins_.begin() + static_cast<std::ptrdiff_t>(std::clamp(
                               time * bins_per_second_, 0.0, static_cast<double>(bins_.size())));
  };
  return std::accumulate(bin(start), bin(std::max(start, end)), 0.0);
}

}  // namespace cldyno
