#include "features/record/time_bins.hpp"

#include <algorithm>
#include <numeric>

namespace cldyno {

void TimeBins::extend_to(double moment) {
  if (bins_.empty()) bins_.resize(count_);
  for (; moment >= width_ * static_cast<double>(count_); width_ *= 2, bins_per_second_ /= 2) {
    for (std::size_t i = 0; i < count_; ++i)
      bins_[i] = i < count_ / 2 ? bins_[2 * i] + bins_[2 * i + 1] : 0;
  }
}

void TimeBins::add(double moment, double amount) {
  moment = std::max(moment, 0.0);
  extend_to(moment);
  bins_[static_cast<std::size_t>(moment * bins_per_second_)] += amount;
}

void TimeBins::add(double start, double end, double amount) {
  if (!(amount > 0)) return;
  if (!(end > start)) return add(start, amount);
  const double rate = amount / (end - start);
  start = std::max(start, 0.0);
  extend_to(end);
  for (auto i = static_cast<std::size_t>(start * bins_per_second_); i < count_; ++i) {
    const double from = width_ * static_cast<double>(i);
    if (from >= end) break;
    bins_[i] += rate * (std::min(end, from + width_) - std::max(start, from));
    if (saturates_) bins_[i] = std::min(bins_[i], width_);
  }
}

double TimeBins::sum() const { return std::accumulate(bins_.begin(), bins_.end(), 0.0); }

double TimeBins::sum(double start, double end) const {
  const double from = std::clamp(start * bins_per_second_, 0.0, static_cast<double>(bins_.size()));
  const double to = std::clamp(end * bins_per_second_, from, static_cast<double>(bins_.size()));
  double total = 0;
  for (auto i = static_cast<std::size_t>(from); static_cast<double>(i) < to; ++i) {
    const auto place = static_cast<double>(i);
    total += bins_[i] * (std::min(to, place + 1) - std::max(from, place));
  }
  return total;
}

void Coverage::cover(double start, double end, double seconds) {
  add(start, end, std::min(seconds, end - start));
}

}  // namespace cldyno
