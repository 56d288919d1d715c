// Putting a decision into words. Nothing here affects whether a kernel is right.
#pragma once

#include "verify/decision.hpp"

namespace cldyno {

// A Judgement is a grade with its words. It may be of one output, of one run, or of all runs.
struct Judgement {
  Grade grade = Grade::proven;
  std::string message{};  // empty if the grade is `proven`
  std::vector<std::string> notices{};
  bool is_about_change = false;  // each value is within the tolerance, but so is its change
};

// `form` is the output as it was compared. `occasion` says which run this was.
Judgement put_into_words(const Decision& decision, const OutputEvidence& evidence,
                         const Buffer& form, const std::string& occasion);

// Returns the words that say which run was judged, such as "after 3 steps".
std::string occasion_of(const VerificationRun& run);

// Returns the first judgement of the highest grade, with the notices of all. There must be one.
Judgement overall(const std::vector<Judgement>& parts);

}  // namespace cldyno
