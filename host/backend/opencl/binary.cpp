#include "backend/opencl/binary.hpp"

#include <array>
#include <cstdlib>

#include "backend/opencl/compiler.hpp"
#include "backend/opencl/launches.hpp"
#include "backend/opencl/vendors.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Returns the work-group size that the driver picks for a global size. OpenCL has no query for
// this, but PoCL picks the same for every kernel, so a small kernel can report it.
Shape chosen_local(const cl::CommandQueue& queue, const Shape& global) {
  Program size_query;
  size_query.source =
      "__kernel void tell(__global long* sizes) {"
      "  if (get_global_id(0) + get_global_id(1) + get_global_id(2) != 0) return;"
      "  for (int i = 0; i < 3; ++i) sizes[i] = get_local_size(i); }";
  cl::Kernel kernel(build_program(queue, size_query), "tell");
  return run_query_kernel<std::int64_t>(queue, kernel, 3, range_of(global), cl::NullRange);
}

std::string pocl_variant(const cl::CommandQueue& queue, const Launch& launch,
                         const DriverTraits& traits) {
  Shape local = launch.local.empty() ? chosen_local(queue, launch.global) : launch.local;
  local.resize(3, 1);
  return fmt::format("{}{}{}", join(local, "-"), launch.offset.empty() ? "-goffs0" : "",
                     std::ranges::max(launch.global) < traits.small_grid_limit ? "-smallgrid" : "");
}

}  // namespace

Binary take_binary(const cl::CommandQueue& queue, const cl::Program& handle,
                   const std::vector<Launch>& launches) {
  const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  Binary binary;
  const DriverTraits traits = driver_traits(platform.getInfo<CL_PLATFORM_NAME>());
  if (traits.compiles_per_local_size) {
    for (const Launch& launch : launches)
      binary.variants.push_back(pocl_variant(queue, launch, traits));
    ::setenv("POCL_BINARY_SPECIALIZE_WG", join(binary.variants, ",").c_str(), 1);
    if (launches.empty()) ::unsetenv("POCL_BINARY_SPECIALIZE_WG");
  }
  for (const auto& bytes : handle.getInfo<CL_PROGRAM_BINARIES>()) {
    if (!bytes.empty()) binary.payload.assign(bytes.begin(), bytes.end());
  }
  if (binary.payload.empty()) {
    fail(Exit::device, "{} does not provide program binaries; use the source, or SPIR-V",
         trimmed(device.getInfo<CL_DEVICE_NAME>()));
  }
  binary.log = build_log(handle);
  return binary;
}

}  // namespace cldyno
