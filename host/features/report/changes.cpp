#include "features/report/changes.hpp"

#include <cmath>
#include <set>

#include "engine/results/statistics.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// The launches of one run share its luck, so their number does not narrow the doubt. A change
// counts only if it exceeds their spread too, and if the median agrees with the mean.
void judge_hotspot(const Hotspot& before, const Hotspot& after, double threshold,
                   HotspotChange& change) {
  change.verdict = SpeedVerdict::inconclusive;
  if (before.seconds <= 0 || after.seconds <= 0 || before.timed <= 0 || after.timed <= 0) return;
  const auto per_launch = [](const Hotspot& kernel) {
    return kernel.seconds / static_cast<double>(kernel.timed + kernel.estimated);
  };
  const double speedup = per_launch(before) / per_launch(after);
  if (before.is_upper_bound || after.is_upper_bound) return;
  change.speedup = speedup;
  if (!before.spread || !after.spread || !before.median_seconds || !after.median_seconds) return;
  const double of_medians = *before.median_seconds / *after.median_seconds;
  const double low = std::min(speedup, of_medians);
  const double high = std::max(speedup, of_medians);
  const double doubt = 1 + std::max(threshold, *before.spread + *after.spread);
  if (low > doubt) change.verdict = SpeedVerdict::faster;
  if (high < 1 / doubt) change.verdict = SpeedVerdict::slower;
  if (high <= 1 + threshold && low >= 1 / (1 + threshold)) change.verdict = SpeedVerdict::tie;
}

// An edit gives a kernel's program a new identity. So a kernel that has no match with the same
// program is matched with the hottest of its name that is left.
std::vector<const Hotspot*> matches_in(const Application& later, const Application& first) {
  std::vector<const Hotspot*> matches(first.kernels.size());
  std::set<const Hotspot*> taken;
  for (const bool needs_program : {true, false}) {
    for (std::size_t i = 0; i < matches.size(); ++i) {
      for (const Hotspot& after : later.kernels) {
        if (matches[i] == nullptr && after.name == first.kernels[i].name &&
            (!needs_program || after.program == first.kernels[i].program) &&
            taken.insert(&after).second)
          matches[i] = &after;
      }
    }
  }
  return matches;
}

std::vector<HotspotChange> hotspot_changes(const Application& first, const Application& later,
                                           const std::string& origin, double threshold) {
  const auto seconds_of = [](const Hotspot& kernel) {
    return kernel.timed != 0 ? std::optional(kernel.seconds) : std::nullopt;
  };
  const auto matches = matches_in(later, first);
  std::vector<HotspotChange> changes;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const Hotspot& before = first.kernels[i];
    HotspotChange& change = changes.emplace_back(HotspotChange{before.display_name,
                                                               origin,
                                                               before.launches,
                                                               0,
                                                               seconds_of(before),
                                                               {},
                                                               {},
                                                               SpeedVerdict::gone});
    if (const Hotspot* after = matches[i]) {
      change.launches_after = after->launches;
      change.seconds_after = seconds_of(*after);
      judge_hotspot(before, *after, threshold, change);
    }
  }
  for (const Hotspot& after : later.kernels) {
    if (!contains(matches, &after))
      changes.push_back({after.display_name,
                         origin,
                         0,
                         after.launches,
                         {},
                         seconds_of(after),
                         {},
                         SpeedVerdict::added});
  }
  // One run of each has no spread to judge the wall clock by.
  changes.push_back({"(wall clock)", origin, 0, 0, first.wall_seconds, later.wall_seconds,
                     first.wall_seconds / later.wall_seconds});
  return changes;
}

// Tuning or a new default may have changed the parameters, and so the id. This text stays the same.
std::string problem_key(const Result& result, const ChangeOptions& options) {
  // End-to-end time is measured for all steps together, so the step counts must match too.
  std::string key = fmt::format("{}\n{} {} {}", result.label, result.preset, result.cold_caches,
                                result.placement.end_to_end ? result.steps : 0);
  for (const auto& [name, value] : result.variables)
    key += fmt::format(" {}={}", name, value.real());
  if (options.across_devices) return key;
  return fmt::format("{}\n{} {} {}", key, result.device.name, name_of(result.device.type),
                     result.threads);
}

// A Baseline finds the result in the first report that a later one repeats.
class Baseline {
 public:
  Baseline(const Report& first, const ChangeOptions& options)
      : old_(first.results), options_(options) {
    for (std::size_t i = 0; i < old_.size(); ++i) {
      by_id_.emplace(old_[i].id, i);
      by_problem_.emplace(problem_key(old_[i], options), i);
    }
  }

  [[nodiscard]] std::optional<std::size_t> match(const Result& result,
                                                 std::size_t later_count) const {
    if (by_id_.contains(result.id)) return by_id_.at(result.id);
    // A standalone kernel is its own workload, so renaming the kernel renames the workload too.
    const bool single_pair = old_.size() == 1 && later_count == 1;
    std::optional<std::size_t> found;
    for (auto [at, end] = by_problem_.equal_range(problem_key(result, options_)); at != end; ++at) {
      const Result& other = old_[at->second];
      const bool same_workload = result.workload == other.workload;
      const bool same_kernel =
          (single_pair && (same_workload || result.workload == result.kernel)) ||
          (same_workload && result.kernel == other.kernel && result.route == other.route);
      if (!same_kernel || (same_workload && result.inputs != other.inputs)) continue;
      if (result.device.type == other.device.type) return at->second;
      found = found.value_or(at->second);
    }
    return found;
  }

