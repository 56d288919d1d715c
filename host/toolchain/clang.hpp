// Compiling OpenCL C without a device, with clang and llvm-spirv.
#pragma once

#include "model/program.hpp"

namespace cldyno {

// The same program on the route spir or spirv, with its signature.
Program compile_portable(const Program& program, Route route, double timeout_seconds);

// The text form of what the route spir carries.
std::string compile_to_llvm(const Program& program, double timeout_seconds);

enum class LlvmForm { text, bitcode };

// The same after clang's optimiser, with further flags.
std::string optimise_to_llvm(const Program& program, LlvmForm form,
                             const std::vector<std::string>& flags, double timeout_seconds);

// Its path. If there is none, the Error names the package.
std::string find_clang();

}  // namespace cldyno
