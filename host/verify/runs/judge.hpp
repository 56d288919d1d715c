// Judging the outputs of a verification run. The Judge keeps what recent runs expect, so that a
// sweep does not run the reference again for each configuration.
#pragma once

#include <list>

#include "verify/runs/gathering.hpp"

namespace cldyno {

class Judge {
 public:
  // A Resident returns an executor whose buffers stay on the device. The reference of an end-to-end
  // run runs there, if it is a kernel file.
  using Resident = std::function<Executor&()>;

  Judge(Stepper& stepper, Monitor& monitor, BuiltinReference reference, Resident resident)
      : stepper_(stepper),
        monitor_(monitor),
        reference_(std::move(reference)),
        resident_(std::move(resident)) {}

  // These compute what the plan's runs expect, or a further one, which may free the device's
  // buffers. They return the seconds of one step of the reference.
  double prepare(const Plan& plan);
  double expect(const Plan& plan, const VerificationRun& run);

  // Returns whether two runs expect the same value at that place, or else everywhere.
  bool expects_alike(const Plan& plan, const VerificationRun& one, const VerificationRun& other,
                     const std::optional<Mismatch>& place);

  // Judges the outputs, and fills in `errors`. If that needs the device, `outputs` is replaced
  // by a reader of a copy on the host. `occasion` says in a message which run this was.
  // Outputs whose fingerprint, `print`, has passed the same run before are not compared again.
  Judgement judge(const Plan& plan, const VerificationRun& run, const std::string& occasion,
                  BufferReader& outputs, std::uint64_t print, ErrorSummary& errors);

 private:
  struct Known {
    std::string key;
    ExpectedOutputs plain;
    double step_seconds = 0;
    std::map<std::string, Rounding> rounding{};
    std::string rounding_of{};  // the code that the estimate was made with, if there is one
    std::map<std::string, std::pair<Judgement, ErrorSummary>>
        passed{};  // by the outputs and their bounds
  };

  Known* find(const Plan& plan, const VerificationRun& run);
  Known& compute(const Plan& plan, const VerificationRun& run);
  Known& find_or_compute(const Plan& plan, const VerificationRun& run);
  Computed reference_result(const Plan& plan, const VerificationRun& run);
  // Calls `work` with a stepper whose buffers stay on the device.
  void with_resident(const Plan& plan, const std::function<void(Stepper&)>& work);

  Stepper& stepper_;
  Monitor& monitor_;
  BuiltinReference reference_;
  Resident resident_;
  std::list<Known> known_;  // the most recently used first
};

}  // namespace cldyno
