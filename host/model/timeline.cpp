#include "model/timeline.hpp"

#include <algorithm>

namespace cldyno {

void add_command(std::vector<Span>& spans, const Span& span, bool each) {
  constexpr std::size_t max_separate_spans = 100000;
  if (spans.empty() || spans.back().track != span.track ||
      (each ? spans.size() < max_separate_spans
            : spans.back().name != span.name && spans.size() < 64))
    return spans.push_back(span);
  Span& last = spans.back();
  if (last.name != span.name) last.name = "commands";
  last.start = std::min(last.start, span.start);
  last.end = std::max(last.end, span.end);
  last.count += span.count;
}

std::int64_t keep_longest(std::vector<Span>& spans, std::size_t most) {
  const std::size_t kept = std::min(most, spans.size());
  const auto dropped = static_cast<std::int64_t>(spans.size() - kept);
  std::ranges::stable_sort(spans, {}, [](const Span& span) { return span.start - span.end; });
  spans.resize(kept);
  std::ranges::stable_sort(spans, {}, &Span::start);
  return dropped;
}

}  // namespace cldyno
