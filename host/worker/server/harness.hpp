// Running jobs on one executor: build, restore the inputs, warm up, have the outputs verified, and
// sample. The Harness remembers what the device holds, so that the next job need not restore it.
#pragma once

#include <set>

#include "model/job.hpp"
#include "verify/runs/verifier.hpp"

namespace cldyno {

class Harness {
 public:
  Harness(Executor& executor, Monitor& monitor, BuiltinReference reference,
          Judge::Resident resident)
      : stepper_(executor, monitor),
        monitor_(monitor),
        verifier_(stepper_, monitor, std::move(reference), std::move(resident)) {}

  // Runs any job but a trace or a check, and throws on failure. `outcome` keeps what was found
  // until then.
  void run(const Job& job, Outcome& outcome);

 private:
  BuildResult build(const BuildJob& job);
  CompileResult compile(const CompileJob& job);
  StartResult start(const StartJob& job);
  void verify(const VerifyJob& job, VerifyResult& result, Outcome& outcome);
  void sample(const SampleJob& job, SampleResult& result, Outcome& outcome);
  // These two run the kernel for the sake of a card's sensors. Nothing in them is timed or
  // verified.
  SustainResult sustain(const SustainJob& job);
  CountResult count(const CountJob& job, Outcome& outcome);

  // Returns the seconds that it took.
  double build(const Plan& plan);
  // Runs the first step, during which some drivers compile the kernel again.
  FirstLaunch warm_up(const Plan& plan);
  Timing timed_run(const Plan& plan, const Stage& stage);
  std::vector<double> times_in_sequence(const SampleJob& job);
  // Judges the outputs of a sample if it is `judged`, and reads back those of the job's `last`.
  void inspect_sample(const SampleJob& job, bool judged, bool last, SampleResult& result,
                      Outcome& outcome);
  Verifier::Log log_for(const Plan& plan, std::vector<ErrorSummary>& errors, Outcome& outcome);

  Stepper stepper_;
  Monitor& monitor_;
  Verifier verifier_;
  std::set<std::string> launched_;
};

// Summarises, draws and saves the outputs. A NaN or an infinity gets a notice, unless the job makes
// it a wrong result.
void read_back(const BufferReader& read, Monitor& monitor, const SampleJob& job,
               SampleResult& result, Outcome& outcome);

// Saves outputs that are wrong, so that they can be examined. They never replace an input file.
void save_wrong(const BufferReader& read, Monitor& monitor, const Plan& plan, Outcome& outcome);

}  // namespace cldyno
