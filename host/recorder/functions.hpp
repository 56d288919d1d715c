// The OpenCL functions that the recorder intercepts. The log refers to them by their place here.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// clang-format off
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CLDYNO_FUNCTIONS(X) \
  X(clGetDeviceIDs) X(clGetDeviceInfo) X(clCreateSubDevices) \
  X(clGetExtensionFunctionAddressForPlatform) \
  X(clCreateContext) X(clCreateContextFromType) X(clRetainContext) X(clReleaseContext) \
  X(clCreateCommandQueue) X(clCreateCommandQueueWithProperties) X(clRetainCommandQueue) \
  X(clReleaseCommandQueue) X(clGetCommandQueueInfo) \
  X(clCreateBuffer) X(clCreateBufferWithProperties) X(clCreateSubBuffer) X(clCreateImage) \
  X(clCreateImageWithProperties) X(clCreateImage2D) X(clCreateImage3D) X(clRetainMemObject) \
  X(clReleaseMemObject) X(clSVMAlloc) X(clSVMFree) \
  X(clCreateSampler) X(clCreateSamplerWithProperties) X(clRetainSampler) X(clReleaseSampler) \
  X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clCreateProgramWithIL) \
  X(clRetainProgram) X(clReleaseProgram) X(clBuildProgram) X(clCompileProgram) X(clLinkProgram) \
  X(clGetProgramInfo) \
  X(clCreateKernel) X(clCreateKernelsInProgram) X(clCloneKernel) X(clRetainKernel) \
  X(clReleaseKernel) X(clSetKernelArg) X(clSetKernelArgSVMPointer) X(clSetKernelExecInfo) \
  X(clGetKernelWorkGroupInfo) \
  X(clWaitForEvents) X(clFinish) X(clFlush) X(clGetEventInfo) X(clGetEventProfilingInfo) \
  X(clCreateUserEvent) X(clSetEventCallback) X(clRetainEvent) X(clReleaseEvent) \
  X(clEnqueueNDRangeKernel) X(clEnqueueTask) X(clEnqueueNativeKernel) \
  X(clEnqueueReadBuffer) X(clEnqueueReadBufferRect) X(clEnqueueReadImage) \
  X(clEnqueueWriteBuffer) X(clEnqueueWriteBufferRect) X(clEnqueueWriteImage) \
  X(clEnqueueCopyBuffer) X(clEnqueueCopyBufferRect) X(clEnqueueCopyImage) \
  X(clEnqueueCopyImageToBuffer) X(clEnqueueCopyBufferToImage) \
  X(clEnqueueFillBuffer) X(clEnqueueFillImage) \
  X(clEnqueueMapBuffer) X(clEnqueueMapImage) X(clEnqueueUnmapMemObject) \
  X(clEnqueueSVMMemcpy) X(clEnqueueSVMMemFill) X(clEnqueueSVMMap) X(clEnqueueSVMUnmap) \
  X(clEnqueueMigrateMemObjects) X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList) \
  X(clEnqueueWaitForEvents) X(clEnqueueSVMFree) X(clEnqueueSVMMigrateMem) \
  X(clEnqueueAcquireGLObjects) X(clEnqueueReleaseGLObjects)
// clang-format on

namespace cldyno::recorder {

#define CLDYNO_ENUMERATOR(name) name,
enum class Function : std::uint16_t { CLDYNO_FUNCTIONS(CLDYNO_ENUMERATOR) };
#undef CLDYNO_ENUMERATOR

#define CLDYNO_NAME(name) #name,
inline constexpr std::array function_names{CLDYNO_FUNCTIONS(CLDYNO_NAME)};
#undef CLDYNO_NAME

// Applications make many of these calls for each launch, and reading the clock would take longer
// than they do. So only a sample of them is timed.
constexpr bool is_quick(Function function) {
  const std::string_view name = function_names.at(static_cast<std::size_t>(function));
  return name.starts_with("clSetKernelArg") || name.starts_with("clRetain") ||
         name == "clReleaseCommandQueue" || name == "clReleaseEvent" || name == "clReleaseKernel" ||
         (name.starts_with("clGet") && name != "clGetProgramInfo");
}

}  // namespace cldyno::recorder
