// What each built-in function computes, and how many flops it counts for.
#pragma once

#include <string>

namespace cldyno {

struct Recipe {
  double flops = 0;  // a lane
  // An expression over one lane of the arguments: a, b and c. Or else statements over the whole of
  // them: x0, x1 and so on. See builtins.cpp for the types and macros that they may use.
  std::string lane{}, body{};
};

// Empty if there is none. `real` tells whether the first argument is of a floating-point type.
Recipe recipe_for(const std::string& name, bool real);

}  // namespace cldyno
