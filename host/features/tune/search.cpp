#include "features/tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <set>

namespace cldyno {
namespace {

constexpr std::size_t random_starts = 8;
// These limits keep choosing a configuration to a few milliseconds, however long the search.
constexpr std::size_t max_fitted = 120;
constexpr std::size_t max_candidates = 600;
constexpr std::size_t least_neighboured = 3, most_neighboured = 50;
constexpr std::size_t enough_neighbours = 150;
constexpr double noise_variance = 0.03;

// A Prediction is what the model expects at a point. Each observation refines it.
struct Prediction {
  [[nodiscard]] double expected_improvement(double best) const {
    const double deviation = std::sqrt(std::max(1e-9, variance));
    const double z = (best - mean) / deviation;
    const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    return deviation * (z * std::erfc(-z / std::numbers::sqrt2) / 2 + density);
  }

  Point point;
  std::vector<double> row{};  // the row that the point would add to the Cholesky factor
  double mean = 0, variance = 1;
};

// This Gaussian process is fitted incrementally: each observation adds a row to its Cholesky
// factor.
class GaussianProcess {
 public:
  using Covariance = std::function<double(const Point&, const Point&)>;
  explicit GaussianProcess(Covariance covariance) : covariance_(std::move(covariance)) {}

  // Takes in the observations that the prediction has not seen yet.
  void update(Prediction& at) const {
    for (std::size_t i = at.row.size(); i < observed_.size(); ++i) {
      const Observation& seen = observed_[i];
      const double explained =
          std::transform_reduce(at.row.begin(), at.row.end(), seen.at.row.begin(), 0.0);
      const double entry = (covariance_(at.point, seen.at.point) - explained) / seen.pivot;
      at.row.push_back(entry);
      at.mean += entry * seen.whitened;
      at.variance -= entry * entry;
    }
  }

  void observe(Prediction at, double value) {
    update(at);
    const double pivot = std::sqrt(at.variance + noise_variance);
    const double whitened = (value - at.mean) / pivot;
    observed_.push_back({std::move(at), pivot, whitened});
  }

 private:
  struct Observation {
    Prediction at;
    double pivot, whitened;
  };

  Covariance covariance_;
  std::vector<Observation> observed_;
};

// Maps a rank to roughly a normal distribution's quantile, which spreads out the best few.
double score_of(std::size_t rank, std::size_t count) {
  const double fraction = (static_cast<double>(rank) + 0.5) / static_cast<double>(count);
  return std::log(fraction / (1 - fraction)) / 1.7;
}

}  // namespace

GuidedSearch::GuidedSearch(const Points& points, std::uint64_t seed,
                           const std::vector<std::size_t>& starts)
    : points_(points),
      shuffled_(points.size()),
      unguided_(std::max(random_starts, starts.size() + random_starts / 2)),
      seed_(seed) {
  for (const int length : points.lengths()) {
    const int last = std::max(1, length - 1);
    auto& similarities = similarity_by_distance_.emplace_back(1, 1.0);
    // Any change counts somewhat, since neighbouring values can be quite unlike.
    for (int distance = 1; distance <= last; ++distance)
      similarities.push_back(0.95 * std::exp(-0.7 * distance / last));
  }
  std::iota(shuffled_.begin(), shuffled_.end(), 0);
  std::shuffle(shuffled_.begin() + 1, shuffled_.end(), std::mt19937_64(seed));
  auto next = shuffled_.begin() + 1;
  for (const std::size_t start : starts) {
    if (const auto at = std::find(next, shuffled_.end(), start); at != shuffled_.end())
      std::iter_swap(next++, at);
  }
}

double GuidedSearch::similarity(const Point& a, const Point& b) const {
  double product = 1;
  for (std::size_t axis = 0; axis < a.size(); ++axis)
    product *= similarity_by_distance_[axis][static_cast<std::size_t>(std::abs(a[axis] - b[axis]))];
  return product;
}

// Returns untried points that differ from one of the best in a single parameter, and a random
// sample of the others.
std::vector<std::size_t> GuidedSearch::candidates(const std::vector<std::size_t>& best_first,
                                                  std::mt19937_64& random) const {
  std::set<std::size_t> near;
  for (std::size_t rank = 0; rank < std::min(most_neighboured, best_first.size()); ++rank) {
    if (rank >= least_neighboured && near.size() >= enough_neighbours) break;
    const Point best = points_[best_first[rank]];
    for (std::size_t axis = 0; axis < best.size(); ++axis) {
      Point other = best;
      for (other[axis] = 0; other[axis] < points_.lengths()[axis]; ++other[axis]) {
        if (const auto found = points_.find(other); found && !costs_.contains(*found))
          near.insert(*found);
      }
    }
  }
  std::vector<std::size_t> chosen;
  std::sample(near.begin(), near.end(), std::back_inserter(chosen), max_candidates, random);
  const std::size_t wanted = chosen.size() + max_candidates;
  const std::size_t start = random() % shuffled_.size();
  for (std::size_t i = 0; i < shuffled_.size() && chosen.size() < wanted; ++i) {
    const std::size_t point = shuffled_[(start + i) % shuffled_.size()];
    if (!costs_.contains(point) && !near.contains(point)) chosen.push_back(point);
  }
  return chosen;
}

std::vector<std::size_t> GuidedSearch::ask(std::size_t count) const {
  std::vector<std::size_t> chosen;
  if (costs_.size() < unguided_ || untried() <= count) {
    for (auto point = shuffled_.begin(); point != shuffled_.end() && chosen.size() < count;
         ++point) {
      if (!costs_.contains(*point)) chosen.push_back(*point);
    }
    return chosen;
  }
  auto best_first = transformed(costs_, [](const auto& tried) { return tried.first; });
  std::mt19937_64 random(seed_ + costs_.size());
  std::ranges::shuffle(best_first,
                       random);  // failures are equal, and their order must mean nothing
  std::ranges::stable_sort(best_first, {}, [&](std::size_t point) { return costs_.at(point); });

  GaussianProcess model(std::bind_front(&GuidedSearch::similarity, this));
  // The model is fitted to all of the best points, and to an evenly spaced sample of the others.
  const std::size_t stride =
      best_first.size() <= max_fitted ? 1 : 2 * best_first.size() / max_fitted + 1;
  for (std::size_t rank = 0; rank < best_first.size(); rank += rank < max_fitted / 2 ? 1 : stride)
    model.observe({points_[best_first[rank]]}, score_of(rank, best_first.size()));

  std::map<std::size_t, Prediction> open;
  for (const std::size_t point : candidates(best_first, random)) open[point] = {points_[point]};
  const double best = score_of(0, best_first.size());
  while (chosen.size() < count && !open.empty()) {
    // Expected improvement alone favours the unknown, and leaves the last few percent near the
    // best.
    const bool greedy = (costs_.size() + chosen.size()) % 2 == 0;
    std::pair<double, std::size_t> next{-HUGE_VAL, open.begin()->first};
    for (auto& [point, prediction] : open) {
      model.update(prediction);
      next = std::max(next,
                      {greedy ? -prediction.mean : prediction.expected_improvement(best), point});
    }
    chosen.push_back(next.second);
    // Until its time is known, the chosen point counts as good but not the best, which steers the
    // next choice elsewhere.
    model.observe(open.extract(next.second).mapped(),
                  score_of(best_first.size() / 8, best_first.size()));
  }
  return chosen;
}

}  // namespace cldyno
