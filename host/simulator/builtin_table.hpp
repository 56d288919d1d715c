// What each built-in function computes, and how many FLOPs it counts as.
#pragma once

#include <string>

namespace cldyno {

struct Recipe {
  double flops = 0;  // per lane
  // A recipe has one of these. `lane` is an expression over one lane of the arguments a, b and c.
  // `body` is statements over the whole arguments x0, x1 and so on. See builtins.cpp for the types
  // and macros that they may use.
  std::string lane{}, body{};
};

// Returns the function's recipe, which is empty if there is none. `real` says whether the first
// argument has a floating-point type.
Recipe recipe_for(const std::string& name, bool real);

}  // namespace cldyno
