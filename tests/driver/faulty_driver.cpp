// A library that tests preload to give the real driver the fault that DRIVER_FAULT names.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace {

bool has_fault(std::string_view name) {
  const char* fault = std::getenv("DRIVER_FAULT");
  return fault != nullptr && name == fault;
}

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name,
                               size_t param_value_size, void* param_value,
                               size_t* param_value_size_ret) {
  const cl_int status = real<decltype(clGetEventProfilingInfo)>("clGetEventProfilingInfo")(
      event, param_name, param_value_size, param_value, param_value_size_ret);
  if (status != CL_SUCCESS || param_value == nullptr) return status;
  auto& nanoseconds = *static_cast<cl_ulong*>(param_value);
  if (has_fault("constant")) nanoseconds = param_name;
  if (has_fault("backwards")) nanoseconds = ~nanoseconds;
  if (has_fault("ticks")) nanoseconds /= 80;
  return status;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_ptr,
                      cl_int* errcode_ret) {
  while (has_fault("hang") && size > 1 << 16) pause();
  return real<decltype(clCreateBuffer)>("clCreateBuffer")(context, flags, size, host_ptr,
                                                          errcode_ret);
}
