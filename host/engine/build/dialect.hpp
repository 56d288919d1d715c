// A driver and a tool read the same source differently: they default to other versions of OpenCL C,
// and clang defines the macros of every vendor's extensions. These make a tool see what the driver
// does.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// A tool that follows pointers gets no generic address space, which would hide from it which memory
// a pointer is to.
enum class Reader { driver, tool };

// Returns the program with the language version and the extension macros of the execution's device,
// for clang. It asks the device's compiler for them.
Program in_device_dialect(Session& session, const Execution& execution, Program program,
                          Reader reader);

// Returns the execution's plan for the simulator: in that dialect, with its signatures, and with
// the size of the device's sub-groups.
Plan plan_for_simulator(Session& session, const Execution& execution);

// Returns the program without the macros of vendors' extensions, for code that is to run anywhere.
Program in_portable_dialect(Program program);

}  // namespace cldyno
