// Running jobs on one executor: restore the inputs, verify, warm up, sample. The Harness remembers
// what the device holds and what the reference gave, so that the next job repeats neither.
#pragma once

#include <set>

#include "model/runner.hpp"
#include "worker/server/expected_outputs.hpp"

namespace cldyno {

class Harness {
 public:
  // A Resident returns an executor whose buffers stay on the device. If the reference of an
  // end-to-end run is a kernel file, it runs there.
  using Resident = std::function<Executor&()>;

  Harness(Executor& executor, Monitor& monitor, BuiltinReference reference, Resident resident)
      : stepper_(executor, monitor),
        monitor_(monitor),
        reference_(std::move(reference)),
        resident_(std::move(resident)) {}

  // Runs the job, and throws on failure. `outcome` keeps what was found until then.
  void run(const Job& job, Outcome& outcome);

 private:
  using Outputs = std::map<std::string, Expected>;

  void start(const Job& job, Outcome& outcome);
  void verify(const Plan& plan, Outcome& outcome);
  void make_check(const Plan& plan, std::size_t index, Outcome& outcome);
  void sample(const Job& job, Outcome& outcome);
  void compute_expected(const Plan& plan);
  Arrays reference_result(const Plan& plan, const Check& check);
  Timing timed_run(const Plan& plan, std::int64_t steps);
  // Runs the first step, during which some drivers compile the kernel again.
  void warm_up(const Plan& plan, Outcome& outcome);

  Stepper stepper_;
  Monitor& monitor_;
  BuiltinReference reference_;
  Resident resident_;
  std::string expected_key_;
  std::vector<Outputs> expected_;  // for each check
  std::set<std::string> launched_;
};

}  // namespace cldyno
