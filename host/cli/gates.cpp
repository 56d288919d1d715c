#include "cli/gates.hpp"

#include "cli/console.hpp"
#include "engine/expand/expansion.hpp"
#include "features/report/changes.hpp"

namespace cldyno {
namespace {

template <class AnyChange>
const AnyChange* first_with(const std::vector<AnyChange>& changes, SpeedVerdict verdict) {
  const auto found = std::ranges::find(changes, verdict, &AnyChange::verdict);
  return found == changes.end() ? nullptr : &*found;
}

const HotspotChange* first_hotspot_with(const Report& report, SpeedVerdict verdict) {
  return report.application ? first_with(report.application->changes, verdict) : nullptr;
}

// Returns the first thing that the report leaves unproven, or an empty string.
std::string unproven_in(const Report& report) {
  std::vector<const Result*> judged;
  for (const Search& search : report.searches) {
    const auto fastest = search.winner ? search.winner : search.unbeaten;
    if (!fastest) return "the search has no winner";
    judged.push_back(&report.results.at(*fastest));
  }
  for (const Result& result : report.results) {
    if (report.searches.empty()) judged.push_back(&result);
  }
  if (const auto missing = missing_baselines(report); !missing.empty())
    return report.results[missing.front()].name() + " is missing from a later report";
  if (const Change* change = first_with(report.changes, SpeedVerdict::inconclusive))
    return "the comparison of " + report.results[change->after].name() + " is inconclusive";
  for (const SpeedVerdict verdict : {SpeedVerdict::inconclusive, SpeedVerdict::gone}) {
    if (const HotspotChange* change = first_hotspot_with(report, verdict))
      return fmt::format("{} is {} in {}", change->name, name_of(verdict), change->origin);
  }
  for (const Result* result : judged) {
    if (result->status == Status::unverified) return result->name() + " is unverified";
    if (const auto& outputs = result->coverage.relies_on; !outputs.empty())
      return result->name() + " relies on the initial values of " + join(outputs);
  }
  return {};
}

}  // namespace

void Gates::adopt(const Experiment& experiment, ReportFiles& files) {
  const auto workload = load_target(experiment).workload;
  strict = workload->verify.strict;
  fail_on_slowdown = fail_on_slowdown || workload->report.fail_on_slowdown;
  if (files.markdown.empty()) files.markdown = workload->report.markdown;
}

Exit Gates::exit_for(const Report& report, Exit ungated) const {
  if (ungated != Exit::success) return ungated;
  if (fail_on_slowdown && (first_with(report.changes, SpeedVerdict::slower) != nullptr ||
                           first_with(report.changes, SpeedVerdict::failed) != nullptr ||
                           first_hotspot_with(report, SpeedVerdict::slower) != nullptr))
    return Exit::slowdown;
  const std::string unproven = strict ? unproven_in(report) : "";
  if (unproven.empty()) return Exit::success;
  print_error(unproven + ", which --strict does not accept");
  return Exit::unproven;
}

}  // namespace cldyno
