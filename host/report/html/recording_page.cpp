// The parts of a recording's page. Each of the hottest kernels has one colour in all of them.
#include "report/html/sections.hpp"
#include "report/text/recording_text.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

constexpr std::size_t coloured_kernels = 7;
constexpr std::size_t table_rows = 25;

std::string kernel_colour(std::size_t place) {
  return colour_of(std::min(place, coloured_kernels));
}

Markup titled_table(const TitledTable& table) {
  return table_of(table.rows, table.alignment) +
         (table.remark.empty() ? Markup() : remark(table.remark));
}

// Returns the class that colours a span, and its words in the legend.
std::pair<std::string, std::string> key_of(const Span& span,
                                           const std::map<std::string, std::size_t>& kernels) {
  if (span.track.starts_with(host_track)) {
    const std::string& phase = span.phase.empty() ? span.name : span.phase;
    return {recording_phase_colour(phase), phase};
  }
  // A kernel and a transfer can have the same name, such as `fill`.
  const bool is_transfer = span.geometry.empty() && contains(all_names<Direction>(), span.name);
  if (const auto kernel = kernels.find(span.name); kernel != kernels.end() && !is_transfer)
    return {kernel_colour(kernel->second),
            kernel->second < coloured_kernels ? span.name : "other kernels"};
  if (span.name == untimed_span) return {"untimed", span.name};
  if (span.name == check_span || span.name == capture_span)
    return {recording_phase_colour(own_phase), own_phase};
  return {"moves", "transfers"};
}

// Returns the tracks with the most time in them, the host's first.
std::vector<std::string> drawn_tracks(const std::vector<Span>& spans, std::size_t& left_out) {
  constexpr std::size_t most = 24;
  std::map<std::string, double> seconds;
  for (const Span& span : spans) seconds[span.track] += span.end - span.start;
  auto tracks = keys_of(seconds);
  std::ranges::stable_sort(tracks, {}, [&](const std::string& name) {
    return std::pair(name.starts_with(host_track), -seconds[name]);
  });
  left_out = tracks.size() - std::min(tracks.size(), most);
  tracks.resize(tracks.size() - left_out);
  std::ranges::sort(tracks);
  return tracks;
}

}  // namespace

std::string recording_phase_colour(const std::string& phase) {
  const std::map<std::string, std::string> classes{{building_phase, "builds"},
                                                   {own_phase, "own"},
                                                   {waiting_phase, "waits"},
                                                   {calling_phase, "calls"}};
  return classes.contains(phase) ? classes.at(phase) : "untimed";
}

Markup hotspots_of(const Application& application) {
  constexpr std::size_t shown = 10;
  const auto tables = recording_tables(application, table_rows, true);
  const auto table = std::ranges::find(tables, hotspots_title, &TitledTable::title);
  if (table == tables.end()) return {};
  Markup shares;
  for (std::size_t i = 0; i < std::min(application.kernels.size(), coloured_kernels); ++i) {
    const Hotspot& kernel = application.kernels[i];
    shares += tag("i",
                  {{"class", kernel_colour(i)},
                   {"style", fmt::format("width:{:.2f}%", 100 * kernel.share.value_or(0))},
                   {"title", kernel.display_name}},
                  {});
  }
  Table first = table->rows;
  Table rest{first.front()};
  if (first.size() > 1 + shown) rest.insert(rest.end(), first.begin() + 1 + shown, first.end());
  first.resize(first.size() + 1 - rest.size());
  const std::string captures = capture_count_text(application);
  return styled("div", "shares", shares) +
         styled("div", "hotspots", table_of(first, table->alignment)) +
         folded(counted(application.kernels.size() + 1 - first.size(), "more kernel"),
                table_of(rest, table->alignment)) +
         remark(table->remark) + (captures.empty() ? Markup() : plain("p", captures));
}

