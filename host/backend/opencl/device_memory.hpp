// One buffer or image on a device, with its transfers. Both executors hold their memory in these,
// and differ only in when they move the data.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "backend/opencl/api.hpp"
#include "model/plan.hpp"
#include "support/pages.hpp"

namespace cldyno {

using Events = std::vector<cl::Event>;

class DeviceMemory {
 public:
  // Kernels use resident and mapped memory. The host can map mapped and staging memory without a
  // copy.
  enum class Use { resident, mapped, staging };

  DeviceMemory(cl::CommandQueue queue, std::size_t bytes)
      : queue_(std::move(queue)), bytes_(bytes) {}
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  virtual ~DeviceMemory() = default;

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  // Returns the object that a kernel gets for this argument.
  virtual cl::Memory argument(const Argument::BufferName& passed) = 0;
  [[nodiscard]] virtual std::optional<Overrun> overrun() const { return std::nullopt; }
  // Returns the buffer, if it is one in the memory of a device such as a GPU, and else null.
  [[nodiscard]] virtual const cl::Buffer* device_buffer() const { return nullptr; }

  // These only enqueue a command on `queue`, and return its event. An image is transferred whole.
  [[nodiscard]] virtual cl::Event upload(const cl::CommandQueue& queue, std::size_t offset,
                                         std::span<const std::byte> source) const = 0;
  [[nodiscard]] virtual cl::Event download(const cl::CommandQueue& queue, std::size_t offset,
                                           std::span<std::byte> target,
                                           const Events& after) const = 0;
  virtual cl::Event map(const cl::CommandQueue& queue, const Events& after) = 0;
  cl::Event unmap(const cl::CommandQueue& queue);

  // Returns the host's view of the memory, which is empty unless it is mapped. An image's rows may
  // have gaps there.
  [[nodiscard]] std::span<std::byte> mapping() const { return mapping_; }
  // Lets `visitor` read and change the mapped values, without any gaps.
  virtual void visit_mapping(const std::function<void(std::span<std::byte>)>& visitor) const {
    visitor(mapping_);
  }

 protected:
  [[nodiscard]] const cl::CommandQueue& own_queue() const { return queue_; }
  void set_mapping(const cl::Memory& object, void* address);
  // A derived class calls this before it frees its memory.
  void abandon_mapping();

 private:
  cl::CommandQueue queue_;
  std::size_t bytes_;
  cl::Memory mapped_;
  std::span<std::byte> mapping_;
};

// Allocates the first `bytes` of a plan's buffer, as an image if the launches take it as one. Each
// of a plan's allocations needs its own `number`.
std::unique_ptr<DeviceMemory> allocate_memory(const cl::CommandQueue& queue, const Plan& plan,
                                              const Buffer& buffer, std::int64_t bytes,
                                              std::size_t number, DeviceMemory::Use use);

}  // namespace cldyno
