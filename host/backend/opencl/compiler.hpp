// Building a program, from source or from a payload.
#pragma once

#include "backend/opencl/api.hpp"
#include "model/program.hpp"

namespace cldyno {

// A failure's message holds the compiler's log, with the user's file names and lines.
cl::Program build_program(const cl::CommandQueue& queue, const Program& program);

std::string build_log(const cl::Program& handle);

}  // namespace cldyno
