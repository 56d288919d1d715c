#include "engine/build/data_flows.hpp"

#include "engine/build/dialect.hpp"
#include "engine/stores/build_cache.hpp"
#include "toolchain/clang.hpp"

namespace cldyno {

const DataFlow* flow_of(Session& session, const Execution& execution, const Launch& launch) {
  const Plan& plan = execution.plan();
  const Program& program = plan.programs.at(launch.program);
  if (!session.data_flows.contains(program)) {
    const BuildCache cache(program, execution.device());
    const bool cached = session.options.build_cache && cache.usable();
    auto& flows = session.data_flows[program];
    if (const auto text = cached ? cache.find_notes("flows") : std::nullopt)
      flows = parse_flows(*text);
    if (!flows) {
      const Program read = in_device_dialect(session, execution, program, Reader::tool);
      flows = session.timed("verification",
                            [&] { return trace_data_flow(read, plan.timeout_seconds); });
      if (flows && cached) cache.store_notes("flows", flows_text(*flows));
    }
  }
  const auto& flows = session.data_flows.at(program);
  return flows && flows->contains(launch.entry) ? &flows->at(launch.entry) : nullptr;
}

}  // namespace cldyno
