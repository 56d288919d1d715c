// The levels of memory as a chain of boxes, with the traffic and the use of each link between them.
#include "report/html/sections.hpp"
#include "report/text/analysis_tables.hpp"
#include "report/text/phrases.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

Markup box_of(const std::string& name, const std::string& detail, const std::string& colour) {
  return styled("div", "box " + colour, plain("b", name) + plain("span", detail));
}

Markup link_of(const Level& level, bool is_bound) {
  Markup link = plain("b", level.fraction ? percent_text(level.fraction) + " of peak" : "");
  link += tag(
      "span",
      {{"class", "pipe"},
       {"style", fmt::format("--part:{:.0f}%", 100 * std::min(1.0, level.fraction.value_or(0)))}},
      {});
  link += plain("span", format_bytes(level.bytes));
  if (level.timed) link += plain("span", format_rate(level.bytes_per_second, "B"));
  link += styled("span", "faint", name_of(level.basis));
  return styled("div", "link " + level.name + (is_bound ? " bound" : ""), link);
}

std::string capacity_text(const Analysis& analysis, const std::string& level) {
  const Cache* cache = find_named(analysis.machine.caches, level);
  return cache == nullptr ? "" : trimmed(cache_text(*cache).substr(level.size()));
}

}  // namespace

Markup memory_of(const Result& result, const Analysis& analysis, std::size_t /*index*/) {
  if (!result.roofline) return {};
  const Roofline& roofline = *result.roofline;
  const std::string compute =
      roofline.compute_fraction ? percent_text(roofline.compute_fraction) + " of peak FLOP/s" : "";
  Markup chain = box_of(units_text(result.device, result.threads), compute,
                        roofline.is_compute_bound() ? "bound" : "");
  for (const Level& level : roofline.levels) {
    const Markup link = link_of(level, level.name == roofline.bound);
    const Markup box = box_of(level.name, capacity_text(analysis, level.name), level.name);
    chain = level.name == "local" ? box + link + chain : chain + link + box;
  }
  return (roofline.levels.empty()
              ? Markup()
              : styled("figure", "memory", chain) +
                    remark("Each link shows its traffic per step, in both directions together.")) +
         styled("details", "card",
                plain("summary", "Traffic, counts and assumptions") +
                    table_of(levels_table(result, roofline), levels_alignment) +
                    table_of(facts_table(result, analysis), "ll", false));
}

}  // namespace cldyno
