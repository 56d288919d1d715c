#include "features/tune/races.hpp"

#include "engine/building.hpp"
#include "features/check/inspector.hpp"
#include "toolchain/tool.hpp"

namespace cldyno {
namespace {

constexpr double race_budget_seconds = 3;

// Returns the same kernel with the same parameters, at the sizes of the workload's preset `check`.
Execution at_check_sizes(Session& session, const Execution& execution) {
  Configuration small = execution.configuration();
  small.preset = "check";
  small.bindings.clear();
  small.steps = {};
  small.verify = VerifyMode::off;
  Execution other = begin_execution(session, small);
  make_ready(session, other);
  return other;
}

std::optional<Inspection> inspect_for_races(Session& session, Execution execution) {
  if (!can_find_races(execution) && execution.configuration().workload->presets.contains("check"))
    execution = at_check_sizes(session, execution);
  if (!execution.alive() || !can_find_races(execution) ||
      execution.configuration().kernel.precompiled)
    return std::nullopt;
  return inspect(session, execution, race_budget_seconds);
}

}  // namespace

std::string find_race(Session& session, const Execution& execution) {
  if (!execution.device().is_opencl() || execution.configuration().verify == VerifyMode::off)
    return {};
  const bool installed = !find_program("oclgrind").empty();
  std::optional<Inspection> found;
  try {
    if (installed) found = inspect_for_races(session, execution);
  } catch (const Error&) {
    // The note below says that it was not checked.
  }
  if (!found) {
    session.note({fmt::format("the winner was not checked for data races; {}",
                              installed ? "run `cldyno check` on it with smaller sizes"
                                        : "install the package oclgrind")});
    return {};
  }
  for (const Fault& fault : found->faults) {
    if ((fault.kind == FaultKind::data_race && !fault.reads_atomic) ||
        fault.overflows_local_memory())
      return fmt::format("the simulator finds {}, at {}:{}; `cldyno check` shows it", fault.message,
                         fault.place.file, fault.place.line);
  }
  return {};
}

}  // namespace cldyno
