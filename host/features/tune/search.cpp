#include "features/tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace cldyno {
namespace {

constexpr std::size_t random_starts = 8;
// These limits keep choosing a configuration to a few milliseconds, however long the search.
constexpr std::size_t max_fitted = 120;
constexpr std::size_t max_candidates = 600;
constexpr std::size_t max_neighboured = 3;
constexpr double noise_variance = 0.03;

// This Gaussian process is fitted incrementally: each observation adds a row to its Cholesky
// factor.
class GaussianProcess {
 public:
  // Both functions take a point's covariances with the observations so far.
  void observe(std::vector<double> covariances, double value) {
    solve(covariances);
    const double pivot = std::sqrt(1 + noise_variance - dot(covariances, covariances));
    whitened_.push_back((value - dot(covariances, whitened_)) / pivot);
    covariances.push_back(pivot);
    factor_.push_back(std::move(covariances));
  }

  [[nodiscard]] double expected_improvement(std::vector<double> covariances, double best) const {
    solve(covariances);
    const double deviation = std::sqrt(std::max(1e-9, 1 - dot(covariances, covariances)));
    const double z = (best - dot(covariances, whitened_)) / deviation;
    const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    return deviation * (z * std::erfc(-z / std::numbers::sqrt2) / 2 + density);
  }

 private:
  static double dot(const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  }

  void solve(std::vector<double>& values) const {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::vector<double>& row = factor_[i];
      values[i] =
          (values[i] - std::inner_product(row.begin(), row.end() - 1, values.begin(), 0.0)) /
          row.back();
    }
  }

  std::vector<std::vector<double>> factor_;
  std::vector<double> whitened_;
};

// Maps a rank to roughly a normal distribution's quantile, which spreads out the best few.
double score_of(std::size_t rank, std::size_t count) {
  const double fraction = (static_cast<double>(rank) + 0.5) / static_cast<double>(count);
  return std::log(fraction / (1 - fraction)) / 1.7;
}

}  // namespace

GuidedSearch::GuidedSearch(std::vector<Point> points, std::uint64_t seed)
    : points_(std::move(points)),
      similarity_by_distance_(points_.front().size()),
      shuffled_(points_.size()),
      seed_(seed) {
  for (std::size_t axis = 0; axis < similarity_by_distance_.size(); ++axis) {
    int last = 1;
    for (const Point& point : points_) last = std::max(last, point[axis]);
    // Any change counts somewhat, since neighbouring values can be quite unlike.
    for (int distance = 0; distance <= last; ++distance)
      similarity_by_distance_[axis].push_back(
          distance == 0 ? 1 : 0.95 * std::exp(-0.7 * distance / last));
  }
  std::iota(shuffled_.begin(), shuffled_.end(), 0);
  std::shuffle(shuffled_.begin() + 1, shuffled_.end(), std::mt19937_64(seed));
}

void GuidedSearch::tell(std::size_t point, double cost) { costs_[point] = cost; }

double GuidedSearch::similarity(std::size_t a, std::size_t b) const {
  double product = 1;
  for (std::size_t axis = 0; axis < similarity_by_distance_.size(); ++axis)
    product *= similarity_by_distance_[axis][static_cast<std::size_t>(
        std::abs(points_[a][axis] - points_[b][axis]))];
  return product;
}

// Returns the untried points that differ from one of the best in a single parameter, and a random
// sample of the others.
std::vector<std::size_t> GuidedSearch::candidates(const std::vector<std::size_t>& best_first,
                                                  std::mt19937_64& random) const {
  std::vector<std::size_t> near;
  std::vector<std::size_t> others;
  for (std::size_t point = 0; point < points_.size(); ++point) {
    if (costs_.contains(point)) continue;
    const auto is_neighbour = [&](std::size_t best) {
      const Point& own = points_[point];
      return std::inner_product(own.begin(), own.end(), points_[best].begin(), 0, std::plus(),
                                std::not_equal_to()) == 1;
    };
    const auto end = best_first.begin() +
                     static_cast<std::ptrdiff_t>(std::min(max_neighboured, best_first.size()));
    (std::any_of(best_first.begin(), end, is_neighbour) ? near : others).push_back(point);
  }
  std::sample(others.begin(), others.end(), std::back_inserter(near), max_candidates, random);
  return near;
}

std::vector<std::size_t> GuidedSearch::ask(std::size_t count) const {
  std::vector<std::size_t> chosen;
  if (costs_.size() < random_starts || points_.size() - costs_.size() <= count) {
    for (const std::size_t point : shuffled_) {
      if (chosen.size() < count && !costs_.contains(point)) chosen.push_back(point);
    }
    return chosen;
  }
  std::vector<std::size_t> best_first;
  best_first.reserve(costs_.size());
  for (const auto& [point, cost] : costs_) best_first.push_back(point);
  std::mt19937_64 random(seed_ + costs_.size());
  std::ranges::shuffle(best_first,
                       random);  // failures are equal, and their order must mean nothing
  std::ranges::stable_sort(best_first, {}, [&](std::size_t point) { return costs_.at(point); });

  GaussianProcess model;
  std::vector<std::size_t> fitted;
  const auto covariances = [&](std::size_t point) {
    std::vector<double> values(fitted.size());
    std::ranges::transform(fitted, values.begin(),
                           [&](std::size_t other) { return similarity(point, other); });
    return values;
  };
  const auto observe = [&](std::size_t point, double score) {
    model.observe(covariances(point), score);
    fitted.push_back(point);
  };
  // The model is fitted to all of the best points, and to an evenly spaced sample of the others.
  const std::size_t stride =
      best_first.size() <= max_fitted ? 1 : 2 * best_first.size() / max_fitted + 1;
  for (std::size_t rank = 0; rank < best_first.size(); rank += rank < max_fitted / 2 ? 1 : stride)
    observe(best_first[rank], score_of(rank, best_first.size()));

  auto open = candidates(best_first, random);
  while (chosen.size() < count && !open.empty()) {
    std::vector<double> gains(open.size());
    std::ranges::transform(open, gains.begin(), [&](std::size_t point) {
      return model.expected_improvement(covariances(point), score_of(0, best_first.size()));
    });
    const auto next = open.begin() + (std::ranges::max_element(gains) - gains.begin());
    chosen.push_back(*next);
    // Until its time is known, the chosen point counts as good but not the best, which steers the
    // next choice elsewhere.
    observe(*next, score_of(best_first.size() / 8, best_first.size()));
    open.erase(next);
  }
  return chosen;
}

}  // namespace cldyno
