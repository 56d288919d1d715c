// A workload's variables. Most are numbers. The others can only be passed as arguments: a vector, a
// struct's file, `local:COUNT`, a number beyond 63 bits, and whatever changes with `step`.
#pragma once

#include "expr/scope.hpp"
#include "model/workload.hpp"

namespace cldyno {

// All the names that a configuration's expressions and arguments can use.
struct Symbols {
  Scope scope;
  Bindings argument_only;
};

// Adds the workload's variables to `symbols`. `bindings` has a value for each.
void define_variables(const Workload& workload, const Bindings& bindings, Symbols& symbols);

// A variable is derived if its default is computed from other names.
inline bool is_derived(const Variable& variable) { return !variable.initial.names().empty(); }

// Returns the value's expression, with each of `values` in place of its name.
Expression expand_names(const Value& value, const Bindings& values);

// Replaces every name but `step` in the expression that is given for the argument `owner`.
Expression expand_argument(Expression expression, const std::string& owner, Symbols& symbols);

}  // namespace cldyno
