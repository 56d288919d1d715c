#include "engine/timeline_bandwidth.hpp"

#include <algorithm>
#include <cmath>

namespace cldyno {
namespace {

// The bytes are those that the workload declares, or else the compulsory traffic.
std::optional<double> bytes_per_launch(const Result& result, const Span& span) {
  const auto in_step = [&](const Launch& launch) { return launch.when == When::each_step; };
  const auto is_it = [&](const Launch& launch) {
    return in_step(launch) && launch.entry == span.name;
  };
  if (!result.measurement || (std::ranges::none_of(result.launches, is_it) &&
                              (span.name != "commands" || result.placement.end_to_end)))
    return std::nullopt;
  std::int64_t launches = 0;
  bool alike = std::ranges::count_if(result.launches, in_step) == 1;
  for (const Launch& launch : result.launches) {
    launches += in_step(launch) ? count_of(piece_counts(launch)) : 0;
    alike = alike &&
            (launch.piece.empty() || count_of(piece_counts(launch)) == 1 ||
             count_of(piece_counts(launch)) * count_of(launch.piece) == count_of(launch.global));
  }
  // Nothing tells how a step's bytes divide among launches that differ.
  if (!alike && span.name != "commands") return std::nullopt;
  double bytes =
      result.measurement->rates.bytes_per_second.value_or(0) * result.measurement->step_seconds;
  if (bytes == 0 && result.analysis && result.analysis->trace)
    bytes = result.analysis->trace->compulsory_bytes;
  return bytes > 0 ? std::optional(bytes / static_cast<double>(launches * result.chunks))
                   : std::nullopt;
}

}  // namespace

void add_bandwidth(Report& report) {
  constexpr int bins = 24;
  double low = HUGE_VAL;
  double high = 0;
  for (Span& span : report.timeline) {
    if (span.track == host_track || span.end <= span.start || !span.result ||
        *span.result >= report.results.size())
      continue;
    const auto bytes = bytes_per_launch(report.results[*span.result], span);
    if (!bytes) continue;
    const double rate = *bytes * static_cast<double>(span.count) / (span.end - span.start);
    span.bytes_per_second = rate;
    low = std::min(low, rate / 1.1);
    high = std::max(high, rate * 1.1);
  }
  if (high == 0) return;
  const auto edge = [&](int bin) {
    return low * std::pow(high / low, static_cast<double>(bin) / bins);
  };
  for (int bin = 0; bin < bins; ++bin) report.bandwidth.push_back({edge(bin), edge(bin + 1)});
  for (const Span& span : report.timeline) {
    if (span.bytes_per_second)
      std::ranges::lower_bound(report.bandwidth, *span.bytes_per_second, {}, &Bin::high)->seconds +=
          span.end - span.start;
  }
}

}  // namespace cldyno
