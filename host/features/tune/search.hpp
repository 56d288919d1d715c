// Choosing which configuration to try next. A Gaussian process is fitted to the ranks of the times
// so far, and the point with the largest expected improvement is taken. With ranks, sudden jumps in
// time do not distort the fit, and a failure simply ranks last.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <vector>

namespace cldyno {

// A Point is a configuration: for each parameter, the index of its value among the possible ones.
using Point = std::vector<int>;

class GuidedSearch {
 public:
  // The first point is tried first.
  GuidedSearch(std::vector<Point> points, std::uint64_t seed);

  // Records the cost of a point that has been tried. The cost of a failure is infinity.
  void tell(std::size_t point, double cost);
  // Returns the next `count` untried points, or all that are left if those are fewer. The choice
  // depends only on the seed and on the costs recorded so far.
  [[nodiscard]] std::vector<std::size_t> ask(std::size_t count) const;

 private:
  [[nodiscard]] double similarity(std::size_t a, std::size_t b) const;
  [[nodiscard]] std::vector<std::size_t> candidates(const std::vector<std::size_t>& best_first,
                                                    std::mt19937_64& random) const;

  std::vector<Point> points_;
  std::vector<std::vector<double>>
      similarity_by_distance_;  // of two values of a parameter, by their distance
  std::vector<std::size_t> shuffled_;
  std::map<std::size_t, double> costs_;
  std::uint64_t seed_;
};

}  // namespace cldyno
