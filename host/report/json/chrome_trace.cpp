// A report's timeline in Chrome's trace format, which Perfetto opens. Its times are in
// microseconds.
#include "report/json/fields.hpp"
#include "report/json/json.hpp"

namespace cldyno {

std::string render_chrome_trace(const Report& report) {
  struct Lane {
    std::size_t thread;
    double free_from;
  };
  // Spans of one thread must nest, so those of a track that overlap go side by side.
  std::map<std::string, std::vector<Lane>> tracks;
  std::size_t threads = 0;
  Json events = Json::array(
      {{{"name", "process_name"}, {"ph", "M"}, {"pid", 1}, {"args", {{"name", "cldyno"}}}}});
  for (const Span& span : report.timeline) {
    auto& lanes = tracks[span.track];
    auto lane =
        std::ranges::find_if(lanes, [&](const Lane& each) { return each.free_from <= span.start; });
    if (lane == lanes.end()) {
      const std::string name =
          lanes.empty() ? span.track : fmt::format("{} ({})", span.track, lanes.size() + 1);
      lane = lanes.insert(lane, {++threads, 0});
      events.push_back({{"name", "thread_name"},
                        {"ph", "M"},
                        {"pid", 1},
                        {"tid", threads},
                        {"args", {{"name", name}}}});
    }
    lane->free_from = span.end;
    Json details{{"count", span.count}};
    if (span.result && *span.result < report.results.size()) {
      details["kernel"] = report.results[*span.result].kernel;
      details["row"] = *span.result;
    }
    if (span.bytes_per_second) details["bytes_per_second"] = *span.bytes_per_second;
    events.push_back({{"name", span.name},
                      {"cat", span.track.starts_with(host_track) ? "host" : "device"},
                      {"ph", "X"},
                      {"ts", 1e6 * span.start},
                      {"dur", 1e6 * std::max(0.0, span.end - span.start)},
                      {"pid", 1},
                      {"tid", lane->thread},
                      {"args", details}});
  }
  return json_text({{"displayTimeUnit", "ms"}, {"traceEvents", events}}, -1);
}

}  // namespace cldyno
