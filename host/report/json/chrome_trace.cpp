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
  // A link needs both of its ends, and the timeline may have dropped one.
  std::map<std::int64_t, int> link_ends;
  for (const Span& span : report.timeline) ++link_ends[span.link];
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
    if (!span.geometry.empty()) details["geometry"] = span.geometry;
    const bool on_host = span.track.starts_with(host_track);
    events.push_back({{"name", span.name},
                      {"cat", on_host ? "host" : "device"},
                      {"ph", "X"},
                      {"ts", 1e6 * span.start},
                      {"dur", 1e6 * std::max(0.0, span.end - span.start)},
                      {"pid", 1},
                      {"tid", lane->thread},
                      {"args", details}});
    if (span.link == 0 || link_ends[span.link] != 2) continue;
    events.push_back({{"name", "enqueue"},
                      {"cat", "launch"},
                      {"ph", on_host ? "s" : "f"},
                      {"bp", "e"},
                      {"id", span.link},
                      {"ts", 1e6 * span.start},
                      {"pid", 1},
                      {"tid", lane->thread}});
  }
  return json_text({{"displayTimeUnit", "ms"}, {"traceEvents", events}}, -1);
}

}  // namespace cldyno
