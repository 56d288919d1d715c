// Summing the launches of a step into a Trace.
#pragma once

#include "model/plan.hpp"
#include "simulator/tally.hpp"

namespace cldyno {

class StepTrace {
 public:
  StepTrace(const Plan& plan, const SimulatedMachine& machine) : plan_(&plan), machine_(&machine) {}

  void add(const TracedLaunch& subject, const LaunchTraffic& pass);
  // Adds a loop, merged with any other on the same line. `iterations` is the total over all
  // entries.
  void add_loop(const Site& place, double entries, double iterations);
  void add_work(const Site& place, double instructions, double idle_instructions);
  [[nodiscard]] Trace finish() const;

  Trace trace;

 private:
  void add_access(LineAccess access);

  const Plan* plan_;
  const SimulatedMachine* machine_;
  std::map<std::string, Flow> use_;
  std::map<std::pair<std::string, std::int64_t>, LineWork> lines_;
  double weight_ = 0;
};

double working_set_of(const Plan& plan);

}  // namespace cldyno
