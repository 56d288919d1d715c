// Advice on a kernel's memory access patterns.
#include <algorithm>

#include "features/analyze/estimate.hpp"
#include "support/format.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

// A shorter loop leaves its cache lines in L1 for the next work-item.
constexpr double long_loop_trips = 32;

// Waste sums the extra bytes that global memory accesses move, if each moves `factor(access)` times
// the bytes that it requests.
struct Waste {
  template <class Factor>
  Waste(const Trace& trace, const Factor& factor) {
    std::pair<double, double> most;
    for (const LineAccess& access : trace.accesses) {
      if (access.site.space != MemorySpace::global) continue;
      const double extra = access.bytes() * (std::max(1.0, factor(access)) - 1);
      requested += access.bytes();
      wasted += extra;
      affected += extra > 0 ? access.bytes() : 0;
      // Of the wasteful accesses, the worst is the one that moves the most.
      const std::pair harm(access.moved_bytes, extra);
      if (extra == 0 || harm <= most) continue;
      worst = access;
      most = harm;
    }
  }
  [[nodiscard]] double ratio() const { return requested > 0 ? 1 + wasted / requested : 1; }

  double requested = 0, wasted = 0, affected = 0;
  LineAccess worst;
};

double atomics_of(const Trace& trace) {
  double count = 0;
  for (const LineAccess& access : trace.accesses)
    count += is_global_atomic(access) ? access.count : 0;
  return count;
}

void advise_on_atomics(const Evidence& evidence, Findings& findings) {
  const double fraction =
      atomics_of(evidence.trace) / std::max(1.0, evidence.trace.loads + evidence.trace.stores);
  if (fraction < 0.02) return;
  const auto count_of_atomic = [](const LineAccess& access) {
    return is_global_atomic(access) ? access.count : 0;
  };
  const Site& site = std::ranges::max_element(evidence.trace.accesses, {}, count_of_atomic)->site;
  const Cost cost{seconds_of_atomics(evidence.trace, evidence.analysis.machine), 4};
  Demand after(evidence);
  after.vectorise();
  for (const char* level : {"L1", "L2"}) after.cut_traffic(level, evidence.is_gpu ? HUGE_VAL : 1);
  findings.push_back(estimated(
      {Advice::atomics, "Atomics on global memory",
       fmt::format("Atomics are {:.0f}% of the accesses, most of them at {}, and those to the same "
                   "cache line are serialised.",
                   100 * fraction, line_text(site.file, site.line)),
       "Accumulate in private variables or in local memory, and merge once per work-group.", 1,
       false, site.file, site.line},
      evidence, cost, after));
}

Stride inner_stride(const LineAccess& access) {
  return access.run_length > long_loop_trips || access.across_items.pattern == Pattern::unknown
             ? access.along_loop
             : access.across_items;
}

double line_factor(const Stride& stride, const LineAccess& access) {
  if (stride.pattern != Pattern::strided && stride.pattern != Pattern::random) return 1;
  const double step = stride.pattern == Pattern::random
                          ? cpu_line_bytes
                          : std::abs(static_cast<double>(stride.bytes));
  return std::min<double>(step, cpu_line_bytes) / static_cast<double>(access.site.bytes);
}

Finding stride_finding(const Waste& waste, const Stride& stride, const std::string& between,
                       const std::string& effect, const std::string& remedy) {
  const bool random = stride.pattern != Pattern::strided;
  const Site& site = waste.worst.site;
  return {
      random ? Advice::random_access : Advice::stride,
      random ? "Scattered access" : "Strided access",
      fmt::format(
          "At {}, {} is accessed {} from one {} to the next. {:.0f}% of the bytes are accessed "
          "with a non-unit stride, {}.",
          line_text(site.file, site.line), waste.worst.buffer,
          random ? "at no fixed stride" : fmt::format("with a stride of {} bytes", stride.bytes),
          between, 100 * waste.affected / waste.requested, effect),
      random
          ? "Sort or renumber the data so that values used together are adjacent in memory, or "
            "gather it once into a dense array."
          : remedy + (stride.bytes % 2048 == 0
                          ? " This stride also maps to few cache sets, so pad each row by 64 bytes."
                          : ""),
      1,
      false,
      site.file,
      site.line};
}

// Accesses that waste most of each cache line also defeat a CPU's prefetching. The latency of L3 or
// DRAM is about 25 times a line's time at peak bandwidth. That of a nearer level, or on a GPU, is
// mostly hidden, unless each access is to another page.
Finding with_dense_accesses(const Finding& finding, const Evidence& evidence, const Waste& waste) {
  Demand after(evidence);
  after.vectorise();
  constexpr std::int64_t page_bytes = 4096;
  const bool within_pages = std::abs(inner_stride(waste.worst).bytes) < page_bytes;
  double saved = 0;
  double with_latency = 0;
  for (const Level& level : evidence.roofline.levels) {
    if (level.name == "local" || (level.name == "L1" && !evidence.is_gpu)) continue;
    // A GPU reads several sectors from DRAM for each one that is wanted.
    const HardwareTraits& hardware = evidence.analysis.machine.hardware;
    const double overfetch = level.name == "DRAM" ? static_cast<double>(hardware.fetch_bytes) /
                                                        static_cast<double>(hardware.sector_bytes)
                                                  : 1;
    double seconds = after.cut_traffic(level.name, waste.ratio() * overfetch);
    if (level.name == "L1") {
      seconds = std::max(
          seconds, seconds_of_lone_lines(evidence.trace, evidence.peaks) - after.levels["L1"]);
    }
    saved += seconds;
    with_latency += seconds * (evidence.is_gpu || (level.name == "L2" && within_pages) ? 4 : 25);
  }
  return estimated(finding, evidence, {saved, saved > 0 ? with_latency / saved : 1}, after);
}

