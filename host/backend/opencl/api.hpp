// The OpenCL C++ bindings as this folder uses them. No other folder includes this.
#pragma once

// Debian's bindings don't compile with target 300 and minimum 120.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <string>
#include <vector>

#include "support/error.hpp"

namespace cldyno {

// Returns every OpenCL device, in the order that `cldyno devices` lists them.
const std::vector<cl::Device>& opencl_handles();

// Returns what Device::features lists.
std::vector<std::string> features_of(const cl::Device& handle);

// Returns a number such as 3.0.
double opencl_version(const cl::Device& handle);
// Returns the -cl-std that gives the device's features beyond OpenCL C 1.2, or nothing.
std::string modern_language(const cl::Device& handle);

inline bool is_cpu(const cl::Device& device) {
  return device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_CPU;
}

// Returns whether the device reports itself as both a CPU and a GPU, as Oclgrind does.
inline bool claims_every_type(const cl::Device& device) {
  constexpr cl_device_type both = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU;
  return (device.getInfo<CL_DEVICE_TYPE>() & both) == both;
}

// Returns the time between two event timestamps. It can be negative, because some drivers report a
// start before the submission.
inline double seconds_between(cl_ulong from, cl_ulong to) {
  return static_cast<double>(static_cast<std::int64_t>(to - from)) * 1e-9;
}

// Returns the call and the error's name, such as "clFinish: CL_OUT_OF_RESOURCES".
std::string describe(const cl::Error& error);
// Throws the Error that a user can act on. `doing` completes "while ...".
[[noreturn]] void rethrow(const cl::Error& error, std::string_view doing);

// Calls `work`, and turns any cl::Error into an Error with rethrow().
template <class Work>
auto with_cl_errors(std::string_view doing, const Work& work) {
  try {
    return work();
  } catch (const cl::Error& error) {
    rethrow(error, doing);
  }
}

inline bool shares_host_memory(const cl::Device& device) {
  cl_bool unified = CL_FALSE;
  device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
  return unified != CL_FALSE;
}

// Runs a kernel whose only argument is an output buffer of `count` values, and returns those
// values.
template <class T>
std::vector<T> run_query_kernel(const cl::CommandQueue& queue, cl::Kernel& kernel,
                                std::size_t count, const cl::NDRange& global,
                                const cl::NDRange& local) {
  std::vector<T> answers(count);
  const cl::Buffer buffer(queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_WRITE_ONLY, count * sizeof(T));
  kernel.setArg(0, buffer);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
  queue.finish();
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, count * sizeof(T), answers.data());
  return answers;
}

}  // namespace cldyno
