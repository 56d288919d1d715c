// The top of a page: how each configuration performed, and what to do next.
#include "report/html/sections.hpp"
#include "report/text/analysis_tables.hpp"
#include "report/text/phases_text.hpp"
#include "report/text/phrases.hpp"
#include "report/text/tuning_tables.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// With more configurations than this, the cards start closed and show only their first finding.
constexpr std::size_t max_open_cards = 2;

Markup finding_of(const Finding& finding) {
  const std::string gain = gain_text(finding);
  const Markup badge = gain.empty() ? Markup() : styled("span", "badge", gain);
  return plain("li", plain("b", finding.summary) + " " + badge +
                         plain("p", prose(finding.evidence)) +
                         styled("p", "next", prose(finding.next_step)));
}

std::string bound_text(const Roofline& roofline) {
  if (roofline.bound.empty()) return {};
  const std::string ceiling =
      roofline.is_compute_bound() ? "peak FLOP/s" : "peak " + roofline.bound + " bandwidth";
  if (!roofline.headroom) return fmt::format("The nearest ceiling is likely to be {}.", ceiling);
  const std::string fraction = percent_text(1 / *roofline.headroom);
  // Further from its nearest ceiling, a kernel waits for something else.
  if (*roofline.headroom > 1 / 0.6)
    return fmt::format("No ceiling is reached. The nearest is {}, at {}.", ceiling, fraction);
  return fmt::format("{}, at {} of {}.",
                     roofline.is_compute_bound() ? "Compute-bound" : "Memory-bound", fraction,
                     ceiling);
}

Markup faults_of(const Inspection& found) {
  if (!found.not_checked.empty())
    return remark("Not checked for races and bad accesses: " + found.not_checked);
  Markup items;
  for (const Fault& fault : found.faults)
    items += plain("li", plain("b", fmt::format("{}:{}: ", fault.place.file, fault.place.line)) +
                             fault.message + plain("pre", fault.place.text));
  return items.empty() ? remark(fmt::format("No faults in {} of {} work-groups.",
                                            found.groups_checked, found.groups))
                       : plain("ol", items);
}

Markup card_of(const Result& result, bool open) {
  Markup head =
      plain("b", configuration_text(result)) + " " +
      styled("span", succeeded(result.status) ? "badge" : "badge bad", name_of(result.status));
  Markup body = remark(trimmed(device_text(result.device) + " " + values_text(result.params)));
  if (const auto& measured = result.measurement) {
    head += Markup(" ") + styled("span", "speed", speed_text(result, *measured));
    if (measured->fraction_of_peak && !result.analysis)
      body += plain("p", prose(limit_text(*measured)));
    if (measured->power) body += remark("Power: " + power_text(*measured->power));
  }
  if (result.analysis && result.roofline)
    body += styled("p", "verdict", bound_text(*result.roofline));
  if (!result.message.empty()) body += plain("pre", result.message);
  if (const std::string rest = not_compared_text(result); !rest.empty())
    body += remark("Not compared: " + rest);
  body += table_of(launch_times_table({result}), launch_times_alignment);
  if (result.inspection) body += faults_of(*result.inspection);
  if (result.analysis && !result.analysis->findings.empty()) {
    const auto& findings = result.analysis->findings;
    Markup items;
    for (const Finding& finding : findings) items += finding_of(finding);
    body += plain("ol", items);
    if (!open) head += styled("span", "lead", finding_title(findings.front()));
  }
  return folded(head, body, open || !succeeded(result.status));
}

}  // namespace

Markup summary_of(const Report& report) {
  Markup all;
  for (const Change& change : report.changes) {
    if (change.verdict == SpeedVerdict::slower || change.verdict == SpeedVerdict::failed)
      all += styled("span", "badge bad",
                    configuration_text(report.results[change.after]) + ": " +
                        name_of(change.verdict)) +
             " ";
  }
  all += table_of(changes_table(report), "llrrll");
  for (const Search& search : report.searches) {
    all += search.winner ? card_of(report.results[*search.winner], true)
                         : plain("p", "Winner: " + winner_text(report, search) + ".");
    if (const std::string gain = winner_gain_text(report, search); !gain.empty())
      all += plain("p", "The winner is " + gain + ".");
    for (const std::size_t rival : search.rivals) all += card_of(report.results[rival], false);
  }
  for (std::size_t i = 0; report.searches.empty() && i < report.results.size(); ++i)
    all += card_of(report.results[i], report.results.size() <= max_open_cards);
  for (const std::string& notice : report.notices) all += remark("Note: " + notice);
  return all;
}

Markup pictures_of(const Report& report) {
  Markup all;
  for (const Result& result : report.results) {
    if (!result.picture || !result.measurement) continue;
    const Markup image = tag("img",
                             {{"src", "data:image/png;base64," + result.picture->png_base64},
                              {"alt", result.picture->caption}},
                             {});
    all += plain("figure",
                 image + plain("figcaption",
                               plain("b", configuration_text(result)) +
                                   fmt::format(" after {}, {}",
                                               counted(result.measurement->steps_timed, "step"),
                                               result.picture->caption)));
  }
  return all.empty() ? all : styled("div", "pictures", all);
}

}  // namespace cldyno
