#include "backend/opencl/device_memory.hpp"

#include "support/process.hpp"

namespace cldyno {
namespace {

// Large enough for full speed on a bus, and a multiple of every element's size.
constexpr std::size_t max_staging_bytes = std::size_t{32} << 20;

// The host's copy of a device's guard zones.
struct GuardCopy {
  explicit GuardCopy(std::size_t number)
      : guards{std::span(bytes).first(guard_bytes), std::span(bytes).last(guard_bytes), number} {}

  std::vector<std::byte> bytes = std::vector<std::byte>(2 * guard_bytes);
  Guards guards;
};

void allocate_guarded(const cl::CommandQueue& queue, cl_mem_flags flags, Allocation& block) {
  block.with_guards =
      cl::Buffer(queue.getInfo<CL_QUEUE_CONTEXT>(), flags, block.bytes + 2 * guard_bytes);
  const GuardCopy copy(block.number);
  copy.guards.fill();
  queue.enqueueWriteBuffer(block.with_guards, CL_TRUE, 0, guard_bytes, copy.guards.before.data());
  queue.enqueueWriteBuffer(block.with_guards, CL_TRUE, guard_bytes + block.bytes, guard_bytes,
                           copy.guards.after.data());
  queue.finish();
  const cl_buffer_region middle{guard_bytes, block.bytes};
  block.handle =
      block.with_guards.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &middle);
}

}  // namespace

Allocation allocate_buffer(const cl::CommandQueue& queue, std::size_t bytes, std::size_t number,
                           Use use) {
  const cl::Context context = queue.getInfo<CL_QUEUE_CONTEXT>();
  const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
  Allocation block{{}, {}, bytes, {}, number};
  // The driver's own host memory is pinned, which makes transfers several times as fast.
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (use == Use::resident ? 0 : CL_MEM_ALLOC_HOST_PTR);
  if (is_cpu(device)) {
    // The same kind of memory as the OpenMP kernels get, so that the two can be compared.
    block.pages = Pages::guarded(bytes, number);
    block.handle = cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes,
                              block.pages.bytes().data());
  } else if (use == Use::staging || claims_every_type(device)) {
    // Oclgrind sees every stray access by itself, unless guard zones make room for it.
    block.handle = cl::Buffer(context, flags, bytes);
  } else {
    allocate_guarded(queue, flags, block);
  }
  return block;
}

std::optional<Overrun> find_overrun(const cl::CommandQueue& queue, const Allocation& block) {
  if (block.with_guards() == nullptr) return block.pages.overrun();
  const GuardCopy copy(block.number);
  queue.enqueueReadBuffer(block.with_guards, CL_TRUE, 0, guard_bytes, copy.guards.before.data());
  queue.enqueueReadBuffer(block.with_guards, CL_TRUE, guard_bytes + block.bytes, guard_bytes,
                          copy.guards.after.data());
  return copy.guards.overrun(block.bytes);
}

void unmap_quietly(const cl::CommandQueue& queue, const cl::Buffer& buffer, void* address) {
  if (address == nullptr) return;
  ::clEnqueueUnmapMemObject(queue(), buffer(), address, 0, nullptr, nullptr);
  ::clFinish(queue());
}

DeviceMemory::DeviceMemory(cl::CommandQueue queue, const std::vector<Buffer>& buffers,
                           EventLog& log)
    : queue_(std::move(queue)), log_(log) {
  std::size_t largest = 0;
  for (const Buffer& buffer : buffers) {
    if (!buffer.on_device) continue;
    const auto bytes = static_cast<std::size_t>(buffer.bytes());
    blocks_[buffer.name] = allocate_buffer(queue_, bytes, blocks_.size() + 1, Use::resident);
    largest = std::max(largest, bytes);
  }
  if (largest == 0) return;
  const std::size_t bytes = std::min(largest, max_staging_bytes);
  staging_buffer_ = allocate_buffer(queue_, bytes, 0, Use::staging);
  void* address = queue_.enqueueMapBuffer(staging_buffer_.handle, CL_TRUE,
                                          CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
  staging_ = {static_cast<std::byte*>(address), bytes};
  queue_.finish();
}

DeviceMemory::~DeviceMemory() { unmap_quietly(queue_, staging_buffer_.handle, staging_.data()); }

void DeviceMemory::transfer(const std::string& name,
                            const std::function<void(cl::Event*)>& enqueue) {
  const double before = now_seconds();
  cl::Event event;
  enqueue(&event);
  event.wait();
  log_.end_batch();
  log_.note(event, main_queue, name, before);
  log_.end_batch();
}

void DeviceMemory::write(const std::string& name, const Executor::Visitor& produce) {
  const Allocation& block = blocks_.at(name);
  for (std::size_t offset = 0; offset < block.bytes; offset += staging_.size()) {
    const auto piece = staging_.first(std::min(staging_.size(), block.bytes - offset));
    produce(static_cast<std::int64_t>(offset), piece);
    transfer("upload " + name, [&](cl::Event* event) {
      queue_.enqueueWriteBuffer(block.handle, CL_TRUE, offset, piece.size(), piece.data(), nullptr,
                                event);
    });
  }
  queue_.finish();
}

void DeviceMemory::keep(const std::string& name, const std::string& key) {
  const Allocation& block = blocks_.at(name);
  const cl::Device device = queue_.getInfo<CL_QUEUE_DEVICE>();

  std::size_t used = block.bytes;
  for (const auto& [other, each] : blocks_) used += each.bytes;
  for (const auto& [other, copy] : copies_) used += copy.getInfo<CL_MEM_SIZE>();
  if (block.with_guards() == nullptr || shares_host_memory(device) ||
      used > device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() / 3)
    return;
  try {
    const cl::Buffer copy(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, block.bytes);
    queue_.enqueueCopyBuffer(block.handle, copy, 0, 0, block.bytes);
    queue_.finish();
    copies_[key] = copy;
  } catch (const cl::Error& error) {
    if (error.err() != CL_MEM_OBJECT_ALLOCATION_FAILURE) throw;
    copies_.clear();  // other programs have the memory
  }
}

bool DeviceMemory::put_back(const std::string& name, const std::string& key) {
  if (!copies_.contains(key)) return false;
  transfer("restore " + name, [&](cl::Event* event) {
    queue_.enqueueCopyBuffer(copies_.at(key), handle(name), 0, 0, blocks_.at(name).bytes, nullptr,
                             event);
  });
  return true;
}

void DeviceMemory::read(const std::string& name, const Executor::Visitor& consume) {
  const Allocation& block = blocks_.at(name);
  for (std::size_t offset = 0; offset < block.bytes; offset += staging_.size()) {
    const auto piece = staging_.first(std::min(staging_.size(), block.bytes - offset));
    transfer("download " + name, [&](cl::Event* event) {
      queue_.enqueueReadBuffer(block.handle, CL_TRUE, offset, piece.size(), piece.data(), nullptr,
                               event);
    });
    consume(static_cast<std::int64_t>(offset), piece);
  }
}

}  // namespace cldyno
