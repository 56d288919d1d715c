// Charts of where the time went.
#include "report/html/plot.hpp"
#include "report/html/sections.hpp"
#include "report/text/phases_text.hpp"
#include "report/text/phrases.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

constexpr std::size_t drawn_spans = 2000;

// The seven longest phases have colours of their own.
std::string phase_colour(const std::vector<Phase>& longest_first, const std::string& name) {
  const auto place = static_cast<std::size_t>(std::ranges::find(longest_first, name, &Phase::name) -
                                              longest_first.begin());
  return colour_of(std::min<std::size_t>(place, 7));
}

std::vector<Phase> ranked_phases(const Report& report) {
  std::vector<Phase> phases = summed_phases(report);
  std::ranges::stable_sort(phases, std::greater(), &Phase::seconds);
  return phases;
}

std::string span_tip(const Report& report, const Span& span) {
  const bool has_result = span.result && *span.result < report.results.size();
  return fmt::format("{}{}{}: {} from {}", span.name,
                     span.count > 1 ? fmt::format(" x {}", span.count) : "",
                     has_result ? ", " + configuration_text(report.results[*span.result]) : "",
                     format_seconds(span.end - span.start), format_seconds(span.start));
}

std::vector<Span> drawn_timeline(const Report& report) {
  std::vector<Span> spans = report.timeline;
  keep_longest(spans, drawn_spans);
  return spans;
}

}  // namespace

Markup breakdown_of(const Report& report) {
  const std::vector<Phase> phases = ranked_phases(report);
  Markup all;
  double rest_seconds = 0;
  std::size_t small = 0;
  for (const Phase& phase : phases) {
    if (phase.seconds < report.wall_seconds / 200) {
      rest_seconds += phase.seconds;
      ++small;
    } else {
      all += bar(phase.name, phase.seconds / report.wall_seconds, format_seconds(phase.seconds),
                 report.application ? recording_phase_colour(phase.name)
                                    : phase_colour(phases, phase.name));
    }
  }
  return small == 0 ? all
                    : all + bar(counted(small, "shorter phase"), rest_seconds / report.wall_seconds,
                                format_seconds(rest_seconds), colour_of(7));
}

Markup timeline_of(const Report& report) {
  if (report.timeline.empty()) return {};
  const std::vector<Phase> phases = ranked_phases(report);
  std::map<std::string, Markup> tracks;
  for (const Span& span : drawn_timeline(report)) {
    const bool transfers =
        mentions("upload download restore map unmap", span.name.substr(0, span.name.find(' ')));
    const std::string device_colour = transfers ? "transfer" : "launch";
    tracks[span.track] += tag(
        "i",
        {{"class",
          span.track.starts_with(host_track) ? phase_colour(phases, span.name) : device_colour},
         {"style", fmt::format("left:{:.3f}%;width:{:.3f}%", 100 * span.start / report.wall_seconds,
                               100 * (span.end - span.start) / report.wall_seconds)},
         {"title", span_tip(report, span)}},
        {});
  }
  const auto track = [](const std::string& name, const Markup& spans) {
    return styled("div", "track", plain("span", name) + styled("span", "lane", spans));
  };
  Markup all;
  for (const bool of_host : {true, false}) {
    for (const auto& [name, spans] : tracks) {
      if (name.starts_with(host_track) == of_host) all += track(name, spans);
    }
  }
  all += styled("div", "track faint",
                plain("span", "") + styled("span", "ends",
                                           plain("span", "0") +
                                               plain("span", format_seconds(report.wall_seconds))));
  const bool thinned = report.spans_left_out > 0 || report.timeline.size() > drawn_spans;
  return all +
         plain("p", styled("span", "key launch", "launches") + " " +
                        styled("span", "key transfer", "transfers")) +
         remark(fmt::format("The host's phases have the colours above. {}`--trace` writes each "
                            "command as its own span, for Perfetto.",
                            thinned ? "The shortest spans are left out. " : ""));
}

Markup bandwidth_of(const Report& report) {
  if (report.bandwidth.empty()) return {};
  PlotAxis clock{"seconds", false, tick_text};
  PlotAxis height{"GB/s", false, giga_tick_text};
  PlotAxis rate{"GB/s", true, giga_tick_text};
  PlotAxis spent{"seconds at that rate", false, tick_text};
  for (const Span& span : report.timeline) clock.include(span.bytes_per_second ? span.end : 0);
  for (const Bin& bin : report.bandwidth) {
    height.include(bin.high);
    rate.include(bin.low);
    rate.include(bin.high);
    spent.include(bin.seconds);
  }
  const Plot over_time(clock, height, 220);
  Markup launches;
  for (const Span& span : drawn_timeline(report)) {
    if (span.bytes_per_second)
      launches += over_time.box(
          {span.start, 0}, {span.end, *span.bytes_per_second}, colour_of(span.result.value_or(0)),
          span_tip(report, span) + ", " + rate_text(span.bytes_per_second, "B"));
  }
  const Plot histogram(rate, spent, 220);
  Markup bins;
  for (const Bin& bin : report.bandwidth) {
    bins += histogram.box({bin.low, 0}, {bin.high, bin.seconds}, "bin c0",
                          fmt::format("{} at {} to {}", format_seconds(bin.seconds),
                                      format_rate(bin.low, "B"), format_rate(bin.high, "B")));
  }
  return plain("figure", over_time.draw(launches, "Bandwidth over time") +
                             histogram.draw(bins, "Histogram of bandwidth")) +
         remark(
             "Effective bandwidth is a launch's useful bytes divided by its measured time. The "
             "bytes are those that the workload declares, or else each value counted once.");
}

}  // namespace cldyno
