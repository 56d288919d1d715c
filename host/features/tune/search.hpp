// Choosing which configuration to try next. A Gaussian process is fitted to the ranks of the times
// so far, and the points with the best prediction and the largest expected improvement are taken in
// turn. With ranks, sudden jumps in time do not distort the fit, and a failure simply ranks last.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <vector>

#include "features/tune/space.hpp"

namespace cldyno {

class GuidedSearch {
 public:
  // The first point is tried first, and then the `starts`. The points must outlive the search.
  GuidedSearch(const Points& points, std::uint64_t seed,
               const std::vector<std::size_t>& starts = {});

  // Records the cost of a point that has been tried. The cost of a failure is infinity.
  void tell(std::size_t point, double cost) { costs_[point] = cost; }
  // Returns the next `count` untried points, or all that are left if those are fewer. The choice
  // depends only on the seed, the starts and the costs recorded so far.
  [[nodiscard]] std::vector<std::size_t> ask(std::size_t count) const;
  [[nodiscard]] std::size_t untried() const { return points_.size() - costs_.size(); }

 private:
  [[nodiscard]] double similarity(const Point& a, const Point& b) const;
  [[nodiscard]] std::vector<std::size_t> candidates(const std::vector<std::size_t>& best_first,
                                                    std::mt19937_64& random) const;

  const Points& points_;
  // This is the similarity of two values of a parameter, by their distance.
  std::vector<std::vector<double>> similarity_by_distance_;
  std::vector<std::uint32_t> shuffled_;
  std::size_t unguided_;  // how many of those are tried before the model is asked
  std::map<std::size_t, double> costs_;
  std::uint64_t seed_;
};

// Returns the effect of each parameter that took several values in the trials that ran, the largest
// first. It returns none if the trials are too few to tell.
std::vector<Effect> effects_in(const Space& space, const std::vector<Result>& results);

}  // namespace cldyno
