#include "recorder/capture_choice.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace cldyno::recorder {
namespace {

constexpr std::uint64_t far = 4;

}  // namespace

CaptureChoice::Decision CaptureChoice::decide(std::uint64_t number, std::uint64_t work_items) {
  const bool is_due = number >= next_number_ || work_items / far >= most_work_items_;
  // A kernel may never change memory, and each try costs a copy of it.
  constexpr int most_tries = 16;
  if (is_closed_ || work_items == 0 || !is_due) return {};
  if (best_ && best_->changes_memory && !is_short(*best_) && work_items / far < best_->work_items)
    return {};
  // This gives 1, 2, 3, 4, 6, 9, 13 and so on, which keeps step with no period.
  next_number_ = std::max(number + 1, number + number / 2);
  most_work_items_ = std::max(most_work_items_, work_items);
  if (under_way_++ != 0) return {Need::speculative};
  is_closed_ = ++tries_ == most_tries;
  if (best_ && best_->changes_memory) return {Need::better};
  const std::uint64_t dropped = chosen();
  best_.reset();
  return {Need::first, dropped};
}

std::uint64_t CaptureChoice::settle(const Candidate& candidate) {
  --under_way_;
  const bool is_better =
      !best_ || (candidate.changes_memory &&
                 (!best_->changes_memory || candidate.work_items / far >= best_->work_items ||
                  (is_short(*best_) && !is_short(candidate))));
  if (!is_better) return candidate.number;
  const std::uint64_t dropped = chosen();
  best_ = candidate;
  return dropped;
}

void CaptureChoice::abandon(bool is_final) {
  --under_way_;
  is_closed_ = is_closed_ || is_final;
}

void CaptureChoice::take_time(double seconds) {
  const auto microseconds = static_cast<std::uint32_t>(std::clamp(1e6 * seconds, 0.0, 1e9));
  ++times_.at(static_cast<std::size_t>(std::bit_width(microseconds)));
}

// It is short if a third of the launches are far longer. A few may be so by a machine's noise.
bool CaptureChoice::is_short(const Candidate& candidate) const {
  constexpr double noise_microseconds = 50;
  std::uint64_t longer = 0;
  for (std::size_t width = 1; width < times_.size(); ++width) {
    const double least = std::ldexp(0.5, static_cast<int>(width));
    if (least >= far * 1e6 * candidate.seconds + noise_microseconds) longer += times_.at(width);
  }
  return longer >= 3 && 3 * longer >= std::accumulate(times_.begin(), times_.end(), 0ULL);
}

}  // namespace cldyno::recorder
