// Running a replacement in a worker, with the application's own kernel as its reference.
#pragma once

#include "features/record/replace/replacement.hpp"

namespace cldyno {

class BesideOriginal {
 public:
  // Both kernels get the buffers and the arguments of `original`, which is a captured launch.
  // `twin` has the replacement's geometry and local memory for that launch.
  BesideOriginal(Session& session, const Replacement& replacement, const Execution& original,
                 Launch twin);

  // Compares the two on the captured values.
  [[nodiscard]] OutcomeOf<VerifyResult> compare() const;
  // Gives each buffer other values in turn. It throws if the two then differ in an output, or if
  // only the original follows an input.
  void try_other_values() const;
  // Times the two in alternating rounds, and sets the times and the verdict on them.
  void time(ReplacementHistory::Verification& found) const;

 private:
  [[nodiscard]] Plan with_other_values(const std::string& name) const;
  // Returns why the replacement is wrong. That is empty if it is right, or if the original cannot
  // run on these values.
  [[nodiscard]] std::string difference_in(Plan plan) const;
  [[nodiscard]] bool gives_captured_outputs(Plan plan) const;

  Session& session_;
  const Execution& own_;
  const Execution& original_;
  Plan plan_;
};

}  // namespace cldyno
