#include "features/report/changes.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <tuple>

#include "engine/ratio.hpp"
#include "engine/statistics.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Tuning or a new default may have changed the parameters, and so the id.
bool same_problem(const Result& a, const Result& b) {
  const auto key = [](const Result& result) {
    return std::tie(result.device.name, result.device.type, result.label, result.variables,
                    result.preset, result.threads, result.cold_caches, result.placement.end_to_end);
  };
  // End-to-end time is measured for all steps together, so the step counts must match too.
  return key(a) == key(b) && (!a.placement.end_to_end || a.steps == b.steps);
}

std::optional<std::size_t> earlier_match(const Result& result, const Report& first,
                                         std::size_t later_count) {
  const auto& old = first.results;
  auto found = std::ranges::find(old, result.id, &Result::id);
  if (found == old.end()) {
    // A standalone kernel is its own workload, so renaming the kernel renames the workload too.
    const bool single_pair = old.size() == 1 && later_count == 1;
    found = std::ranges::find_if(old, [&](const Result& other) {
      return same_problem(result, other) &&
             (result.inputs == other.inputs || result.workload != other.workload) &&
             ((single_pair &&
               (result.workload == other.workload || result.workload == result.kernel)) ||
              (result.workload == other.workload && result.kernel == other.kernel &&
               result.route == other.route));
    });
  }
  return found == old.end() ? std::nullopt
                            : std::optional(static_cast<std::size_t>(found - old.begin()));
}

// The rounds of two runs have nothing in common, so they get different numbers.
Rounds rounds_of(const Measurement& measured, std::int64_t sign) {
  Rounds rounds;
  for (const double seconds : measured.samples) {
    const std::int64_t number = sign * (std::ssize(rounds) + 1);
    rounds[number] = std::max(seconds, 1e-9) / static_cast<double>(measured.steps_timed);
  }
  return rounds;
}

void judge(const Measurement& before, const Measurement& after, double threshold, Change& change) {
  const bool both_end_to_end = before.seconds.end_to_end > 0 && after.seconds.end_to_end > 0;
  const double value =
      both_end_to_end ? before.seconds.end_to_end / after.seconds.end_to_end
                      : std::max(before.step_seconds, 1e-12) / std::max(after.step_seconds, 1e-12);
  // The samples time only the kernel, so an end-to-end speedup has no confidence interval.
  const Ratio ratio = both_end_to_end
                          ? Ratio{value, {}, {}, false}
                          : compare_rounds(rounds_of(before, -1), rounds_of(after, 1), value);
  const bool within_noise = ratio.low <= 1 && ratio.high >= 1;
  change = {change.before, change.after, value,
            ratio.low,     ratio.high,   value > 1 ? "faster" : "slower"};
  if (within_noise || std::max(value, 1 / value) <= 1 + threshold) change.verdict = "tie";
}

void add_changes(const Report& first, const Report& later, std::size_t shift, double threshold,
                 Report& all) {
  for (std::size_t i = 0; i < later.results.size(); ++i) {
    const Result& result = later.results[i];
    const auto before = earlier_match(result, first, later.results.size());
    if (!before) continue;
    const auto& earlier = first.results[*before].measurement;
    if (!earlier) continue;
    Change change{*before, shift + i, {}, {}, {}, "failed"};
    if (result.measurement) judge(*earlier, *result.measurement, threshold, change);
    all.changes.push_back(change);
  }
}

}  // namespace

Report compare_reports(const std::vector<Report>& reports, const std::vector<std::string>& names,
                       double threshold) {
  Report all;
  all.kind = Report::Kind::changes;
  for (std::size_t i = 0; i < reports.size(); ++i) {
    const std::size_t shift = all.results.size();
    if (i > 0) add_changes(reports.front(), reports[i], shift, threshold, all);
    for (Result result : reports[i].results) {
      result.origin = names[i];
      if (result.measurement) result.measurement->ties.clear();
      all.results.push_back(result);
    }
    // The newest come first, and are the ones drawn.
    all.peaks.insert(all.peaks.begin(), reports[i].peaks.begin(), reports[i].peaks.end());
    if (!reports[i].complete)
      all.notices.push_back(names[i] + " is from a run that did not finish");
  }
  if (std::ranges::any_of(all.changes,
                          [](const Change& change) { return change.speedup && !change.low; }))
    all.notices.emplace_back(
        "end-to-end times, and configurations with fewer than three samples, have no confidence "
        "interval and are judged by the threshold alone");
  return all;
}

}  // namespace cldyno
