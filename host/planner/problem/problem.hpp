// The part of a plan that the workload and its bindings decide, whatever the kernel.
#pragma once

#include "planner/configuration.hpp"
#include "planner/problem/variables.hpp"

namespace cldyno {

// The work in one step, as far as the workload declares it.
struct Work {
  std::optional<double> items, flops, bytes;
};

struct Problem {
  std::map<std::string, Number> variables;
  std::vector<std::string> settable;  // the variables that are not derived, or size a margin
  // The user's values that are not numbers, such as fills, in the spelling that result ids use.
  std::map<std::string, std::string> inputs;
  std::int64_t steps = 0;  // 0 until it is known
  Work work;
};

// Defines the workload's names in `symbols`, and computes none. `bindings` are all_bindings(). It
// returns buffers_for().
std::vector<BufferSpec> define_problem(const Configuration& configuration, const Bindings& bindings,
                                       Symbols& symbols);

// Calls define_problem(), and returns the workload's buffers. It fills `problem` as it
// goes, so that a problem which is too large for any device can still be described.
std::vector<Buffer> resolve_problem(const Configuration& configuration, Symbols& symbols,
                                    Problem& problem, Notices& notices);

// This stands in for resolve_problem() while the workload is open. Until the signature tells which
// bindings are buffers, any of them may be a number that the build needs.
Problem open_problem(const Configuration& configuration, Scope& scope);

// Returns a value for every variable and buffer: the user's, the preset's, a file's size, or the
// default.
Bindings all_bindings(const Configuration& configuration);

// Returns the workload's buffers, in the element types that the kernel wants.
std::vector<BufferSpec> buffers_for(const Configuration& configuration);

// Throws for a broken `require` rule, and returns the messages of the broken `warn` rules.
Notices check_rules(const Workload& workload, Scope& scope);

// Returns the whole numbers that size the problem, the lengths of its files, and the geometry that
// flags give. The number of steps and the buffers' values are left out. Stored winners are found by
// this text, so it never changes.
std::string problem_size(const Configuration& configuration);

// These are the parts of that text.
struct ProblemSize {
  std::map<std::string, std::int64_t> numbers;
  std::string geometry;
};
ProblemSize parse_problem_size(const std::string& text);

}  // namespace cldyno