 private:
  const std::vector<Result>& old_;
  const ChangeOptions& options_;
  std::map<std::string, std::size_t> by_id_;
  std::multimap<std::string, std::size_t> by_problem_;
};

// Returns the fraction of its cores that a run lost to other programs, beyond what the other run
// lost. The same code uses as many cores each time, so there a drop in them tells too.
double cores_lost(const Result& run, const Result& peer) {
  const Measurement own = run.measurement.value_or(Measurement());
  const Measurement others = peer.measurement.value_or(Measurement());
  constexpr double usual_variation = 0.1;
  if (!run.device.on_host_cores()) return 0;
  double lost = own.contention.value_or(0) - others.contention.value_or(0);
  if (run.id == peer.id && run.source_hash == peer.source_hash && others.seconds.cores > 0)
    lost = std::max(lost, 1 - own.seconds.cores / others.seconds.cores);
  return lost > usual_variation ? std::min(lost, 0.99) : 0;
}

void judge(const Result& old, const Result& result, double threshold, Change& change, Report& all) {
  if (!old.measurement || !result.measurement) return;
  const Measurement& before = *old.measurement;
  const Measurement& after = *result.measurement;
  const bool both_end_to_end = before.seconds.end_to_end > 0 && after.seconds.end_to_end > 0;
  const double value =
      both_end_to_end ? before.seconds.end_to_end / after.seconds.end_to_end
                      : std::max(before.step_seconds, 1e-12) / std::max(after.step_seconds, 1e-12);
  // The samples time only the kernel, so an end-to-end speedup has no confidence interval.
  Ratio ratio = both_end_to_end ? Ratio{value, {}, {}, false}
                                : compare_runs(before.samples, after.samples, value);
  const double lost_before = cores_lost(old, result);
  const double lost_after = cores_lost(result, old);
  if (lost_before + lost_after > 0) {
    // A thread that loses its core also holds up the others, so the loss can count twice.
    ratio.low = ratio.low.value_or(value) * std::pow(1 - lost_before, 2);
    ratio.high = ratio.high.value_or(value) / std::pow(1 - lost_after, 2);
    const std::string notice =
        "a run lost cores to other programs, which widens its intervals; run both again on an idle "
        "machine, or interleave them with `compare --fail-on-slowdown`";
    if (!contains(all.notices, notice)) all.notices.push_back(notice);
  }
  change = {change.before, change.after, value,
            ratio.low,     ratio.high,   verdict_on(ratio, threshold)};
}

void add_changes(const Report& first, const Report& later, std::size_t shift,
                 const ChangeOptions& options, Report& all) {
  const Baseline baseline(first, options);
  for (std::size_t i = 0; i < later.results.size(); ++i) {
    const Result& result = later.results[i];
    const auto before = baseline.match(result, later.results.size());
    if (!before || !first.results[*before].measurement) continue;
    Change change{*before, shift + i, {}, {}, {}, SpeedVerdict::failed};
    judge(first.results[*before], result, options.threshold, change, all);
    all.changes.push_back(change);
  }
}

}  // namespace

std::vector<std::size_t> missing_baselines(const Report& compared) {
  std::map<std::size_t, std::set<std::string>> matched_in;
  for (const Change& change : compared.changes)
    matched_in[change.before].insert(compared.results[change.after].origin);
  std::set<std::string> later;
  for (const Result& result : compared.results) later.insert(result.origin);
  std::vector<std::size_t> missing;
  for (std::size_t i = 0; later.size() > 1 && i < compared.results.size(); ++i) {
    const Result& result = compared.results[i];
    if (result.origin == compared.results.front().origin && result.measurement &&
        matched_in[i].size() < later.size() - 1)
      missing.push_back(i);
  }
  return missing;
}

Report compare_reports(const std::vector<Report>& reports, const std::vector<std::string>& names,
                       const ChangeOptions& options) {
  Report all;
  all.kind = Report::Kind::changes;
  for (std::size_t i = 0; i < reports.size(); ++i) {
    const std::size_t shift = all.results.size();
    if (i > 0) add_changes(reports.front(), reports[i], shift, options, all);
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
  if (const auto missing = missing_baselines(all); !missing.empty())
    all.notices.push_back(fmt::format("a later report lacks {} of {}, such as {}",
                                      counted(missing.size(), "configuration"), names.front(),
                                      all.results[missing.front()].name()));
  return all;
}

Report compare_recordings(const std::vector<Report>& reports, const std::vector<std::string>& names,
                          double threshold) {
  std::vector<const Application*> applications;
  for (std::size_t i = 0; i < reports.size(); ++i) {
    const auto& application = reports[i].application;
    if (!application)
      fail(Exit::usage,
           "{} is no recording, so it cannot be compared with one; give only files from `cldyno "
           "record`",
           names[i]);
    applications.push_back(&*application);
  }
  Report all = reports.back();
  Application last = *applications.back();
  last.changes.clear();
  for (std::size_t i = 1; i < reports.size(); ++i) {
    append(last.changes,
           hotspot_changes(*applications.front(), *applications[i], names[i], threshold));
    if (applications[i]->command != applications.front()->command)
      all.notices.push_back(
          fmt::format("{} and {} are recordings of different commands", names.front(), names[i]));
  }
  all.application = last;
  return all;
}

}  // namespace cldyno
