#include "backend/opencl/device_context.hpp"

#include "backend/opencl/binary.hpp"
#include "backend/opencl/compiler.hpp"
#include "backend/opencl/device_image.hpp"
#include "backend/opencl/opencl.hpp"
#include "backend/opencl/partition.hpp"
#include "support/pages.hpp"

namespace cldyno {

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
