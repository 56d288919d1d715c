#include "report/json/validity.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace cldyno {
namespace {

void insist(bool holds, std::string_view what) {
  if (!holds)
    fail(Exit::usage, "it is no whole report of cldyno's, since {}; write one with --json", what);
}

void check_launch(const Launch& launch) {
  const auto positive = [](std::int64_t size) { return size > 0; };
  insist(launch.piece.size() <= launch.global.size() && std::ranges::all_of(launch.piece, positive),
         "a launch has impossible pieces");
}

void check_device(const Device& device) {
  insist(device.is_opencl() || !device.features.empty(), "a device has no features");
  for (const Cache& cache : device.caches) insist(cache.instances > 0, "a cache has no instances");
}

}  // namespace

void check_report(const Report& report) {
  const std::size_t rows = report.results.size();
  const auto are_rows = [rows](const std::vector<std::size_t>& indices) {
    return std::ranges::all_of(indices, [rows](std::size_t index) { return index < rows; });
  };
  insist(rows != 0 || !report.peaks.empty(), "it has no results and no peaks");
  for (const Peaks& peaks : report.peaks) check_device(peaks.device);
  for (const auto* results : {&report.results, &report.limits}) {
    for (const Result& result : *results) {
      check_device(result.device);
      std::ranges::for_each(result.launches, check_launch);
      insist(result.status != Status::ok || !result.verdicts.empty(),
             "a row is ok with no verification");
      if (result.analysis) {
        for (const Cache& cache : result.analysis->machine.caches)
          insist(cache.instances > 0, "a cache has no instances");
      }
      if (!result.measurement) continue;
      insist(result.measurement->steps_timed > 0, "a row has no steps");
      insist(are_rows(result.measurement->ties), "a row ties with one that is missing");
    }
  }
  for (const Search& search : report.searches) {
    insist(rows != 0 && search.first_result <= rows && search.tried <= rows - search.first_result &&
               are_rows({search.winner.value_or(0)}) &&
               std::ranges::all_of(search.groups, are_rows),
           "a search names rows that are missing");
  }
  for (const Change& change : report.changes)
    insist(are_rows({change.before, change.after}), "a change names rows that are missing");
}

}  // namespace cldyno