void advise_on_coalescing(const Evidence& evidence, Findings& findings) {
  const Waste waste(evidence.trace, [](const LineAccess& access) {
    const Pattern pattern = access.across_items.pattern;
    return access.site.kind != AccessKind::atomic && access.coalesced == false &&
                   (pattern == Pattern::strided || pattern == Pattern::random)
               ? access.moved_bytes / access.bytes()
               : 1;
  });
  if (waste.ratio() < 1.3) return;
  const Shape& local = evidence.result.local;
  const std::string shape =
      local.size() > 1 && local[0] < 8
          ? fmt::format(
                "The work-group is only {} wide, so a warp spans several rows; make it {} wide. ",
                local[0], evidence.analysis.machine.warp)
          : "";
  findings.push_back(with_dense_accesses(
      stride_finding(
          waste, waste.worst.across_items, "work-item",
          fmt::format(
              "so the accesses are not coalesced, and warps move {} times the bytes that they use",
              format_figure(waste.ratio())),
          shape + "Let get_global_id(0) run along the contiguous axis, or pass the data through a "
                  "tile in local memory."),
      evidence, waste));
}

void advise_on_strides(const Evidence& evidence, Findings& findings) {
  const auto& flows = evidence.trace.flows;
  const Waste inner(evidence.trace, [](const LineAccess& access) {
    return line_factor(inner_stride(access), access);
  });
  // A stride does no harm if the rest of each cache line is used before it is evicted.
  if (inner.ratio() >= 1.5 && flows[1].read > 1.2 * inner.requested) {
    const bool in_loop =
        !evidence.device.is_opencl() || inner_stride(inner.worst) != inner.worst.across_items;
    findings.push_back(with_dense_accesses(
        stride_finding(
            inner, inner_stride(inner.worst), in_loop ? "iteration of the inner loop" : "work-item",
            fmt::format("and L1 fetches {} times the bytes requested",
                        format_figure(flows[1].read / inner.requested)),
            in_loop
                ? "Make the contiguous axis the innermost loop, or let each iteration use a whole "
                  "64-byte cache line."
                : "Let get_global_id(0) run along the contiguous axis. If one array must be "
                  "accessed across it, work in small square tiles."),
        evidence, inner));
  }
}

void advise_on_width(const Evidence& evidence, Findings& findings) {
  const Trace& trace = evidence.trace;
  double bytes = 0;
  for (const LineAccess& access : trace.accesses) bytes += access.bytes();
  const double each = bytes / std::max(1.0, trace.loads + trace.stores);
  const bool streams = bytes > 0 && atomics_of(trace) == 0 && bytes < 1.5 * trace.compulsory_bytes;
  // On a CPU, a kernel with floating-point work is judged by its vector width instead.
  const bool computes = trace.operations.integer_operations > 4 * (trace.loads + trace.stores);
  if (!streams || computes || evidence.is_bound_to_scalars() || each >= 8 ||
      !evidence.device.is_opencl() || (!evidence.is_gpu && trace.operations.flops > 0))
    return;
  findings.push_back(with_wider_instructions(
      {Advice::narrow_access, "Narrow accesses",
       fmt::format("A load or a store moves {} bytes on average, and no data is reused.",
                   format_figure(each)),
       "Give each work-item 16 bytes, through a pointer to a vector type such as float4 or "
       "uchar16."},
      evidence, 16 / each));
}

// A compiler splits vloadn wherever it cannot prove the alignment.
void advise_on_splitting(const Evidence& evidence, Findings& findings) {
  if (!evidence.analysis.code || evidence.analysis.code->access_bits.empty()) return;
  const auto widest = static_cast<double>(evidence.analysis.code->access_bits.rbegin()->first) / 8;
  const Waste split(evidence.trace, [&](const LineAccess& access) {
    return std::min(16.0, static_cast<double>(access.site.bytes)) / widest;
  });
  if (split.ratio() < 2) return;
  const Site& site = split.worst.site;
  findings.push_back(with_wider_instructions(
      {Advice::split_access, "Vector accesses are split",
       fmt::format("The source moves {} bytes at once, but the compiled code moves at most {:.0f}.",
                   site.bytes, widest),
       "Use a pointer to the vector type in place of vload and vstore, so that the compiler knows "
       "the alignment.",
       1, false, site.file, site.line},
      evidence, split.ratio()));
}

}  // namespace

void advise_on_accesses(const Evidence& evidence, Findings& findings) {
  if (evidence.trace.flows.empty()) return;
  evidence.is_gpu ? advise_on_coalescing(evidence, findings)
                  : advise_on_strides(evidence, findings);
  advise_on_atomics(evidence, findings);
  advise_on_width(evidence, findings);
  advise_on_splitting(evidence, findings);
}

void advise_on_lanes(const Evidence& evidence, Findings& findings) {
  if (evidence.is_gpu || std::ranges::any_of(findings, is_stride)) return;
  const Waste across(evidence.trace, [](const LineAccess& access) {
    return line_factor(access.across_items, access);
  });
  if (across.ratio() < 8) return;
  findings.push_back(with_wider_instructions(
      stride_finding(across, across.worst.across_items, "work-item",
                     "so the driver cannot pack neighbouring work-items into one "
                     "vector, and on a GPU the accesses would not be coalesced",
                     "Let get_global_id(0) run along the contiguous axis, or have "
                     "each work-item operate on vectors along it."),
      evidence, evidence.vector_gain()));
}

}  // namespace cldyno
