// Having an execution's kernel checked for races and bad accesses, in the simulator.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// Returns the execution's plan for the checker.
Plan plan_for_checker(Session& session, const Execution& execution);

// Runs the job, and quotes the source line of each fault.
OutcomeOf<CheckResult> attempt_check(Session& session, const Execution& execution,
                                     const CheckJob& job, const std::string& phase);

// `run` and `compare` check a few work-groups of a user's kernel that has local memory or barriers.
// The first function comes before the driver's build, and has the kernel compiled meanwhile. The
// second sets the execution's inspection.
void prepare_brief_check(Session& session, const Execution& execution);
void check_briefly(Session& session, Execution& execution);

// These do the same for any kernel, with optimised code and more time. The second fails the
// execution for a fault, and returns remarks that call the kernel `subject`.
void prepare_thorough_check(Session& session, const Execution& execution);
Notices check_thoroughly(Session& session, Execution& execution, const std::string& subject);

// Fails the execution if its inspection has faults. If it is wrong already, they explain why.
void fail_on_faults(Execution& execution);

}  // namespace cldyno
