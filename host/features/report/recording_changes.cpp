#include "features/report/recording_changes.hpp"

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
  const double speedup = before.seconds / static_cast<double>(before.timed) /
                         (after.seconds / static_cast<double>(after.timed));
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

std::vector<HotspotChange> hotspot_changes(const Application& first, const Application& later,
                                           const std::string& origin, double threshold) {
  std::vector<HotspotChange> changes;
  for (const Hotspot& before : first.kernels) {
    HotspotChange& change = changes.emplace_back(HotspotChange{
        before.name, origin, before.launches, 0, before.seconds, {}, {}, SpeedVerdict::gone});
    if (const Hotspot* after = find_named(later.kernels, before.name)) {
      change.launches_after = after->launches;
      change.seconds_after = after->seconds;
      judge_hotspot(before, *after, threshold, change);
    }
  }
  for (const Hotspot& after : later.kernels) {
    if (find_named(first.kernels, after.name) == nullptr)
      changes.push_back(
          {after.name, origin, 0, after.launches, {}, after.seconds, {}, SpeedVerdict::added});
  }
  // One run of each has no spread to judge the wall clock by.
  changes.push_back({"(wall clock)", origin, 0, 0, first.wall_seconds, later.wall_seconds,
                     first.wall_seconds / later.wall_seconds});
  return changes;
}

}  // namespace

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
