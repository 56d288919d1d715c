// A built program's kernel functions, and their parameters.
#pragma once

#include "backend/opencl/api.hpp"
#include "model/program.hpp"

namespace cldyno {

struct BuiltProgram {
  cl::Program handle;
  Signature entries;
  std::map<std::string, cl::Kernel> kernels;
};

BuiltProgram inspect_program(const cl::CommandQueue& queue, const Program& program,
                             const cl::Program& handle);

}  // namespace cldyno
