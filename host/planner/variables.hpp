// A workload's variables. Most are numbers. The others, called late, can only be arguments: a
// vector, a struct's file, `local:COUNT`, a number beyond 63 bits, and whatever changes with
// `step`.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

constexpr std::string_view local_prefix = "local:";

// `bindings` has a formula for each.
void define_variables(const Workload& workload, const Bindings& bindings, Draft& draft);

// None for a value that is no expression.
std::vector<std::string> names_used_by(const Formula& value);

// The value of the argument `owner`, with every name replaced but `step`.
Expression expand_late(const Formula& value, const std::string& owner, Draft& draft);

// A plain number from 2^63 to 2^64 - 1, which expressions cannot hold.
std::optional<std::uint64_t> large_unsigned(const std::string& text);

// For a value that is to be a float: 1/2 is then 0.5.
Formula with_real_division(Formula value);

}  // namespace cldyno
