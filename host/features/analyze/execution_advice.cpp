// Advice on how a kernel uses the cores.
#include <algorithm>

#include "features/analyze/estimate.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

std::string occupancy_remedy(OccupancyLimit limit) {
  if (limit == OccupancyLimit::registers)
    return "Keep fewer values live at once: unroll less, or give each work-item fewer outputs.";
  if (limit == OccupancyLimit::local_memory)
    return "Use smaller tiles, or share each among more work-items.";
  if (limit == OccupancyLimit::work_group_size) return "Use work-groups of 128 to 256 work-items.";
  return "Give each work-item less to do, so that there are more of them.";
}

void advise_on_units(const Evidence& evidence, Findings& findings) {
  const auto units = static_cast<double>(evidence.analysis.machine.units);
  const double busy = std::max(1.0, evidence.trace.busy_units);
  const Result& result = evidence.result;
  const bool idle = evidence.trace.busy_units > 0 && busy < 0.7 * units;
  Demand after(evidence);
  after.starvation = 1;
  const auto cost_of = [&](double gain) { return Cost{evidence.seconds * (1 - 1 / gain)}; };
  if (idle && !result.device.is_opencl()) {
    return findings.push_back(estimated(
        {Advice::threads, busy < 1.2 ? "One core is busy" : "Some cores are idle",
         fmt::format("The work keeps {:.1f} of {} threads busy.", busy, units),
         "Parallelise an outer loop with `#pragma omp parallel for`, with enough iterations for "
         "every thread."},
        evidence, cost_of(units / busy), after));
  }
  const double occupancy = evidence.analysis.occupancy.value_or(1);
  // Low occupancy is no problem if the kernel is already within 2x of a ceiling.
  if (!idle && (occupancy >= 0.3 || evidence.roofline.headroom < 2)) return;
  const std::int64_t items = count_of(result.global);
  const OccupancyLimit limit = evidence.analysis.occupancy_limit;
  const bool too_few = !evidence.is_gpu || limit == OccupancyLimit::launch_size;
  findings.push_back(estimated(
      {Advice::work_groups,
       !too_few                         ? "Low occupancy"
       : evidence.is_gpu || busy >= 1.2 ? "Too few work-groups"
                                        : "One core is busy",
       fmt::format("With {}{}, {:.1f} of {} compute units are busy{}.", counted(items, "work-item"),
                   result.local.empty()
                       ? ""
                       : " in " + counted(items / count_of(result.local), "work-group"),
                   busy, units,
                   evidence.is_gpu ? fmt::format(", at occupancy {:.0f}%, which is limited by {}",
                                                 100 * occupancy, name_of(limit))
                                   : ""),
       evidence.is_gpu ? occupancy_remedy(limit)
                       : "Use smaller work-groups or more work-items, so that each of the driver's "
                         "threads gets several work-groups."},
      evidence, cost_of(std::max(units / busy, (too_few ? 1 : 0.5) / occupancy)), after));
}

void advise_on_vectors(const Evidence& evidence, Findings& findings) {
  const auto bits = evidence.vector_bits();
  if (!bits || evidence.vector_gain() <= 2 || evidence.roofline.flops == 0) return;
  // Where the source has wide vectors, the narrow instructions are mostly those that sum up their
  // lanes.
  const Operations& work = evidence.trace.operations;
  const bool has_vectors =
      evidence.analysis.code && evidence.analysis.code->arithmetic_bits.rbegin()->first >= 128;
  if (has_vectors && work.flops > 0.9 * static_cast<double>(evidence.device.vector_width) *
                                      work.float_instructions)
    return;
  findings.push_back(with_wider_instructions(
      {Advice::vectorise, *bits < 128 ? "Not vectorised" : "Narrow vectors",
       fmt::format("The compiled floating-point instructions are {} bits wide, but the device has "
                   "{}-bit vectors.",
                   *bits, 32 * evidence.device.vector_width),
       fmt::format("Give each work-item {0} neighbouring elements, with float{0} and vload{0}. A "
                   "driver seldom vectorises across work-items that have loops or branches.{1}",
                   evidence.device.vector_width,
                   2 * work.double_flops > work.flops ? " The kernel computes in double, so first "
                                                        "see whether float or int is exact enough."
                                                      : "")},
      evidence, evidence.vector_gain()));
}

void advise_on_indices(const Evidence& evidence, Findings& findings) {
  const Operations& work = evidence.trace.operations;
  const double accesses = evidence.trace.loads + evidence.trace.stores + work.private_accesses;
  const double useful = work.float_instructions + accesses;
  const double indices = work.index_operations + division_instructions * work.index_divisions;
  // A few operations per work-item, and one per access, are hard to avoid.
  const double unavoidable = accesses + 6 * static_cast<double>(count_of(evidence.result.global));
  if (indices - unavoidable <= 0.25 * useful) return;
  const double fraction = std::min(
      1.0, (indices - unavoidable) / std::max(1.0, evidence.trace.total(&LineWork::instructions)));
  Demand after(evidence);
  after.issue *= 1 - fraction;
  // A compiler turns most other index arithmetic in a loop into one addition. Divisions stay, and
  // have no vector form.
  const bool divides = 2 * division_instructions * work.index_divisions > indices;
  const Cost cost = divides ? Cost{fraction * evidence.issue_seconds(), 3}
                            : Cost{fraction * evidence.issue_seconds() / 2};
  if (divides) after.vectorise();
  findings.push_back(
      estimated({Advice::index_arithmetic, "Index arithmetic",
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
                       "make the strides constants with -D."},
                evidence, cost, after));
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
  Demand after(evidence);
  after.issue *= 1 - fraction;
  findings.push_back(estimated(
      {Advice::spills, "Register spills",
       bytes > 0 ? fmt::format("With {} registers, each work-item spills {} bytes and reloads {}.",
                               code.registers.value_or(0), code.spill_bytes.value_or(0),
                               code.reload_bytes.value_or(0))
                 : fmt::format("{} of the {} instructions move vectors to or from the stack, which "
                               "also holds private arrays.",
                               moves, code.instructions),
       "Keep fewer values live at once: unroll less, or give each work-item fewer outputs. `cldyno "
       "compile --emit asm` shows the code."},
      evidence, {fraction * evidence.seconds}, after));
}

void advise_on_barriers(const Evidence& evidence, Findings& findings) {
  const double barriers = evidence.trace.operations.barriers;
  if (evidence.is_gpu || barriers == 0) return;
  // The fix is another algorithm, with few of these instructions.
  Demand after(evidence);
  after.issue = 0;
  after.cut_traffic("L1", 4);
  // At a barrier, a work-item costs from 1 to 10 ns, depending on how much it has to save.
  const Cost cost{1e-9 * barriers / static_cast<double>(evidence.analysis.machine.units), 10};
  findings.push_back(estimated(barrier_finding(evidence), evidence, cost, after));
}

}  // namespace

Finding barrier_finding(const Evidence& evidence) {
  return {
      Advice::barriers, "Barriers on a CPU",
      fmt::format(
          "Each work-item passes {} barriers, at which the driver must save its private variables.",
          format_figure(evidence.trace.operations.barriers /
                        static_cast<double>(count_of(evidence.result.global)))),
      "Drop local memory, which is ordinary cached memory on a CPU, and let each work-item "
      "loop over a block of its own."};
}

void advise_on_execution(const Evidence& evidence, Findings& findings) {
  advise_on_units(evidence, findings);
  advise_on_indices(evidence, findings);
  advise_on_vectors(evidence, findings);
  advise_on_spills(evidence, findings);
  advise_on_barriers(evidence, findings);
}

}  // namespace cldyno
