#include "backend/opencl/device_context.hpp"

#include <array>
#include <cstdlib>

#include "backend/opencl/device_image.hpp"
#include "backend/opencl/opencl.hpp"
#include "backend/opencl/vendors.hpp"
#include "support/pages.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Returns the whole device, or the sub-device that the placement asks for.
cl::Device placed_device(const Placement& placement) {
  if (placement.device >= std::ssize(opencl_handles())) {
    fail(Exit::device, "device {} has disappeared; see `cldyno devices`", placement.device);
  }
  cl::Device whole = opencl_handles()[static_cast<std::size_t>(placement.device)];
  if (placement.partition == Partition::none) return whole;
  std::array<cl_device_partition_property, 4> request{CL_DEVICE_PARTITION_EQUALLY,
                                                      placement.threads};
  if (placement.partition == Partition::counts) request[0] = CL_DEVICE_PARTITION_BY_COUNTS;
  if (placement.partition == Partition::numa)
    request = {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NUMA};
  // The sub-devices live as long as the worker, whether or not the driver retains them.
  static auto& parts = *new std::vector<cl::Device>;
  try {
    whole.createSubDevices(request.data(), &parts);
  } catch (const cl::Error& error) {
    fail(Exit::device, "{} refuses to be split {} ({}); leave out --threads and --partition",
         trimmed(whole.getInfo<CL_DEVICE_NAME>()),
         placement.partition == Partition::numa
             ? "by NUMA domain, as drivers do on a machine with only one domain"
             : fmt::format("into sub-devices of {} compute units", placement.threads),
         describe(error));
  }
  return parts.front();
}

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

// Returns the program's binary. On PoCL it includes the code for the work-group sizes of
// `launches`. PoCL creates the binary once per handle, and returns the same one from then on.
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

}  // namespace

DeviceContext::DeviceContext(const Placement& placement)
    : device_(placed_device(placement)),
      context_(device_),
      queue_(context_, device_,
             CL_QUEUE_PROFILING_ENABLE |
                 (placement.out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0)) {}

std::int64_t DeviceContext::compute_units() const {
  return device_.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
}

Signature DeviceContext::build(const Program& program) {
  if (!programs_.contains(program)) {
    with_cl_errors("building", [&] {
      programs_.emplace(program, inspect_program(queue_, program, build_program(queue_, program)));
    });
  }
  return programs_.at(program).entries;
}

Binary DeviceContext::binary(const Program& program, const std::vector<Launch>& launches) {
  return with_cl_errors("taking the binary", [&] {
    const bool first = taken_.insert(program).second;
    return take_binary(
        queue_, first ? programs_.at(program).handle : build_program(queue_, program), launches);
  });
}

std::vector<ReadyLaunch> DeviceContext::ready(const Plan& plan, const std::vector<Launch>& launches,
                                              When when) const {
  std::vector<ReadyLaunch> chosen;
  for (const Launch& launch : launches) {
    if (launch.when != when) continue;
    chosen.push_back(
        {&launch, programs_.at(plan.programs.at(launch.program)).kernels.at(launch.entry), {}});
    if (launches.size() > 1) chosen.back().place = &launch - launches.data();
  }
  return chosen;
}

// A driver older than OpenCL 2.1 has no entry for this query, so the loader would crash.
std::int64_t DeviceContext::sub_group_size(const Plan& plan, const Launch& launch) {
  if (opencl_version(device_) < 2.1 || !contains(features_of(device_), "sub-groups")) return 0;
  const Shape local = likely_local_size(launch);
  const std::vector<std::size_t> sizes(local.begin(), local.end());
  std::size_t size = 0;
  ::clGetKernelSubGroupInfo(
      programs_.at(plan.programs.at(launch.program)).kernels.at(launch.entry)(), device_(),
      CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizes.size() * sizeof size, sizes.data(),
      sizeof size, &size, nullptr);
  return static_cast<std::int64_t>(size);
}

void DeviceContext::check_images(const Plan& plan) {
  with_cl_errors("listing the image formats", [&] {
    for (const Buffer& buffer : plan.buffers) {
      if (const ImageKind kind = image_kind(plan, buffer.name); kind != ImageKind::none)
        check_image_format(context_, buffer.name, kind, buffer.image_format(), buffer.written);
    }
  });
}

void DeviceContext::evict_caches(std::int64_t bytes) {
  if (is_cpu(device_)) return evict_host_caches(bytes);
  // The kernel only reads, because dirty cache lines would be written back during the sample.
  Program reader;
  reader.path = "evict";
  reader.source =
      "__kernel void evict(__global uint4* p) { if (any(p[get_global_id(0)] != 0)) p[0] = 0; }";
  build(reader);
  with_cl_errors("emptying the caches", [&] {
    const auto size = static_cast<std::size_t>(bytes) / 4096 * 4096;
    if (eviction_buffer_() == nullptr) {
      eviction_buffer_ = cl::Buffer(context_, CL_MEM_READ_WRITE, size);
      queue_.enqueueFillBuffer(eviction_buffer_, cl_uint{0}, 0, size);
      queue_.finish();
    }
    cl::Kernel& evict = programs_.at(reader).kernels.at("evict");
    evict.setArg(0, eviction_buffer_);
    queue_.enqueueNDRangeKernel(evict, cl::NullRange, size / sizeof(cl_uint4));
    queue_.finish();
  });
}

std::unique_ptr<Executor> make_opencl_executor(const Placement& placement) {
  return with_cl_errors("opening the device", [&] {
    return placement.end_to_end ? make_end_to_end_executor(placement)
                                : make_resident_executor(placement);
  });
}

}  // namespace cldyno
