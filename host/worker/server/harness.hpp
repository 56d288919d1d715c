// Running jobs on one executor: restore the inputs, verify, warm up, sample. The Harness remembers
// what the device holds and which outputs were right, so that the next job need not find out again.
#pragma once

#include <set>

#include "model/runner.hpp"
#include "worker/server/judge.hpp"

namespace cldyno {

class Harness {
 public:
  Harness(Executor& executor, Monitor& monitor, BuiltinReference reference,
          Judge::Resident resident)
      : stepper_(executor, monitor),
        monitor_(monitor),
        judge_(stepper_, monitor, std::move(reference), std::move(resident)) {}

  // Runs the job, and throws on failure. `outcome` keeps what was found until then.
  void run(const Job& job, Outcome& outcome);

 private:
  void start(const Job& job, Outcome& outcome);
  void verify(const Job& job, Outcome& outcome);
  // Runs the check's steps from `first` on, and judges them. It throws if they are wrong.
  Ruling make_check(const Plan& plan, const Check& check, std::int64_t first, Outcome& outcome);
  // This is make_check(), followed by a check of the first step alone where that may tell more.
  Ruling check_steps(const Plan& plan, const Check& check, std::int64_t first, Outcome& outcome);
  void repeat_check(const Job& job, Outcome& outcome);
  void sample(const Job& job, Outcome& outcome);
  // Judges the outputs of a sample if it is `checked`, and reads back those of the job's `last`.
  void inspect_sample(const Job& job, bool checked, bool last, Outcome& outcome);
  // Judges the outputs of another run of `steps` steps from the plan's inputs, which `what` names.
  void check_again(const Plan& plan, std::int64_t steps, const std::string& what, bool ask_checker,
                   BufferReader& outputs, Outcome& outcome);
  // Runs `work`, and saves the outputs if it finds them wrong.
  void saving_if_wrong(const Plan& plan, const BufferReader& outputs, Outcome& outcome,
                       const std::function<void()>& work);
  Timing timed_run(const Plan& plan, std::int64_t steps);
  // Runs the first step, during which some drivers compile the kernel again.
  void warm_up(const Plan& plan, Outcome& outcome);

  Stepper stepper_;
  Monitor& monitor_;
  Judge judge_;
  std::set<std::string> launched_;
  // By run_key(), the fingerprint of the last outputs that were not found wrong.
  std::map<std::string, std::uint64_t> accepted_;
  std::map<std::string, std::uint64_t> input_hashes_;  // for check_inputs_kept()
};

}  // namespace cldyno
