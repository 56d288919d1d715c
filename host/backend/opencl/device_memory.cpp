#include "backend/opencl/device_memory.hpp"

#include "backend/opencl/device_buffer.hpp"
#include "backend/opencl/device_image.hpp"

namespace cldyno {

void DeviceMemory::set_mapping(const cl::Memory& object, void* address) {
  mapped_ = object;
  mapping_ = {static_cast<std::byte*>(address), bytes_};
}

cl::Event DeviceMemory::unmap(const cl::CommandQueue& queue) {
  cl::Event event;
  queue.enqueueUnmapMemObject(std::exchange(mapped_, {}), std::exchange(mapping_, {}).data(),
                              nullptr, &event);
  return event;
}

// After a kernel's crash every call fails, so this uses the C functions, which do not throw.
void DeviceMemory::abandon_mapping() {
  if (mapping_.empty()) return;
  ::clEnqueueUnmapMemObject(queue_(), mapped_(), mapping_.data(), 0, nullptr, nullptr);
  ::clFinish(queue_());
}

std::unique_ptr<DeviceMemory> allocate_memory(const cl::CommandQueue& queue, const Plan& plan,
                                              const Buffer& buffer, std::int64_t bytes,
                                              std::size_t number, DeviceMemory::Use use) {
  const ImageKind kind =
      use == DeviceMemory::Use::staging ? ImageKind::none : image_kind(plan, buffer.name);
  if (kind == ImageKind::none || kind == ImageKind::line_buffer)
    return std::make_unique<DeviceBuffer>(
        queue, static_cast<std::size_t>(bytes), number, use,
        kind == ImageKind::none ? std::nullopt : std::optional(buffer.image_format()));
  Shape shape = buffer.layout.shape;
  shape.front() = bytes / (buffer.bytes() / shape.front());
  return make_device_image(queue, kind, buffer.image_format(), shape, use);
}

}  // namespace cldyno
