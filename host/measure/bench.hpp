// Doing jobs on one executor: restore the inputs, verify, warm up, sample. It remembers what the
// device holds and what the reference gave, so that the next job repeats neither.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "measure/inputs.hpp"
#include "measure/monitor.hpp"
#include "measure/verification.hpp"
#include "model/runner.hpp"

namespace cldyno {

class Bench {
 public:
  using Reference = std::function<std::map<std::string, Array>(const Plan&, const Check&,
                                                               const Executor::StepDone&)>;

  Bench(Executor& executor, Monitor& monitor, Reference reference)
      : executor_(executor),
        monitor_(monitor),
        reference_(std::move(reference)),
        inputs_(executor, monitor) {}

  // Failures are thrown. `outcome` keeps what was found until then.
  void run(const Job& job, Outcome& outcome);

 private:
  using Outputs = std::map<std::string, Expected>;

  void verify(const Plan& plan, Outcome& outcome);
  void sample(const Job& job, Outcome& outcome);

  void compute_expected(const Plan& plan);

  Timing advance(const Plan& plan, std::int64_t steps);
  Timing timed_run(const Plan& plan, std::int64_t steps);
  // The first launch, in which some drivers compile once more.
  void warm_up(const Plan& plan, Outcome& outcome);

  Executor& executor_;
  Monitor& monitor_;
  Reference reference_;
  Inputs inputs_;
  std::string expected_key_;
  std::vector<Outputs> expected_;  // for each check
  std::set<std::tuple<Program, std::string, Shape, Shape>> launched_;
};

}  // namespace cldyno
