// One OpenCL buffer, with its guard zones and its transfers. Both executors hold their memory in
// these, and differ only in when they move the data.
#pragma once

#include <span>

#include "backend/opencl/api.hpp"
#include "support/pages.hpp"

namespace cldyno {

using Events = std::vector<cl::Event>;

class DeviceBuffer {
 public:
  // Kernels use resident and mapped buffers. The host can map mapped and staging ones without a
  // copy.
  enum class Use { resident, mapped, staging };

  // Allocates the memory now, and not at the first launch. Each buffer of a plan needs its own
  // `number`, which sets its guard pattern and its offset in the caches.
  DeviceBuffer(cl::CommandQueue queue, std::size_t bytes, std::size_t number, Use use);
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer();

  [[nodiscard]] const cl::Buffer& handle() const { return handle_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  // Returns whether the guard zones are in the device's memory, as they are on a GPU.
  [[nodiscard]] bool has_device_guards() const { return with_guards_() != nullptr; }
  [[nodiscard]] std::optional<Overrun> overrun() const;

  // These only enqueue a command on `queue`, and return its event.
  [[nodiscard]] cl::Event upload(const cl::CommandQueue& queue, std::size_t offset,
                                 std::span<const std::byte> source) const;
  [[nodiscard]] cl::Event download(const cl::CommandQueue& queue, std::size_t offset,
                                   std::span<std::byte> target, const Events& after = {}) const;
  cl::Event map(const cl::CommandQueue& queue, const Events& after = {});
  cl::Event unmap(const cl::CommandQueue& queue);

  // Returns the host's view of the buffer, which is empty unless the buffer is mapped.
  [[nodiscard]] std::span<std::byte> mapping() const { return mapping_; }

 private:
  void allocate_guarded(cl_mem_flags flags);

  cl::CommandQueue queue_;
  std::size_t bytes_, number_;
  Pages pages_;  // the memory behind the buffer, on a CPU device
  cl::Buffer handle_;
  cl::Buffer with_guards_;  // on another device, the buffer that `handle_` is the middle of
  std::span<std::byte> mapping_;
};

}  // namespace cldyno
