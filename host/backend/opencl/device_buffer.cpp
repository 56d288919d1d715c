#include "backend/opencl/device_buffer.hpp"

#include "backend/opencl/device_image.hpp"

namespace cldyno {
namespace {

// The host's copy of a device's guard zones.
struct GuardCopy {
  explicit GuardCopy(std::size_t number)
      : guards{std::span(bytes).first(guard_bytes), std::span(bytes).last(guard_bytes), number} {}

  std::vector<std::byte> bytes = std::vector<std::byte>(2 * guard_bytes);
  Guards guards;
};

}  // namespace

DeviceBuffer::DeviceBuffer(const cl::CommandQueue& queue, std::size_t bytes, std::size_t number,
                           Use use, const std::optional<ImageFormat>& format)
    : DeviceMemory(queue, bytes), number_(number) {
  const cl::Context context = queue.getInfo<CL_QUEUE_CONTEXT>();
  const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
  // The driver's own host memory is pinned, which makes transfers several times as fast.
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (use == Use::resident ? 0 : CL_MEM_ALLOC_HOST_PTR);
  if (is_cpu(device)) {
    // The OpenMP kernels get the same kind of memory, so that the two can be compared.
    pages_ = Pages::guarded(bytes, number);
    handle_ =
        cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, pages_.bytes().data());
  } else if (use == Use::staging || claims_every_type(device) || format) {
    // Not every driver makes an image from a sub-buffer.
    // Oclgrind detects every out-of-bounds access itself, and guard zones would hide some from it.
    handle_ = cl::Buffer(context, flags, bytes);
  } else {
    allocate_guarded(flags);
  }
  if (format) image_ = make_buffer_image(context, *format, handle_);
}

cl::Memory DeviceBuffer::argument(const Argument::BufferName& passed) {
  if (passed.image != ImageKind::none) return image_;
  const auto offset = static_cast<std::size_t>(passed.offset_bytes);
  if (offset == 0) return handle_;
  if (!views_.contains(offset)) {
    // A sub-buffer cannot be made from another.
    const cl_buffer_region region{offset + (has_device_guards() ? guard_bytes : 0),
                                  bytes() - offset};
    views_[offset] = (has_device_guards() ? with_guards_ : handle_)
                         .createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }
  return views_.at(offset);
}

void DeviceBuffer::allocate_guarded(cl_mem_flags flags) {
  with_guards_ =
      cl::Buffer(own_queue().getInfo<CL_QUEUE_CONTEXT>(), flags, bytes() + 2 * guard_bytes);
  const GuardCopy copy(number_);
  copy.guards.fill();
  own_queue().enqueueWriteBuffer(with_guards_, CL_TRUE, 0, guard_bytes, copy.guards.before.data());
  own_queue().enqueueWriteBuffer(with_guards_, CL_TRUE, guard_bytes + bytes(), guard_bytes,
                                 copy.guards.after.data());
  own_queue().finish();
  const cl_buffer_region middle{guard_bytes, bytes()};
  handle_ = with_guards_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &middle);
}

std::optional<Overrun> DeviceBuffer::overrun() const {
  if (!has_device_guards()) return pages_.overrun();
  const GuardCopy copy(number_);
  own_queue().enqueueReadBuffer(with_guards_, CL_TRUE, 0, guard_bytes, copy.guards.before.data());
  own_queue().enqueueReadBuffer(with_guards_, CL_TRUE, guard_bytes + bytes(), guard_bytes,
                                copy.guards.after.data());
  return copy.guards.overrun(bytes());
}

cl::Event DeviceBuffer::upload(const cl::CommandQueue& queue, std::size_t offset,
                               std::span<const std::byte> source) const {
  cl::Event event;
  queue.enqueueWriteBuffer(handle_, CL_FALSE, offset, source.size(), source.data(), nullptr,
                           &event);
  return event;
}

cl::Event DeviceBuffer::download(const cl::CommandQueue& queue, std::size_t offset,
                                 std::span<std::byte> target, const Events& after) const {
  cl::Event event;
  queue.enqueueReadBuffer(handle_, CL_FALSE, offset, target.size(), target.data(), &after, &event);
  return event;
}

cl::Event DeviceBuffer::map(const cl::CommandQueue& queue, const Events& after) {
  cl::Event event;
  set_mapping(handle_, queue.enqueueMapBuffer(handle_, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                              bytes(), &after, &event));
  return event;
}

}  // namespace cldyno
