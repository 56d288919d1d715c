// Turning OpenCL's error codes into names and advice.
#include "backend/opencl/api.hpp"
#include "model/error_names.hpp"

namespace cldyno {

std::string describe(const cl::Error& error) {
  return fmt::format("{}: {}", error.what(), opencl_error_name(error.err()));
}

void rethrow(const cl::Error& error, std::string_view doing) {
  switch (error.err()) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
      fail(Exit::device,
           "memory ran out while {} ({}); use smaller sizes, or stop other programs on the device",
           doing, describe(error));
    default:
      fail(Exit::device, "the driver refused while {} ({}); try another device, or a newer driver",
           doing, describe(error));
  }
}

}  // namespace cldyno
