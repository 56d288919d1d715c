// The time that intervals cover, which may overlap and come in any order, in constant memory.
#pragma once

#include <vector>

namespace cldyno {

// It is exact for intervals that do not overlap. Where they do, the time is resolved to 1/32768 of
// the whole span or better, and overlap within so short a time can count twice.
class Coverage {
 public:
  // Times are in seconds from 0.
  void add(double start, double end);
  [[nodiscard]] double seconds() const;
  // Returns the time covered between two moments, to the same resolution.
  [[nodiscard]] double seconds(double start, double end) const;

 private:
  std::vector<double> bins_;
  double width_ = 0x1p-20, bins_per_second_ = 0x1p20;
};

}  // namespace cldyno
