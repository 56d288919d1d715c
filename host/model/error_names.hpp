// The names of OpenCL's error codes.
#pragma once

#include <string>

namespace cldyno {

// Returns a name such as "CL_INVALID_VALUE", or else a description with the number.
std::string opencl_error_name(int code);

}  // namespace cldyno
