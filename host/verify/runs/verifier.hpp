// Making a plan's verification runs on a device, and judging later runs by them. The Verifier
// remembers which outputs were right, so that equal ones need not be compared again.
#pragma once

#include "data/array_file.hpp"
#include "model/job.hpp"
#include "verify/runs/judge.hpp"

namespace cldyno {

// A wrong kernel is reported by an Error with Exit::wrong.
class Verifier {
 public:
  // What is found goes here at once, so that it outlasts such an Error.
  struct Log {
    std::vector<ErrorSummary>& error_summaries;
    std::vector<std::string>& notices;
    std::function<void(const BufferReader&)> on_wrong;  // it may save the outputs
  };
  // A repeat is only there to be verified. A timed sample is not worth a checker's time, unless it
  // is the last.
  enum class Rerun { repeat, sample, last_sample };

  Verifier(Stepper& stepper, Monitor& monitor, BuiltinReference reference, Judge::Resident resident)
      : stepper_(stepper),
        monitor_(monitor),
        judge_(stepper, monitor, std::move(reference), std::move(resident)) {}

  // This is Judge::prepare().
  double prepare(const Plan& plan) { return judge_.prepare(plan); }
  // The device must have run one step from the plan's own inputs. `step_seconds` is lowered to the
  // fastest time per step that is seen. The grade is `idle` if the plan has no verification run.
  Judgement verify(const Plan& plan, const Log& log, double& step_seconds);
  // The grade is `wrong` or `proven` only for a run that tests the kernel's agreement.
  Judgement answer(const FurtherJob& job, FurtherResult& result, const Log& log);
  // Runs the kernel again from the plan's own inputs, and judges its outputs.
  void repeat(const Plan& plan, const Log& log);

  // Judges the outputs of `steps` steps from the plan's own inputs. If that needs the device,
  // `outputs` is replaced by a reader of a copy on the host.
  void judge_again(const Plan& plan, std::int64_t steps, Rerun rerun, BufferReader& outputs,
                   const Log& log);
  [[nodiscard]] bool has_accepted(const Plan& plan, std::int64_t steps) const {
    return accepted_.contains(run_key(plan, steps));
  }

 private:
  // Runs the steps from `first` on, and judges them.
  Judgement make_run(const Plan& plan, const VerificationRun& run, std::int64_t first,
                     const Log& log);
  // This is make_run(), followed by a run of the first step alone where that may tell more.
  Judgement make_runs(const Plan& plan, const VerificationRun& run, std::int64_t first,
                      const Log& log);
  // Runs the kernel up to the run's first step, and returns the run with that state as its inputs.
  VerificationRun from_own_state(const Plan& plan, VerificationRun run,
                                 std::list<HeldArray>& state);
  void check_memory(const Plan& plan, const std::vector<Buffer>& buffers, bool declared_const,
                    const Log& log);
  void check_inputs_kept(const Plan& plan, const std::vector<Buffer>& buffers, bool declared_const);

  Stepper& stepper_;
  Monitor& monitor_;
  Judge judge_;
  double step_seconds_ = 0;
  // By run_key(), the fingerprint of the last outputs that were not found wrong.
  std::map<std::string, std::uint64_t> accepted_;
  // By content key. A hash takes less time than filling the input again.
  std::map<std::string, std::uint64_t> input_hashes_;
};

// Runs `work`, and hands the outputs to the log if it finds them wrong.
void reporting_if_wrong(const BufferReader& outputs, const Verifier::Log& log,
                        const std::function<void()>& work);

}  // namespace cldyno
