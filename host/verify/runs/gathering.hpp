// Gathering the evidence about one output, piece by piece, for as long as the decision asks for
// more.
#pragma once

#include "verify/runs/rounding.hpp"
#include "verify/wording.hpp"

namespace cldyno {

// A FinishedRun has all that the evidence is taken from.
struct FinishedRun {
  const Plan& plan;
  const VerificationRun& run;
  const std::vector<Buffer>& buffers;  // the run's, and one for each of their fields
  const std::string& occasion;
  const BufferReader& outputs;
  const BufferReader& initial;
  const BufferReader& initial_start;  // it may stop after the first piece of a whole buffer
  // These take further runs. Each is given an output's name, and returns null if it has no answer.
  std::function<const Rounding*(const std::string&)> rounding;
  std::function<const Array*(const std::string&)> in_double_precision;  // of the kernel under test
  std::function<const WideReference&()> wide_reference{};  // needed if the reference may err
};

// Adds the output's differences to `errors`.
Judgement judge_output(const FinishedRun& finished, const std::string& name,
                       const Expected& expected, ErrorSummary& errors);

// Throws if the checker itself fails.
Judgement run_checker(const Plan& plan, const VerificationRun& run, const BufferReader& outputs,
                      ErrorSummary& errors);

}  // namespace cldyno
