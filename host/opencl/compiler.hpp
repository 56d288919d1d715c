// Building a program from source, and reading its kernels' signatures.
#pragma once

#include <map>

#include "model/plan.hpp"
#include "opencl/api.hpp"

namespace cldyno {

struct BuiltProgram {
  std::vector<Entry> entries;
  std::map<std::string, cl::Kernel> kernels;
};

// A failure's message holds the compiler's log, with the user's file names and lines.
BuiltProgram build_program(const cl::Context& context, const cl::Device& device,
                           const Program& program);

}  // namespace cldyno
