// What is found out about an execution besides its samples: correctness, start-up time and power.
#pragma once

#include "engine/expand/experiment.hpp"
#include "engine/measure/schedule.hpp"
#include "engine/session.hpp"

namespace cldyno {

// Makes the plan's own verification runs. With `repeats`, the kernel must also be right in many
// more.
void verify(Session& session, Execution& execution, bool repeats = false);

// Returns the run with what the execution's Python reference gives for its inputs, or nothing if
// the function refuses them. With `wider`, it gets floats as doubles, and 64 bits for an int.
std::optional<VerificationRun> expecting_function(Session& session, const Execution& execution,
                                                  VerificationRun run, bool wider);

// Tries an execution that is `ok` so far on input sets and in a late step. The time for those
// follows from that of its sampling.
void verify_further(Session& session, Execution& execution, const Sampling& sampling = {});

// Measures the start-up latencies, if the experiment compares routes. Each start is in a new
// worker, since a compiler's first build is its slowest. The first of a pair meets an empty driver
// cache, and the second meets what the first left there.
void time_starts(Session& session, const Experiment& experiment, const Sampling& sampling,
                 std::vector<Execution>& executions);

// The report's results must be measured already. They are those of the first executions, in order.
void add_break_even(const std::vector<Execution>& executions, Report& report);

// Runs the configuration for half a second more. That heats the card, so it follows all timing. A
// failure loses only the figure.
void measure_draw(Session& session, Execution& execution);

std::optional<Power> power_of(const Samples& samples);

void warn_of_throttling(Report& report);

}  // namespace cldyno