Markup findings_of(const Application& application) {
  Markup all;
  for (const ApplicationFinding& finding : application.findings)
    all += styled("div", "card",
                  plain("p", finding_text(finding, application.wall_seconds)) +
                      styled("p", "next", finding.next_step));
  return all;
}

Markup zoomed_timeline_of(const Report& report, const Application& application) {
  constexpr std::size_t most_spans = 30000;
  std::vector<Span> spans = report.timeline;
  if (spans.empty()) return {};
  const std::int64_t left_out = report.spans_left_out + keep_longest(spans, most_spans);
  // A stretch of untimed launches lies behind the timed ones within it.
  std::ranges::stable_sort(spans, {}, [](const Span& span) { return span.name != untimed_span; });
  std::size_t tracks_left_out = 0;
  const auto tracks = drawn_tracks(spans, tracks_left_out);
  std::map<std::string, std::size_t> kernels;
  for (const Hotspot& kernel : application.kernels)
    kernels.emplace(kernel.display_name, kernels.size());

  Markup texts;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  const auto place_of = [&](const std::string& colour, const std::string& text) {
    const auto [known, is_new] = places.try_emplace({colour, text}, places.size());
    if (is_new) texts += styled("li", colour, text);
    return known->second;
  };
  std::map<std::tuple<bool, std::string>, std::string> legend;
  std::vector<std::string> numbers;
  for (const Span& span : spans) {
    const auto track = std::ranges::find(tracks, span.track);
    if (track == tracks.end()) continue;
    const auto [colour, words] = key_of(span, kernels);
    legend[{!kernels.contains(span.name), colour}] = words;
    const std::size_t name = place_of(colour, span.name);
    numbers.push_back(fmt::format("{} {} {} {} {:.7f} {:.3g}", track - tracks.begin(), name,
                                  place_of("", span.geometry), span.count, span.start,
                                  span.end - span.start));
  }

  const auto& steady = application.steady_state;
  const auto button = [](const char* action, const char* words) {
    return tag("button", {{"value", action}}, words);
  };
  const Markup buttons = button("in", "Zoom in") + button("out", "Zoom out") +
                         button("all", "Whole run") +
                         (steady ? button("steady", "Steady state") : Markup());
  Markup names;
  for (const std::string& track : tracks) names += tag("span", {{"title", track}}, track);
  Markup keys;
  for (const auto& [key, words] : legend)
    keys += styled("span", "key " + std::get<std::string>(key), words) + " ";
  std::string hint = "Scroll to zoom, drag to pan, and point at a span for its details.";
  if (steady) hint += " The line under the scale marks the steady state.";
  if (left_out > 0) hint += fmt::format(" The {} shortest spans are left out.", left_out);
  if (tracks_left_out > 0) hint += fmt::format(" {} more tracks are left out.", tracks_left_out);
  return tag("div",
             {{"class", "timeline"},
              {"data-wall", fmt::format("{}", report.wall_seconds)},
              {"data-steady", steady ? fmt::format("{} {}", steady->start, steady->end) : ""},
              {"data-spans", join(numbers, ",")}},
             plain("p", buttons + styled("output", "faint", {})) +
                 styled("div", "tracks", styled("div", "names", names) + plain("canvas", {})) +
                 tag("div", {{"class", "tip"}, {"hidden", ""}}, {}) +
                 tag("ol", {{"class", "texts"}, {"hidden", ""}}, texts)) +
         plain("p", keys) + remark(hint);
}

Markup outcomes_of(const Application& application) {
  Markup all;
  for (const std::string& paragraph : capture_paragraphs(application))
    all += plain("p", prose(paragraph));
  return all;
}

std::vector<std::pair<std::string, Markup>> other_tables_of(const Application& application) {
  std::vector<std::pair<std::string, Markup>> all;
  for (const TitledTable& table : recording_tables(application, table_rows)) {
    if (table.title != hotspots_title) all.emplace_back(table.title, titled_table(table));
  }
  return all;
}

}  // namespace cldyno
