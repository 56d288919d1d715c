#include "features/record/recorded_spans.hpp"

#include <algorithm>
#include <cmath>

namespace cldyno {

bool RecordedSpans::drops(double seconds) {
  const bool is_short = left_out_ != 0 && seconds <= shortest_;
  left_out_ += is_short ? 1 : 0;
  return is_short;
}

void RecordedSpans::add(Span span) {
  spans_.push_back(std::move(span));
  if (spans_.size() < most_ + most_ / 2) return;
  left_out_ += keep_longest(spans_, most_);
  shortest_ = HUGE_VAL;
  for (const Span& kept : spans_) shortest_ = std::min(shortest_, kept.end - kept.start);
}

void RecordedSpans::add_stretch(const std::string& track, double start, double end,
                                std::int64_t launches) {
  constexpr double near_seconds = 100e-6;
  constexpr double long_seconds = 5e-3;
  const Span stretch{track, untimed_span, start, end, launches};
  const auto [known, is_new] = stretches_.try_emplace(track, stretch);
  Span& last = known->second;
  if (is_new) return;
  if (start - last.end > near_seconds || last.end - last.start > long_seconds)
    return add(std::exchange(last, stretch));
  last.end = std::max(last.end, end);
  last.count += launches;
}

void RecordedSpans::move_to(Report& report, const std::map<std::string, std::string>& renamed) {
  for (auto& [track, last] : std::exchange(stretches_, {})) spans_.push_back(std::move(last));
  report.timeline = std::move(spans_);
  report.spans_left_out = left_out_ + keep_longest(report.timeline, most_);
  for (Span& span : report.timeline) {
    if (const auto name = renamed.find(span.name); name != renamed.end()) span.name = name->second;
  }
}

}  // namespace cldyno
