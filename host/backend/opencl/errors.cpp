// Turning OpenCL's error codes into names and advice.
#include <map>

#include "backend/opencl/api.hpp"

namespace cldyno {

std::string describe(const cl::Error& error) {
#define NAMED(code) \
  { code, #code }
  static const std::map<cl_int, std::string> names{
      NAMED(CL_DEVICE_NOT_FOUND),
      NAMED(CL_DEVICE_NOT_AVAILABLE),
      NAMED(CL_COMPILER_NOT_AVAILABLE),
      NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
      NAMED(CL_OUT_OF_RESOURCES),
      NAMED(CL_OUT_OF_HOST_MEMORY),
      NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
      NAMED(CL_BUILD_PROGRAM_FAILURE),
      NAMED(CL_MAP_FAILURE),
      NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
      NAMED(CL_INVALID_IMAGE_SIZE),
      NAMED(CL_INVALID_IMAGE_DESCRIPTOR),
      NAMED(CL_INVALID_SAMPLER),
      NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
      NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
      NAMED(CL_DEVICE_PARTITION_FAILED),
      NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
      NAMED(CL_INVALID_VALUE),
      NAMED(CL_INVALID_PLATFORM),
      NAMED(CL_INVALID_DEVICE),
      NAMED(CL_INVALID_CONTEXT),
      NAMED(CL_INVALID_QUEUE_PROPERTIES),
      NAMED(CL_INVALID_COMMAND_QUEUE),
      NAMED(CL_INVALID_MEM_OBJECT),
      NAMED(CL_INVALID_BINARY),
      NAMED(CL_INVALID_BUILD_OPTIONS),
      NAMED(CL_INVALID_PROGRAM),
      NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
      NAMED(CL_INVALID_KERNEL_NAME),
      NAMED(CL_INVALID_KERNEL),
      NAMED(CL_INVALID_ARG_VALUE),
      NAMED(CL_INVALID_ARG_SIZE),
      NAMED(CL_INVALID_KERNEL_ARGS),
      NAMED(CL_INVALID_WORK_DIMENSION),
      NAMED(CL_INVALID_WORK_GROUP_SIZE),
      NAMED(CL_INVALID_WORK_ITEM_SIZE),
      NAMED(CL_INVALID_EVENT),
      NAMED(CL_INVALID_OPERATION),
      NAMED(CL_INVALID_BUFFER_SIZE),
      NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
      NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
      NAMED(CL_PLATFORM_NOT_FOUND_KHR),
      {-9999, "NVIDIA's code for an illegal memory access"}};
#undef NAMED
  const auto name = names.find(error.err());
  return fmt::format(
      "{}: {}", error.what(),
      name != names.end() ? name->second : fmt::format("the driver's own error {}", error.err()));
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
