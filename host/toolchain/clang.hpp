// Compiling OpenCL C without a device, with clang and llvm-spirv.
#pragma once

#include "model/program.hpp"

namespace cldyno {

// The same program on the route spir or spirv, with its signature.
Program compile_portable(const Program& program, Route route, double timeout_seconds);

// The text form of what the route spir carries.
std::string compile_to_llvm(const Program& program, double timeout_seconds);

}  // namespace cldyno
