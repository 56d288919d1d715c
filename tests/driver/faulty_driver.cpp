// A library that tests preload to give the real driver the fault that DRIVER_FAULT names, or
// to make it describe its device as another vendor's GPU.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <string>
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

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::map<cl_device_info, std::string> answers() {
  const std::string gpu = bytes_of<cl_device_type>(CL_DEVICE_TYPE_GPU);
  if (has_fault("amd"))
    return {{CL_DEVICE_TYPE, gpu},
            {CL_DEVICE_VENDOR, bytes_of("Advanced Micro Devices, Inc.")},
            {CL_DEVICE_NAME, bytes_of("gfx1030")},
            {CL_DEVICE_BOARD_NAME_AMD, bytes_of("AMD Radeon RX 6800")},
            {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, bytes_of<cl_ulong>(16384)},
            {CL_DEVICE_WAVEFRONT_WIDTH_AMD, bytes_of<cl_uint>(32)},
            {CL_DEVICE_MAX_WORK_GROUP_SIZE, bytes_of<size_t>(256)},
            {CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD, bytes_of<size_t>(1024)}};
  if (has_fault("nvidia"))
    return {{CL_DEVICE_TYPE, gpu},
            {CL_DEVICE_VENDOR, bytes_of("NVIDIA Corporation")},
            {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, bytes_of<cl_uint>(9)},
            {CL_DEVICE_UUID_KHR, "0123456789abcdef"}};
  if (has_fault("intel"))
    return {{CL_DEVICE_TYPE, gpu},
            {CL_DEVICE_VENDOR, bytes_of("Intel(R) Corporation")},
            {CL_DEVICE_MAX_COMPUTE_UNITS, bytes_of<cl_uint>(96)},
            {CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL, bytes_of<cl_uint>(16)},
            {CL_DEVICE_NUM_THREADS_PER_EU_INTEL, bytes_of<cl_uint>(7)}};
  if (has_fault("xe2"))
    return {{CL_DEVICE_TYPE, gpu},
            {CL_DEVICE_VENDOR, bytes_of("Intel(R) Corporation")},
            {CL_DEVICE_MAX_COMPUTE_UNITS, bytes_of<cl_uint>(160)},
            {CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL, bytes_of<cl_uint>(8)},
            {CL_DEVICE_NUM_THREADS_PER_EU_INTEL, bytes_of<cl_uint>(8)},
            {CL_DEVICE_SUB_GROUP_SIZES_INTEL, bytes_of<size_t>(16) + bytes_of<size_t>(32)}};
  return {};
}

}  // namespace

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void* param_value, size_t* param_value_size_ret) {
  const std::string answer = answers()[param_name];
  if (answer.empty())
    return real<decltype(clGetDeviceInfo)>("clGetDeviceInfo")(device, param_name, param_value_size,
                                                              param_value, param_value_size_ret);
  if (param_value_size_ret != nullptr) *param_value_size_ret = answer.size();
  if (param_value != nullptr) answer.copy(static_cast<char*>(param_value), param_value_size);
  return CL_SUCCESS;
}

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

// With the fault `listed`, the file `launches` gets an E for a launch with an event, and else a
// dot.
cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
  if (has_fault("listed")) {
    static std::ofstream list("launches", std::ios::app);
    list << (event != nullptr ? 'E' : '.') << std::flush;
  }
  return real<decltype(clEnqueueNDRangeKernel)>("clEnqueueNDRangeKernel")(
      command_queue, kernel, work_dim, global_work_offset, global_work_size, local_work_size,
      num_events_in_wait_list, event_wait_list, event);
}
