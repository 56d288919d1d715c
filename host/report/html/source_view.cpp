// Kernel source, annotated with each line's simulated accesses and loops.
#include "report/html/sections.hpp"
#include "report/text/analysis_tables.hpp"
#include "report/text/phrases.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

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

Markup listing_of(const Result& result, const Trace& trace, const SourceText& source) {
  std::map<std::int64_t, Markup> notes;
  for (const Loop& loop : trace.loops) {
    if (loop.file == source.file) notes[loop.line] += styled("span", "note", loop_text(loop));
  }
  for (const LineAccess& access : trace.accesses) {
    if (access.site.file == source.file) notes[access.site.line] += access_note(result, access);
  }
  const double slots =
      trace.total(&LineWork::instructions) + trace.total(&LineWork::idle_instructions);
  for (const LineWork& work : trace.lines) {
    if (work.file == source.file && work.idle_instructions > 0.05 * slots)
      notes[work.line] += styled("span", "note bad",
                                 fmt::format("divergence: {} of the warps' lanes are idle",
                                             percent_text(work.idle_instructions / slots)));
  }
  Markup lines;
  std::int64_t number = 0;
  for (const std::string& line : lines_of(source.text)) {
    const Markup code = plain("code", line.empty() ? " " : line);
    const bool noted = notes.contains(++number);
    lines += styled("li", noted ? "noted" : "", noted ? code + notes[number] : code);
  }
  return remark(source.file) + styled("div", "scrolls", styled("ol", "source", lines));
}

}  // namespace

Markup sources_of(const Report& report) {
  Markup all;
  for (const Result& result : report.results) {
    if (!result.analysis || !result.analysis->trace) continue;
    const Trace& trace = *result.analysis->trace;
    Markup listings = plain(
        "summary", plain("b", configuration_text(result)) + " on " + device_text(result.device));
    for (const SourceText& source : trace.sources) listings += listing_of(result, trace, source);
    Markup::Attributes attributes{{"class", "card"}};
    if (report.results.size() == 1) attributes.emplace_back("open", "");
    all += tag("details", attributes, listings);
  }
  return all;
}

}  // namespace cldyno
