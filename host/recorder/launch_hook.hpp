// Enqueueing a kernel for the application: timing it, and capturing or replacing it if asked to.
#pragma once

#include "recorder/driver_call.hpp"

namespace cldyno::recorder {

cl_int enqueue_launch(Call& call, cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                      const std::size_t* offset, const std::size_t* global,
                      const std::size_t* local, WaitList waits, cl_event* event);

}  // namespace cldyno::recorder
