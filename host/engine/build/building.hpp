// From a configuration to an execution that is ready to launch, by whichever route it takes.
//
// In all of these, a failure that concerns only this configuration fails the execution. Any other
// is thrown, and ends the command.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// Compiles the program to SPIR or SPIR-V, as the execution's device would read it.
Program translate_for_device(Session& session, const Execution& execution, const Program& program,
                             Route route);

// Plans all that can be planned before the build.
Execution begin_execution(Session& session, Configuration configuration);

// Builds each of the plan's programs. `prebuilt`, if given, stands in for the first.
void build_programs(Session& session, Execution& execution, const Prebuilt* prebuilt = nullptr);

// Builds the programs, completes a standalone kernel's workload, and binds the arguments. On the
// route `binary` it then takes the binary.
void make_ready(Session& session, Execution& execution, const Prebuilt* prebuilt = nullptr);

// Throws for what is wrong with a standalone kernel's configurations together: a name that none
// uses, or a buffer whose guessed size differs among them.
void check_standalone(const std::vector<Execution>& executions);

// Puts what was built from source into the build cache. This comes after the launches, when the
// binary also holds any code that the driver made for the work-group size.
void cache_programs(Session& session, const Execution& execution);

// Returns the code as the device's compiler has made it. Any failure is thrown. With `verbose`, the
// log reports registers and spills, where the driver can.
Binary take_binary(Session& session, const Execution& execution,
                   const std::vector<Launch>& launches, bool verbose);

}  // namespace cldyno
