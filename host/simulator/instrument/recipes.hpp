// How each of OpenCL C's built-in functions is written in OpenCL C, for any argument types.
#pragma once

#include <string>

namespace cldyno {

// A recipe is for a function whose arguments are x0, x1 and so on. In it T is the first argument's
// scalar type, U the unsigned integer of that size, Result the result's type, R its scalar type,
// and N the most lanes. P0 and SPACE0 describe the first argument, and so on. ARGUMENTS counts
// them, and LAST is the last.
struct BuiltinRecipe {
  [[nodiscard]] bool empty() const { return lane.empty() && body.empty(); }

  double flops = 0;  // per lane
  // A recipe has one of these. `lane` is an expression over one lane of the arguments a, b and c.
  // `body` is statements.
  std::string lane{}, body{};
  bool meets = false;  // it waits for other work-items
};

// Returns the macros and declarations that recipes use.
std::string recipe_prelude(bool for_checker);

// Returns the function's recipe, which is empty if there is none. `real` says whether the first
// argument has a floating-point type, and `c11` whether it points to an atomic type.
BuiltinRecipe recipe_for(const std::string& name, bool real, bool c11);

// These are the part of both for the functions of work-groups and sub-groups.
extern const char* const collective_prelude;
BuiltinRecipe collective_recipe(const std::string& name, bool real);

}  // namespace cldyno
