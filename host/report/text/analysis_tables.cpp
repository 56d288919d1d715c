#include "report/text/analysis_tables.hpp"

#include <cmath>

#include "report/text/phrases.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

std::optional<double> items_of(const Result& result) {
  return result.measurement ? result.measurement->items_per_step() : std::nullopt;
}

// Counts are per item where the workload declares items, and otherwise per step.
std::string per_unit_text(const Result& result) {
  return items_of(result) ? "per " + singular(result.unit) : "per step";
}

std::string stride_text(const Stride& stride) {
  const std::array<std::string, 5> words{"", "uniform", "unit stride",
                                         fmt::format("stride {} B", stride.bytes), "random"};
  return words.at(static_cast<std::size_t>(stride.pattern));
}

void add_counters(const Counters& counters, Table& table) {
  std::vector<std::string> parts;
  if (counters.occupancy) parts.push_back("achieved occupancy " + percent_text(counters.occupancy));
  if (counters.warp_instructions)
    parts.push_back(format_figure(*counters.warp_instructions) + " warp instructions per step");
  if (counters.bank_conflicts)
    parts.push_back(format_figure(*counters.bank_conflicts) + " bank conflicts per step");
  if (!parts.empty()) table.push_back({"counters", join(parts) + " (measured)"});
  std::multimap<double, std::string, std::greater<>> stalls;
  for (const auto& [reason, fraction] : counters.stalls) stalls.emplace(fraction, reason);
  parts.clear();
  for (const auto& [fraction, reason] : stalls) {
    if (fraction >= 0.01) parts.push_back(reason + " " + percent_text(fraction));
  }
  if (!parts.empty())
    table.push_back({"stalls", join(parts) + " of the resident warps (measured)"});
}

void add_counts(const Result& result, const Analysis& analysis, const Trace& trace, Table& table) {
  const double items = items_of(result).value_or(1);
  const auto each = [&](double count) { return format_figure(count / items); };
  table.push_back({"operations", fmt::format("{} FLOP, {} loads{} and {} stores {} (simulated)",
                                             each(trace.operations.flops), each(trace.loads),
                                             result.device.is_opencl()
                                                 ? ", " + each(trace.operations.index_operations) +
                                                       " index operations"
                                                 : "",
                                             each(trace.stores), per_unit_text(result))});
  std::string occupancy;
  if (analysis.occupancy) occupancy = ", occupancy " + percent_text(analysis.occupancy);
  if (analysis.occupancy_limit != OccupancyLimit::none)
    occupancy += ", limited by " + name_of(analysis.occupancy_limit);
  // Intel's GPUs have several compute units in each of the model's.
  const std::int64_t per_core =
      analysis.machine.warp == 0
          ? 1
          : std::max<std::int64_t>(1, result.threads / analysis.machine.units);
  table.push_back(
      {"busy",
       fmt::format("{:.1f} of {}{} (simulated)", trace.busy_units * static_cast<double>(per_core),
                   units_text(result.device, analysis.machine.units * per_core), occupancy)});
  if (trace.warp_instructions > 0) {
    const double lanes = trace.warp_instructions * static_cast<double>(analysis.machine.warp);
    table.push_back(
        {"warps", fmt::format("{} instructions per step, with {} of their lanes active, and {} "
                              "bank conflicts (simulated)",
                              format_figure(trace.warp_instructions),
                              percent_text(trace.total(&LineWork::instructions) / lanes),
                              format_figure(trace.total(&LineAccess::bank_conflicts)))});
  }
  table.push_back(
      {"caches", caches_text(analysis.machine.caches) +
                     (analysis.uses_device_caches ? "" : ", set by --simulate-caches")});
  if (result.roofline && !result.roofline->levels.empty() &&
      result.roofline->levels.back().bytes < trace.compulsory_bytes / 2)
    table.push_back(
        {"", "the data stays in them from the step before; --cold-caches empties them"});
  if (trace.operations.private_accesses > 0)
    table.push_back(
        {"private", fmt::format("{} accesses to private arrays {}, whose traffic is not simulated",
                                each(trace.operations.private_accesses), per_unit_text(result))});
  table.push_back({"order", analysis.order});
  if (trace.simulated_fraction < 1)
    table.push_back(
        {"", fmt::format(
                 "extrapolated from {} of the accesses, assuming that all work-groups are alike",
                 percent_text(trace.simulated_fraction, trace.simulated_fraction < 0.1 ? 2 : 0))});
  if (trace.simulated_fraction < 0.1)
    table.push_back({"", "the simulated caches may not have filled; raise --simulation-budget"});
}

}  // namespace

Table peaks_table(const std::vector<Peaks>& all) {
  Table table{{"ceiling"}};
  for (const Peaks& peaks : all)
    table.front().push_back(peaks.device.is_opencl() ? "OpenCL " + name_of(peaks.device.type)
                                                     : "OpenMP");
  const auto add = [&](const std::string& title, const auto member, const std::string& name,
                       std::string_view unit) {
    std::vector<std::string> row{title};
    for (const Peaks& peaks : all) {
      const auto value = ceiling(peaks.*member, name);
      row.push_back(value && unit.empty() ? format_seconds(*value) : rate_text(value, unit));
    }
    if (std::ranges::count(row, "") < std::ssize(all)) table.push_back(row);
  };
  for (const char* precision : {"float", "double"}) {
    for (const std::string kind : {"scalar", "vector", "FMA"})
      add(fmt::format("{}, {}", precision, kind), &Peaks::flops_per_second,
          lowercase(kind) + "_" + precision, "FLOP");
  }
  for (const char* name : {"local", "L1", "L2", "L3", "DRAM", "upload", "download"})
    add(name, &Peaks::bytes_per_second, name, "B");
  add("launch latency, queued to started", &Peaks::launch_seconds, "latency", "");
  add("launch interval, back to back", &Peaks::launch_seconds, "interval", "");
  table.push_back({"measured"});
  for (const Peaks& peaks : all)
    table.back().push_back(peaks.measured + (peaks.busy ? " (busy)" : ""));
  return table;
}

