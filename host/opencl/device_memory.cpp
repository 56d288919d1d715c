#include "opencl/device_memory.hpp"

namespace cldyno {
namespace {

// Large enough for full speed on a bus, and a multiple of every element's size.
constexpr std::size_t max_staging_bytes = std::size_t{32} << 20;

}  // namespace

Allocation allocate_buffer(const cl::CommandQueue& queue, std::size_t bytes, std::size_t stagger,
                           bool on_host) {
  const cl::Context context = queue.getInfo<CL_QUEUE_CONTEXT>();
  Allocation block{{}, {}, bytes};
  if (is_cpu(queue.getInfo<CL_QUEUE_DEVICE>())) {
    // The same kind of memory as the OpenMP kernels get, so that the two can be compared.
    block.pages = Pages(bytes, stagger);
    block.pages.touch();
    block.handle = cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes,
                              block.pages.bytes().data());
  } else if (on_host) {
    // The driver's own host memory is pinned, which makes transfers several times as fast.
    block.handle = cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
  } else {
    // Drivers put off allocating until the first use.
    block.handle = cl::Buffer(context, CL_MEM_READ_WRITE, bytes);
    queue.enqueueFillBuffer(block.handle, cl_uchar{0}, 0, 1);
  }
  return block;
}

void unmap_quietly(const cl::CommandQueue& queue, const cl::Buffer& buffer, void* address) {
  if (address == nullptr) return;
  ::clEnqueueUnmapMemObject(queue(), buffer(), address, 0, nullptr, nullptr);
  ::clFinish(queue());
}

DeviceMemory::DeviceMemory(cl::CommandQueue queue, const std::vector<Buffer>& buffers)
    : queue_(std::move(queue)) {
  std::size_t largest = 0;
  for (const Buffer& buffer : buffers) {
    if (!buffer.on_device) continue;
    const auto bytes = static_cast<std::size_t>(buffer.bytes());
    blocks_[buffer.name] = allocate_buffer(queue_, bytes, blocks_.size() + 1, false);
    largest = std::max(largest, bytes);
  }
  if (largest == 0) return;
  const std::size_t bytes = std::min(largest, max_staging_bytes);
  staging_buffer_ = allocate_buffer(queue_, bytes, 0, true);
  void* address = queue_.enqueueMapBuffer(staging_buffer_.handle, CL_TRUE,
                                          CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
  staging_ = {static_cast<std::byte*>(address), bytes};
  queue_.finish();
}

DeviceMemory::~DeviceMemory() { unmap_quietly(queue_, staging_buffer_.handle, staging_.data()); }

void DeviceMemory::write(const std::string& name, const Executor::Visitor& produce) {
  const Allocation& block = blocks_.at(name);
  for (std::size_t offset = 0; offset < block.bytes; offset += staging_.size()) {
    const auto piece = staging_.first(std::min(staging_.size(), block.bytes - offset));
    produce(static_cast<std::int64_t>(offset), piece);
    queue_.enqueueWriteBuffer(block.handle, CL_TRUE, offset, piece.size(), piece.data());
  }
  queue_.finish();
}

void DeviceMemory::read(const std::string& name, const Executor::Visitor& consume) {
  const Allocation& block = blocks_.at(name);
  for (std::size_t offset = 0; offset < block.bytes; offset += staging_.size()) {
    const auto piece = staging_.first(std::min(staging_.size(), block.bytes - offset));
    queue_.enqueueReadBuffer(block.handle, CL_TRUE, offset, piece.size(), piece.data());
    consume(static_cast<std::int64_t>(offset), piece);
  }
}

}  // namespace cldyno
