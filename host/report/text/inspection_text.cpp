// The report of `check`.
#include "report/text/phrases.hpp"
#include "report/text/renderers.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::string place_text(const SourceLine& place) {
  return fmt::format("{}:{}", place.file, place.line);
}

std::string fault_text(const Fault& fault) {
  std::string text = fmt::format("{}: {}\n", place_text(fault.place), fault.message);
  if (!fault.place.text.empty()) text += fmt::format("    {}\n", fault.place.text);
  std::vector<std::string> details;
  if (!fault.item.empty()) details.push_back("in work-item " + to_text(fault.item));
  if (!fault.other_item.empty())
    details.push_back("against work-item " + to_text(fault.other_item));
  if (fault.reports > 1) details.push_back(fmt::format("and {} more like it", fault.reports - 1));
  if (!details.empty()) text += "  " + join(details) + "\n";
  if (fault.other && place_text(*fault.other) != place_text(fault.place))
    text += fmt::format("  the other work-item is at {}\n    {}\n", place_text(*fault.other),
                        fault.other->text);
  return text;
}

std::string coverage_text(const Result& result, const Inspection& found) {
  const std::string groups = counted(found.groups, "work-group");
  const std::string steps = counted(result.steps, "step");
  std::string text = found.part.empty()
                         ? "the whole launch of " + groups
                         : fmt::format("{} of {}, {}", found.groups_checked, groups, found.part);
  if (result.steps > found.steps_checked)
    text += fmt::format(", in the first {} of {}", found.steps_checked, steps);
  if (!found.races_checked) text += "; races not checked in full";
  return found.uninitialised_checked ? text : text + "; uninitialised values not checked in full";
}

std::string values_verdict(const Result& result) {
  if (result.status != Status::ok) return name_of(result.status) + ": " + result.message;
  if (!result.message.empty()) return result.message;
  const std::string rest = not_compared_text(result);
  return "ok: the simulator's outputs agree with " + result.reference +
         (rest.empty() ? "" : "; not compared: " + rest);
}

}  // namespace

std::string render_inspection(const Report& report) {
  std::string text = problem_text(report.results) + "\n";
  bool partial = false;
  for (const Result& result : report.results) {
    const std::string name = result.name();
    if (!result.inspection) {
      text += fmt::format("{}: {}\n", name, name_of(result.status));
      continue;
    }
    const Inspection& found = *result.inspection;
    for (const Fault& fault : found.faults) text += "\n" + fault_text(fault);
    text += fmt::format("{}{}: {}; checked {}\n", found.faults.empty() ? "" : "\n", name,
                        found.faults.empty() ? "no faults" : counted(found.faults.size(), "fault"),
                        coverage_text(result, found));
    if (found.faults.empty() && !result.error_summaries.empty())
      text += "  " + values_verdict(result) + "\n";
    partial = partial || !found.part.empty();
  }
  return partial ? text + "\nSmaller sizes or a larger --budget check more of the launch.\n" : text;
}

}  // namespace cldyno
