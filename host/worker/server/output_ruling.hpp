// Judging one output: whether it is within its bound, whether rounding explains it if not, and
// whether a wrong kernel could have passed too.
#pragma once

#include "worker/server/judge.hpp"

namespace cldyno {

// These take further runs, so they are asked for only when needed. Each is given an output's name,
// and returns null if it has no answer.
struct SecondOpinions {
  std::function<const Rounding*(const std::string&)> rounding;
  std::function<const Array*(const std::string&)> in_double_precision;  // of the kernel under test
};

struct CheckedRun {
  const Plan& plan;
  const Check& check;
  const std::vector<Buffer>& buffers;  // the check's, and one for each of their fields
  const std::string& occasion;
  const BufferReader& outputs;
  const BufferReader& initial;
  const SecondOpinions& opinions;
};

struct OutputRuling : Ruling {
  bool untouched = false;  // the reference left it as it was, so it may be just an input
};

// Adds what it finds to the verdict.
OutputRuling rule_on_output(const CheckedRun& run, const std::string& name,
                            const Expected& expected, Verdict& verdict);

}  // namespace cldyno
