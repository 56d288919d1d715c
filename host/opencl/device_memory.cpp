#include "opencl/device_memory.hpp"

namespace cldyno {
namespace {

// Large enough for full speed on a bus, and a multiple of every element's size.
constexpr std::size_t max_staging_bytes = std::size_t{32} << 20;

}  // namespace

DeviceMemory::DeviceMemory(cl::CommandQueue queue, const std::vector<Buffer>& buffers)
    : queue_(std::move(queue)) {
  const cl::Context context = queue_.getInfo<CL_QUEUE_CONTEXT>();
  const bool cpu =
      queue_.getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_CPU;
  std::size_t largest = 0;
  for (const Buffer& buffer : buffers) {
    if (!buffer.on_device) continue;
    Block& block = blocks_[buffer.name];
    block.bytes = static_cast<std::size_t>(buffer.bytes());
    largest = std::max(largest, block.bytes);
    if (cpu) {
      // The same kind of memory as the OpenMP kernels get, so that the two can be compared.
      block.pages = Pages(block.bytes, blocks_.size());
      block.pages.touch();
      block.handle = cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, block.bytes,
                                block.pages.bytes().data());
    } else {
      // Drivers put off allocating until the first use.
      block.handle = cl::Buffer(context, CL_MEM_READ_WRITE, block.bytes);
      queue_.enqueueFillBuffer(block.handle, cl_uchar{0}, 0, 1);
    }
  }
  if (largest == 0) return;
  // The driver's own host memory is pinned, which makes transfers several times as fast.
  const std::size_t bytes = std::min(largest, max_staging_bytes);
  staging_handle_ = cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
  void* address =
      queue_.enqueueMapBuffer(staging_handle_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
  staging_ = {static_cast<std::byte*>(address), bytes};
  queue_.finish();
}

DeviceMemory::~DeviceMemory() {
  if (staging_.empty()) return;
  // The C calls, which don't throw: after a kernel's crash every call fails.
  ::clEnqueueUnmapMemObject(queue_(), staging_handle_(), staging_.data(), 0, nullptr, nullptr);
  ::clFinish(queue_());
}

void DeviceMemory::write(const std::string& name, const Executor::Visitor& produce) {
  const Block& block = blocks_.at(name);
  for (std::size_t offset = 0; offset < block.bytes; offset += staging_.size()) {
    const auto piece = staging_.first(std::min(staging_.size(), block.bytes - offset));
    produce(static_cast<std::int64_t>(offset), piece);
    queue_.enqueueWriteBuffer(block.handle, CL_TRUE, offset, piece.size(), piece.data());
  }
  queue_.finish();
}

void DeviceMemory::read(const std::string& name, const Executor::Visitor& consume) {
  const Block& block = blocks_.at(name);
  for (std::size_t offset = 0; offset < block.bytes; offset += staging_.size()) {
    const auto piece = staging_.first(std::min(staging_.size(), block.bytes - offset));
    queue_.enqueueReadBuffer(block.handle, CL_TRUE, offset, piece.size(), piece.data());
    consume(static_cast<std::int64_t>(offset), piece);
  }
}

}  // namespace cldyno
