#include "backend/opencl/device_buffer.hpp"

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

DeviceBuffer::DeviceBuffer(cl::CommandQueue queue, std::size_t bytes, std::size_t number, Use use)
    : queue_(std::move(queue)), bytes_(bytes), number_(number) {
  const cl::Context context = queue_.getInfo<CL_QUEUE_CONTEXT>();
  const cl::Device device = queue_.getInfo<CL_QUEUE_DEVICE>();
  // The driver's own host memory is pinned, which makes transfers several times as fast.
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (use == Use::resident ? 0 : CL_MEM_ALLOC_HOST_PTR);
  if (is_cpu(device)) {
    // The OpenMP kernels get the same kind of memory, so that the two can be compared.
    pages_ = Pages::guarded(bytes, number);
    handle_ =
        cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, pages_.bytes().data());
  } else if (use == Use::staging || claims_every_type(device)) {
    // Oclgrind detects every out-of-bounds access itself, and guard zones would hide some from it.
    handle_ = cl::Buffer(context, flags, bytes);
  } else {
    allocate_guarded(flags);
  }
}

// After a kernel's crash every call fails, so this uses the C functions, which do not throw.
DeviceBuffer::~DeviceBuffer() {
  if (mapping_.empty()) return;
  ::clEnqueueUnmapMemObject(queue_(), handle_(), mapping_.data(), 0, nullptr, nullptr);
  ::clFinish(queue_());
}

void DeviceBuffer::allocate_guarded(cl_mem_flags flags) {
  with_guards_ = cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(), flags, bytes_ + 2 * guard_bytes);
  const GuardCopy copy(number_);
  copy.guards.fill();
  queue_.enqueueWriteBuffer(with_guards_, CL_TRUE, 0, guard_bytes, copy.guards.before.data());
  queue_.enqueueWriteBuffer(with_guards_, CL_TRUE, guard_bytes + bytes_, guard_bytes,
                            copy.guards.after.data());
  queue_.finish();
  const cl_buffer_region middle{guard_bytes, bytes_};
  handle_ = with_guards_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &middle);
}

std::optional<Overrun> DeviceBuffer::overrun() const {
  if (!has_device_guards()) return pages_.overrun();
  const GuardCopy copy(number_);
  queue_.enqueueReadBuffer(with_guards_, CL_TRUE, 0, guard_bytes, copy.guards.before.data());
  queue_.enqueueReadBuffer(with_guards_, CL_TRUE, guard_bytes + bytes_, guard_bytes,
                           copy.guards.after.data());
  return copy.guards.overrun(bytes_);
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
  void* address = queue.enqueueMapBuffer(handle_, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes_,
                                         &after, &event);
  mapping_ = {static_cast<std::byte*>(address), bytes_};
  return event;
}

cl::Event DeviceBuffer::unmap(const cl::CommandQueue& queue) {
  cl::Event event;
  queue.enqueueUnmapMemObject(handle_, std::exchange(mapping_, {}).data(), nullptr, &event);
  return event;
}

}  // namespace cldyno
