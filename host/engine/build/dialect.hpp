// A driver and a tool read the same source differently: they default to other versions of OpenCL C,
// and clang defines the macros of every vendor's extensions. These make a tool see what the driver
// does.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// A tool that follows pointers gets no generic address space, since Oclgrind cannot run it, and it
// would hide from the others which memory a pointer is to.
enum class Reader { driver, tool };

// Returns the program with the language version and the extension macros of the execution's device,
// for clang or Oclgrind. It asks the device's compiler for them.
Program in_device_dialect(Session& session, const Execution& execution, Program program,
                          Reader reader);

// Returns the execution's plan for a simulator: in that dialect, and with the signatures of only
// the kernels that it launches, since a file's other kernels may be beyond the simulator.
Plan plan_for_simulator(Session& session, const Execution& execution);

// Returns the program without the macros of vendors' extensions, for code that is to run anywhere.
Program in_portable_dialect(Program program);

}  // namespace cldyno
