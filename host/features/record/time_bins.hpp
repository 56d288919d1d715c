// Sums over time, in constant memory. Intervals may come in any order. Times are seconds from 0.
#pragma once

#include <cstddef>
#include <vector>

namespace cldyno {

// TimeBins resolves time to 1/4096 of the whole span or better.
class TimeBins {
 public:
  TimeBins() = default;

  void add(double moment, double amount);
  // Spreads the amount evenly over the interval.
  void add(double start, double end, double amount);
  [[nodiscard]] double sum() const;
  [[nodiscard]] double sum(double start, double end) const;

 protected:
  TimeBins(std::size_t count, bool saturates) : count_(count), saturates_(saturates) {}

 private:
  void extend_to(double moment);

  std::size_t count_ = 8192;
  bool saturates_ = false;  // a bin holds no more than its width
  std::vector<double> bins_;
  double width_ = 0x1p-20, bins_per_second_ = 0x1p20;
};

// Coverage sums the time that intervals cover. It is exact for intervals that do not overlap. Where
// they do, overlap within 1/32768 of the whole span can count twice.
class Coverage : TimeBins {
 public:
  Coverage() : TimeBins(65536, true) {}

  void cover(double start, double end) { add(start, end, end - start); }
  // Covers so many seconds, somewhere within the interval.
  void cover(double start, double end, double seconds);
  using TimeBins::sum;
};

}  // namespace cldyno
