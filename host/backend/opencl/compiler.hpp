// Building a program, from source or from precompiled code, and finding its kernel functions.
#pragma once

#include "backend/opencl/api.hpp"
#include "model/program.hpp"

namespace cldyno {

// Builds the program for the queue's device. If that fails, the Error's message holds the
// compiler's log, with the user's file names and line numbers.
cl::Program build_program(const cl::CommandQueue& queue, const Program& program);

std::string build_log(const cl::Program& handle);

struct BuiltProgram {
  cl::Program handle;
  Signature entries;
  std::map<std::string, cl::Kernel> kernels;
};

BuiltProgram inspect_program(const cl::CommandQueue& queue, const Program& program,
                             const cl::Program& handle);

}  // namespace cldyno
