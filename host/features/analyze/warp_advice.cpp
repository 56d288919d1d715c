// Advice on what the work-items of a GPU's warp do to each other.
#include <algorithm>

#include "features/analyze/estimate.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

void advise_on_banks(const Evidence& evidence, Findings& findings) {
  const Trace& trace = evidence.trace;
  const double conflicts = trace.total(&LineAccess::bank_conflicts);
  const double lost = evidence.seconds_at("local", conflicts * evidence.pass_bytes());
  if (conflicts < 0.2 * trace.total(&LineAccess::bank_passes) || lost < 0.1 * evidence.seconds)
    return;
  const LineAccess& worst =
      *std::ranges::max_element(trace.accesses, {}, &LineAccess::bank_conflicts);
  const Stride& stride = worst.across_items;
  Demand after(evidence);
  after.levels["local"] -= lost;
  findings.push_back(estimated(
      {Advice::bank_conflicts, "Bank conflicts in local memory",
       fmt::format("At {}, the work-items of a warp want words of the same bank{}, so the access "
                   "takes {} times the passes that it needs. There are {} conflicts per step.",
                   line_text(worst.site.file, worst.site.line),
                   stride.pattern == Pattern::strided
                       ? fmt::format(", at a stride of {} bytes", stride.bytes)
                       : "",
                   format_figure(worst.conflict_factor()), format_figure(conflicts)),
       worst.site.kind == AccessKind::atomic
           ? "Keep several copies of the counters, so that neighbouring work-items update "
             "different ones, and add them up at the end."
           : "Pad each row of the array by one element, or index it so that neighbouring "
             "work-items take neighbouring words.",
       1, false, worst.site.file, worst.site.line},
      evidence, {lost, 1.5}, after));
}

void advise_on_divergence(const Evidence& evidence, Findings& findings) {
  const Trace& trace = evidence.trace;
  const double idle = trace.total(&LineWork::idle_instructions);
  const double idle_fraction = idle / std::max(1.0, idle + trace.total(&LineWork::instructions));
  const double lost = idle_fraction * std::max(evidence.issue_seconds(),
                                               evidence.counted_issue_seconds().value_or(0));
  if (idle_fraction < 0.25 || lost < 0.2 * evidence.seconds) return;
  const LineWork& worst = *std::ranges::max_element(trace.lines, {}, &LineWork::idle_instructions);
  Demand after(evidence);
  // Not every instruction issues in one cycle, but the active work-items keep their part of the
  // time.
  after.issue = (1 - idle_fraction) * evidence.seconds;
  findings.push_back(estimated(
      {Advice::divergence, "Branch divergence",
       fmt::format("At {}, the work-items of a warp take different paths, which the warp runs one "
                   "after another. On average {:.0f}% of its work-items are idle.",
                   line_text(worst.file, worst.line), 100 * idle_fraction),
       fmt::format("Order the work so that each {} neighbouring work-items take the same branch "
                   "and the same number of iterations. If a few of them do a serial part alone, "
                   "share it out, as in a tree of sums.",
                   evidence.analysis.machine.warp),
       1, false, worst.file, worst.line},
      evidence, {lost, 2}, after));
}

void advise_on_partial_warps(const Evidence& evidence, Findings& findings) {
  const std::int64_t warp = evidence.analysis.machine.warp;
  if (evidence.result.local.empty()) return;
  const std::int64_t items = count_of(evidence.result.local);
  const std::int64_t lanes = (items + warp - 1) / warp * warp;
  const double filled = static_cast<double>(items) / static_cast<double>(lanes);
  if (filled > 0.8) return;
  Demand after(evidence);
  after.issue = filled * evidence.seconds;
  findings.push_back(estimated(
      {Advice::partial_warps, "Warps are partly filled",
       fmt::format("A work-group of {} takes {} lanes, so {:.0f}% of them are always idle.",
                   counted(items, "work-item"), lanes, 100 * (1 - filled)),
       fmt::format("Make the work-group size a multiple of {}.", warp)},
      evidence, {(1 - filled) * evidence.issue_seconds(), 2}, after));
}

// NVIDIA's constant cache serves one address at a time. No ceiling is measured for it, so the
// finding has no estimate, and its gain is only its rank.
void advise_on_constants(const Evidence& evidence, Findings& findings) {
  const auto serialised = [](const LineAccess& access) {
    const Pattern pattern = access.across_items.pattern;
    return access.site.space == MemorySpace::constant && pattern != Pattern::uniform &&
                   pattern != Pattern::unknown
               ? access.count
               : 0;
  };
  const auto& accesses = evidence.trace.accesses;
  if (!evidence.analysis.machine.hardware.nvidia || accesses.empty()) return;
  const LineAccess& worst = *std::ranges::max_element(accesses, {}, serialised);
  const double lost = evidence.seconds_at("local", serialised(worst) * evidence.pass_bytes());
  if (lost < 0.3 * evidence.seconds) return;
  findings.push_back({Advice::constant_access, "Constant memory is read at different addresses",
                      fmt::format("At {}, the work-items of a warp read different elements of {}, "
                                  "which the constant cache serves one at a time.",
                                  line_text(worst.site.file, worst.site.line),
                                  worst.buffer.empty() ? "a table" : worst.buffer),
                      "Make it `__global const` with `restrict`, or copy it into local memory.",
                      evidence.gain_from(lost), false, worst.site.file, worst.site.line});
}

}  // namespace

void advise_on_warps(const Evidence& evidence, Findings& findings) {
  if (!evidence.is_gpu || evidence.trace.lines.empty()) return;
  advise_on_banks(evidence, findings);
  advise_on_divergence(evidence, findings);
  advise_on_partial_warps(evidence, findings);
  advise_on_constants(evidence, findings);
}

}  // namespace cldyno
