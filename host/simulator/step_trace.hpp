// Summing the launches of a step into a Trace.
#pragma once

#include "model/plan.hpp"
#include "simulator/tally.hpp"

namespace cldyno {

class StepTrace {
 public:
  StepTrace(const Plan& plan, const SimulatedMachine& setup) : plan_(&plan), setup_(&setup) {}

  void add(const Subject& subject, const Pass& pass);
  // Loops of one line are merged. `iterations` are of all entries together.
  void add_loop(const Site& place, double entries, double iterations);
  [[nodiscard]] Trace finish() const;

  Trace trace;

 private:
  void add_access(LineAccess access);

  const Plan* plan_;
  const SimulatedMachine* setup_;
  std::map<std::string, Flow> use_;
  double weight_ = 0;
};

double working_set_of(const Plan& plan);

}  // namespace cldyno
