// Choosing which configuration to try next. A Gaussian process is fitted to the ranks of the times
// so far, and the point with the largest expected improvement is taken. Ranks make it indifferent
// to cliffs, and give a failure a natural place: last.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <vector>

namespace cldyno {

// For each parameter, the place of its value among those that it can have.
using Point = std::vector<int>;

class GuidedSearch {
 public:
  // The first point is tried first.
  GuidedSearch(std::vector<Point> points, std::uint64_t seed);

  // A failure costs infinity.
  void tell(std::size_t point, double cost);
  // Points that have not been told, and as many as are left if that is fewer. They depend only on
  // the seed and on what has been told.
  [[nodiscard]] std::vector<std::size_t> ask(std::size_t count) const;

 private:
  [[nodiscard]] double similarity(std::size_t a, std::size_t b) const;
  [[nodiscard]] std::vector<std::size_t> candidates(const std::vector<std::size_t>& best_first,
                                                    std::mt19937_64& random) const;

  std::vector<Point> points_;
  std::vector<std::vector<double>> likeness_;  // of two values of a parameter, by their distance
  std::vector<std::size_t> shuffled_;
  std::map<std::size_t, double> costs_;
  std::uint64_t seed_;
};

}  // namespace cldyno