Table levels_table(const Result& result, const Roofline& roofline) {
  const auto items = items_of(result);
  const auto of_peak = [](const std::optional<double>& value) {
    return percent_text(value) + (value > 1 ? " above the roof" : "");
  };
  Table table{{"level", "per step", "per " + singular(result.unit), "FLOP/byte", "rate", "ceiling",
               "% of peak", "source", "model"}};
  for (const Level& level : roofline.levels) {
    table.push_back({level.name, format_bytes(level.bytes),
                     items ? format_figure(level.bytes / *items) + " B" : "",
                     level.arithmetic_intensity ? format_figure(*level.arithmetic_intensity) : "",
                     level.timed ? format_rate(level.bytes_per_second, "B") : "",
                     rate_text(level.ceiling, "B"), of_peak(level.fraction), name_of(level.basis),
                     level.simulated_bytes ? format_bytes(*level.simulated_bytes) : ""});
  }
  if (roofline.flops > 0) {
    table.push_back({"compute", format_figure(roofline.flops) + " FLOP",
                     items ? format_figure(roofline.flops / *items) + " FLOP" : "", "",
                     result.measurement ? format_rate(roofline.flops_per_second, "FLOP") : "",
                     rate_text(roofline.compute_ceiling, "FLOP"),
                     of_peak(roofline.compute_fraction), name_of(roofline.flops_basis)});
  }
  return table;
}

Table facts_table(const Result& result, const Analysis& analysis) {
  Table table;
  if (result.roofline && result.roofline->headroom)
    table.push_back({"headroom", fmt::format("{}x, up to the {} ceiling",
                                             format_figure(*result.roofline->headroom),
                                             result.roofline->bound)});
  if (result.measurement) {
    const Timing& timing = result.measurement->seconds;
    table.push_back(
        {"utilisation",
         analysis.machine.warp == 0
             ? fmt::format("{:.1f} cores, from the CPU time used (measured)", timing.cores)
             : fmt::format("kernels run for {} of the sample time (measured)",
                           percent_text(timing.busy / timing.kernel))});
  }
  if (result.measurement && result.measurement->power)
    table.push_back({"power", power_text(*result.measurement->power) + " (measured)"});
  if (analysis.counters) add_counters(*analysis.counters, table);
  if (analysis.trace) add_counts(result, analysis, *analysis.trace, table);
  if (!result.measurement) return table;
  table.push_back(
      {"transfers",
       analysis.transfer_seconds
           ? fmt::format("{} for {} ({}), compared with {} in the kernel (measured)",
                         format_seconds(*analysis.transfer_seconds),
                         format_bytes(analysis.transfer_bytes), name_of(analysis.transfer_basis),
                         format_seconds(analysis.kernel_seconds))
           : "none needed: the device uses host memory"});
  return table;
}

std::string count_text(const Result& result, double count) {
  return format_figure(count / items_of(result).value_or(1)) + " " + per_unit_text(result);
}

std::string access_text(const LineAccess& access) {
  constexpr std::array kinds{"load", "store", "atomic", "streaming store"};
  return fmt::format("{} {}, {} B", kinds.at(static_cast<std::size_t>(access.site.kind)),
                     access.buffer.empty() ? "local" : access.buffer, access.site.bytes);
}

std::string pattern_text(const LineAccess& access) {
  std::vector<std::string> parts;
  if (access.across_items.pattern != Pattern::unknown)
    parts.push_back(stride_text(access.across_items) + " across work-items");
  if (access.along_loop.pattern != Pattern::unknown)
    parts.push_back(stride_text(access.along_loop) + " in its loop");
  if (access.coalesced) parts.emplace_back(*access.coalesced ? "coalesced" : "not coalesced");
  if (access.bank_conflicts > 0.05 * access.bank_passes)
    parts.push_back(fmt::format("{:.3g}-way bank conflicts", access.conflict_factor()));
  return join(parts);
}

std::string loop_text(const Loop& loop) {
  return fmt::format("loop of {:.{}f} {}", loop.trips,
                     loop.trips < 100 && loop.trips != std::round(loop.trips) ? 1 : 0,
                     loop.trips == 1 ? "iteration" : "iterations");
}

std::string gain_text(const Finding& finding) {
  if (finding.rule == Advice::at_limit) return {};
  if (finding.whole_run)
    return finding.gain > 100 ? "nearly all of the run's time"
                              : percent_text(1 - 1 / finding.gain) + " of the run's time";
  if (!finding.gain_low || !finding.gain_high) return "no speedup estimate";
  const auto text = [](double gain) { return fmt::format("{:.{}f}x", gain, gain < 9.95 ? 1 : 0); };
  return fmt::format("estimated speedup {} to {}", text(*finding.gain_low),
                     text(*finding.gain_high));
}

std::string finding_title(const Finding& finding) {
  const std::string gain = gain_text(finding);
  return gain.empty() ? finding.summary : finding.summary + " (" + gain + ")";
}

}  // namespace cldyno
