// Advice on how a kernel uses the cores.
#include <fmt/core.h>
#include <algorithm>

#include "features/analyze/evidence.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

std::string occupancy_remedy(const std::string& limit) {
  if (limit == "registers")
    return "Keep fewer values live at once: unroll less, or give each work-item fewer outputs.";
  if (limit == "local memory") return "Use smaller tiles, or share each among more work-items.";
  if (limit == "work-group size") return "Use work-groups of 128 to 256 work-items.";
  return "Give each work-item less to do, so that there are more of them.";
}

void advise_on_units(const Evidence& evidence, Findings& findings) {
  const auto units = static_cast<double>(evidence.analysis.machine.units);
  const double busy = std::max(1.0, evidence.trace.busy_units);
  const Result& result = evidence.result;
  const bool idle = evidence.trace.busy_units > 0 && busy < 0.7 * units;
  if (idle && !result.device.is_opencl()) {
    return findings.push_back(
        {"threads", busy < 1.2 ? "One core is busy" : "Some cores are idle",
         fmt::format("The work keeps {:.1f} of {} threads busy.", busy, units),
         "Parallelise an outer loop with `#pragma omp parallel for`, with enough iterations for "
         "every thread.",
         units / busy});
  }
  const double occupancy = evidence.analysis.occupancy.value_or(1);
  // Low occupancy is no problem if the kernel is already within 2x of a ceiling.
  if (!idle && (occupancy >= 0.3 || evidence.roofline.headroom < 2)) return;
  const std::int64_t items = count_of(result.global);
  const std::string& limit = evidence.analysis.occupancy_limit;
  const bool too_few = !evidence.is_gpu || limit == "launch size";
  findings.push_back(
      {"work-groups",
       !too_few                         ? "Low occupancy"
       : evidence.is_gpu || busy >= 1.2 ? "Too few work-groups"
                                        : "One core is busy",
       fmt::format("{}{} keep {:.1f} of {} compute units busy{}.",
                   counted(static_cast<std::size_t>(items), "work-item"),
                   result.local.empty()
                       ? ""
                       : " in " + counted(static_cast<std::size_t>(items / count_of(result.local)),
                                          "work-group"),
                   busy, units,
                   evidence.is_gpu ? fmt::format(", at occupancy {:.0f}%, which is limited by {}",
                                                 100 * occupancy, limit)
                                   : ""),
       evidence.is_gpu ? occupancy_remedy(limit)
                       : "Use smaller work-groups or more work-items, so that each of the driver's "
                         "threads gets several work-groups.",
       std::max(units / busy, 0.5 / occupancy)});
}

void advise_on_vectors(const Evidence& evidence, Findings& findings) {
  const auto bits = evidence.vector_bits();
  if (!bits || evidence.vector_gain() <= 2 || evidence.roofline.flops == 0) return;
  findings.push_back(
      {"vectorise", *bits < 128 ? "Not vectorised" : "Narrow vectors",
       fmt::format("The compiled floating-point instructions are {} bits wide, but the device has "
                   "{}-bit vectors.",
                   *bits, 32 * evidence.device.vector_width),
       fmt::format("Give each work-item {0} neighbouring elements, with float{0} and vload{0}. A "
                   "driver seldom vectorises across work-items that have loops or branches.",
                   evidence.device.vector_width),
       evidence.vector_gain()});
}

void advise_on_indices(const Evidence& evidence, Findings& findings) {
  const Operations& work = evidence.trace.operations;
  const double accesses = evidence.trace.loads + evidence.trace.stores;
  const double useful = work.float_instructions + accesses;
  const double indices = work.index_operations + division_instructions * work.index_divisions;
  // A few operations per work-item, and one per access, are hard to avoid.
  const double unavoidable = accesses + 6 * static_cast<double>(count_of(evidence.result.global));
  if (indices - unavoidable <= 0.25 * useful) return;
  findings.push_back({"index-arithmetic", "Index arithmetic",
                      fmt::format("Addresses take {} integer operations per access{}.",
                                  format_figure(work.index_operations / accesses),
                                  work.index_divisions > 0
                                      ? fmt::format(", {} of them divisions",
                                                    format_figure(work.index_divisions / accesses))
                                      : ""),
                      work.index_divisions > 0
                          ? "Make the divisor a constant with -D; or, if it divides an id, launch "
                            "a 2D or 3D NDRange."
                          : "Compute one linear index, reach the neighbours by adding strides, and "
                            "make the strides constants with -D.",
                      (useful + indices) / (useful + unavoidable)});
}

void advise_on_spills(const Evidence& evidence, Findings& findings) {
  if (!evidence.analysis.code || evidence.analysis.code->instructions == 0) return;
  const CodeSummary& code = *evidence.analysis.code;
  const std::int64_t bytes = code.spill_bytes.value_or(0) + code.reload_bytes.value_or(0);
  const std::int64_t moves = code.spills.value_or(0) + code.reloads.value_or(0);
  // On a GPU each spill is a memory access, which costs as much as several instructions.
  const double fraction =
      static_cast<double>(bytes + moves) / static_cast<double>(code.instructions + bytes);
  // On a CPU, barriers and calls put values on the stack too.
  const bool explained =
      moves < 32 || !code.calls.empty() || evidence.trace.operations.barriers > 0;
  if (bytes > 0 ? fraction < 0.05 : fraction < 0.2 || explained) return;
  findings.push_back(
      {"spills", "Register spills",
       bytes > 0 ? fmt::format("With {} registers, each work-item spills {} bytes and reloads {}.",
                               code.registers.value_or(0), code.spill_bytes.value_or(0),
                               code.reload_bytes.value_or(0))
                 : fmt::format("{} of the {} instructions move vectors to or from the stack, which "
                               "also holds private arrays.",
                               moves, code.instructions),
       "Keep fewer values live at once: unroll less, or give each work-item fewer outputs. `cldyno "
       "compile --emit asm` shows the code.",
       1 / (1 - fraction)});
}

}  // namespace

void advise_on_execution(const Evidence& evidence, Findings& findings) {
  advise_on_units(evidence, findings);
  advise_on_vectors(evidence, findings);
  advise_on_indices(evidence, findings);
  advise_on_spills(evidence, findings);
}

}  // namespace cldyno
