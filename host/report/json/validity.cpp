// Checks of what the renderers assume about a report, which an edited or damaged file may violate.
#include "report/json/json.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace cldyno {
namespace {

void require_valid(bool holds, std::string_view what) {
  if (!holds)
    fail(Exit::usage, "it is not a valid cldyno report, since {}; write one with --json", what);
}

void check_launch(const Launch& launch) {
  const auto positive = [](std::int64_t size) { return size > 0; };
  require_valid(
      launch.piece.size() <= launch.global.size() && std::ranges::all_of(launch.piece, positive),
      "a launch has impossible pieces");
}

void check_device(const Device& device) {
  require_valid(device.is_opencl() || !device.features.empty(), "a device has no features");
  for (const Cache& cache : device.caches)
    require_valid(cache.instances > 0, "a cache has no instances");
}

}  // namespace

void check_report(const Report& report) {
  const std::size_t count = report.results.size();
  const auto in_range = [count](const std::vector<std::size_t>& indices) {
    return std::ranges::all_of(indices, [count](std::size_t index) { return index < count; });
  };
  require_valid(count != 0 || !report.peaks.empty() || report.application,
                "it has no results, no peaks and no application");
  require_valid(!report.application ||
                    (report.application->wall_seconds > 0 && report.wall_seconds > 0 && count == 0),
                "its recording has no wall clock, or has results");
  for (const Peaks& peaks : report.peaks) check_device(peaks.device);
  for (const auto* results : {&report.results, &report.limits}) {
    for (const Result& result : *results) {
      check_device(result.device);
      std::ranges::for_each(result.launches, check_launch);
      require_valid(result.status != Status::ok || !result.error_summaries.empty(),
                    "a result is ok with no verification");
      if (result.analysis) {
        for (const Cache& cache : result.analysis->machine.caches)
          require_valid(cache.instances > 0, "a cache has no instances");
      }
      if (!result.measurement) continue;
      require_valid(result.measurement->steps_timed > 0, "a result has no steps");
      require_valid(in_range(result.measurement->ties), "a result ties with one that is missing");
    }
  }
  for (const Search& search : report.searches) {
    require_valid(count != 0 && search.first_result < count &&
                      search.tried <= count - search.first_result &&
                      in_range({search.winner.value_or(0), search.overall.value_or(0),
                                search.unbeaten.value_or(0)}) &&
                      in_range(search.rivals) && std::ranges::all_of(search.groups, in_range),
                  "a search names results that are missing");
  }
  for (const Change& change : report.changes)
    require_valid(in_range({change.before, change.after}),
                  "a change names results that are missing");
}

}  // namespace cldyno
