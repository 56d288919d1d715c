// A kernel's hot lines, and its source with each line's simulated accesses and loops.
#include "report/html/sections.hpp"
#include "report/text/analysis_tables.hpp"
#include "report/text/phrases.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// A line is hot with this fraction of the traffic or of the instructions.
constexpr double hot_fraction = 0.02;
constexpr std::size_t most_hot_lines = 8;
// A longer source shows only its hot lines, with this many on either side, until the rest is
// unfolded.
constexpr std::int64_t short_source_lines = 40, context_lines = 3;

struct Heat {
  [[nodiscard]] double most() const { return std::max(traffic, instructions); }

  double traffic = 0, instructions = 0;  // fractions of the kernel's
};

using Place = std::pair<std::string, std::int64_t>;

// A line's traffic is what its accesses really move: whole cache lines, sectors, or passes of the
// banks.
std::map<Place, Heat> heat_of(const Trace& trace) {
  const auto moved = [](const LineAccess& access) {
    return std::max(access.moved_bytes, access.bytes() * access.conflict_factor());
  };
  double bytes = 0;
  for (const LineAccess& access : trace.accesses) bytes += moved(access);
  const double slots =
      trace.total(&LineWork::instructions) + trace.total(&LineWork::idle_instructions);
  std::map<Place, Heat> heat;
  for (const LineAccess& access : trace.accesses)
    heat[{access.site.file, access.site.line}].traffic += moved(access) / std::max(1.0, bytes);
  for (const LineWork& work : trace.lines)
    heat[{work.file, work.line}].instructions +=
        (work.instructions + work.idle_instructions) / std::max(1.0, slots);
  return heat;
}

std::string anchor_of(std::size_t result, std::size_t file, std::int64_t line) {
  return fmt::format("line-{}-{}-{}", result, file, line);
}

Markup fraction_cell(double fraction, const std::string& colour) {
  return tag(
      "span",
      {{"class", "fraction " + colour}, {"style", fmt::format("--part:{:.0f}%", 100 * fraction)}},
      fraction < 0.005 ? "" : percent_text(fraction));
}

Markup heat_cells(const Heat& heat) {
  return fraction_cell(heat.traffic, "c4") + fraction_cell(heat.instructions, "c0");
}

Markup heat_heading(const Trace& trace) {
  return styled(
      "div", "line faint",
      plain("span", "traffic") + plain("span", trace.lines.empty() ? "" : "instructions"));
}

Markup access_note(const Result& result, const LineAccess& access) {
  const Pattern pattern =
      (access.across_items.pattern != Pattern::unknown ? access.across_items : access.along_loop)
          .pattern;
  const bool poor =
      access.bank_passes > 0
          ? access.bank_conflicts > 0.2 * access.bank_passes
          : !access.coalesced.value_or(pattern != Pattern::strided && pattern != Pattern::random);
  return styled("span", poor ? "note bad" : "note",
                fmt::format("{}, {}: {}", access_text(access), count_text(result, access.count),
                            pattern_text(access)));
}

std::map<std::int64_t, Markup> notes_on(const Result& result, const Trace& trace,
                                        const std::string& file) {
  std::map<std::int64_t, Markup> notes;
  for (const Loop& loop : trace.loops) {
    if (loop.file == file) notes[loop.line] += styled("span", "note", loop_text(loop));
  }
  for (const LineAccess& access : trace.accesses) {
    if (access.site.file == file) notes[access.site.line] += access_note(result, access);
  }
  const double slots =
      trace.total(&LineWork::instructions) + trace.total(&LineWork::idle_instructions);
  for (const LineWork& work : trace.lines) {
    if (work.file == file && work.idle_instructions > 0.05 * slots)
      notes[work.line] += styled("span", "note bad",
                                 fmt::format("divergence: {} of the warps' lanes are idle",
                                             percent_text(work.idle_instructions / slots)));
  }
  return notes;
}

Markup listing_of(const Result& result, const Trace& trace, std::size_t index, std::size_t file) {
  const SourceText& source = trace.sources[file];
  const auto texts = lines_of(source.text);
  auto heat = heat_of(trace);
  auto notes = notes_on(result, trace, source.file);
  std::int64_t all_lines = 0;
  for (const SourceText& each : trace.sources) all_lines += std::ranges::count(each.text, '\n');
  const auto is_shown = [&](std::int64_t line) {
    for (std::int64_t near = line - context_lines; near <= line + context_lines; ++near) {
      if (heat[{source.file, near}].most() >= hot_fraction) return true;
    }
    return all_lines <= short_source_lines;
  };
  Markup all = heat_heading(trace);
  for (std::int64_t first = 1, end = 1; first <= std::ssize(texts); first = end) {
    Markup run;
    for (; end <= std::ssize(texts) && is_shown(end) == is_shown(first); ++end) {
      run += tag(
          "div", {{"class", "line"}, {"id", anchor_of(index, file, end)}},
          heat_cells(heat[{source.file, end}]) + styled("span", "r faint", std::to_string(end)) +
              plain("span", plain("code", texts[static_cast<std::size_t>(end - 1)]) + notes[end]));
    }
    all += is_shown(first) || end - first <= context_lines
               ? run
               : styled("details", "fold",
                        plain("summary", fmt::format("lines {} to {}", first, end - 1)) + run);
  }
  return remark(source.file) + styled("div", "scrolls source", all);
}

}  // namespace

Markup hot_lines_of(const Result& /*result*/, const Analysis& analysis, std::size_t index) {
  if (!analysis.trace) return {};
  const auto& sources = analysis.trace->sources;
  std::multimap<double, Markup, std::greater<>> rows;
  for (const auto& [place, heat] : heat_of(*analysis.trace)) {
    const auto& [name, line] = place;
    const auto source = std::ranges::find(sources, name, &SourceText::file);
    if (heat.most() < hot_fraction || source == sources.end()) continue;
    const auto texts = lines_of(source->text);
    if (line < 1 || line > std::ssize(texts)) continue;
    const std::string anchor =
        anchor_of(index, static_cast<std::size_t>(source - sources.begin()), line);
    rows.emplace(
        heat.traffic + heat.instructions,
        styled("div", "line",
               heat_cells(heat) + tag("a", {{"href", "#" + anchor}}, line_text(name, line)) +
                   plain("code", trimmed(texts[static_cast<std::size_t>(line - 1)]))));
  }
  Markup all;
  std::size_t shown = 0;
  for (const auto& [sum, row] : rows) {
    if (shown++ < most_hot_lines) all += row;
  }
  return all.empty() ? all : styled("div", "hot", heat_heading(*analysis.trace) + all);
}

Markup source_of(const Result& result, const Analysis& analysis, std::size_t index) {
  Markup all;
  for (std::size_t file = 0; analysis.trace && file < analysis.trace->sources.size(); ++file)
    all += listing_of(result, *analysis.trace, index, file);
  if (!analysis.assembly.empty()) all += folded("Assembly", plain("pre", analysis.assembly));
  return all;
}

}  // namespace cldyno
