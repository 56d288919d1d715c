// Input sets: other fills on which a kernel is verified too. What the user has stated is the
// kernel's domain, so a set changes only what cldyno has chosen.
#pragma once

#include "planner/prepared.hpp"
#include "verify/inputs/buffer_use.hpp"

namespace cldyno {

struct InputSet {
  std::string name;
  // These are written as on the command line, so that a user can run the set.
  Bindings fills{};
  Bindings domain{};    // bindings that state the usual values, and so exclude this set
  bool always = false;  // it runs whatever it costs
  Question question = Question::agreement;
  // Many sound formulas lose their accuracy on this set, so a failure only makes it `unverified`.
  bool only_doubts = false;
};

// This is called only if a set depends on the answer, which takes a compiler to find.
using FindUse = std::function<std::optional<BufferUse>()>;

// Returns the sets that change any buffer of the plan, with the most telling ones first.
std::vector<InputSet> input_sets(const Configuration& configuration, const Plan& plan,
                                 const FindUse& find_use, Notices& notices);

// Returns the set that the workload gives as its probe. It may have no fills.
InputSet probe_set(const Configuration& configuration);

// Zeros can keep an input from affecting the outputs. If there are any, this returns a set for each
// input, named after it, that changes it alone.
std::vector<InputSet> sets_for_dependence(const Configuration& configuration, const Plan& plan);

}  // namespace cldyno
