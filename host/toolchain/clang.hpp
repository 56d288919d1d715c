// Compiling OpenCL C without a device, with clang and llvm-spirv.
#pragma once

#include <optional>

#include "model/program.hpp"
#include "toolchain/llvm/data_flow.hpp"

namespace cldyno {

// Compiles the program to SPIR or SPIR-V, as `route` says, and returns it with its signature.
Program compile_portable(const Program& program, Route route, double timeout_seconds);

// Returns the program's unoptimised LLVM text, which is the text form of its SPIR.
std::string compile_to_llvm(const Program& program, double timeout_seconds);

// Returns the flow of each kernel function, or nothing if clang is missing or cannot compile them.
std::optional<std::map<std::string, DataFlow>> trace_data_flow(const Program& program,
                                                               double timeout_seconds);

enum class LlvmForm { text, bitcode };

// Compiles the program with clang's optimiser and the extra `flags`, and returns LLVM text or
// bitcode.
std::string optimise_to_llvm(const Program& program, LlvmForm form,
                             const std::vector<std::string>& flags, double timeout_seconds);

// Returns the path of clang. If there is none, the Error names the package to install.
std::string find_clang(const std::string& purpose = "compiling without a device");

bool has_clang();

// Returns the kernels of the program's source.
Signature find_signature(const Program& program, double timeout_seconds);

// Returns the -cl-std that clang is given for this one, which may be later than any that it knows.
std::string language_for_clang(const std::string& language);

// Runs the optimiser on LLVM text that has not been through it.
std::string optimise_llvm(const std::string& llvm, const std::vector<std::string>& flags,
                          double timeout_seconds);

}  // namespace cldyno
