// An OpenCL buffer, with its guard zones, its sub-buffers and its buffer image.
#pragma once

#include <map>

#include "backend/opencl/device_memory.hpp"
#include "support/pages.hpp"

namespace cldyno {

class DeviceBuffer final : public DeviceMemory {
 public:
  // Allocates the memory now, and not at the first launch. `number` sets its guard pattern and its
  // offset in the caches. With a `format`, kernels can take it as an image1d_buffer_t too.
  DeviceBuffer(const cl::CommandQueue& queue, std::size_t bytes, std::size_t number, Use use,
               const std::optional<ImageFormat>& format = {});
  ~DeviceBuffer() override { abandon_mapping(); }

  cl::Memory argument(const Argument::BufferName& passed) override;
  [[nodiscard]] std::optional<Overrun> overrun() const override;
  [[nodiscard]] const cl::Buffer* device_buffer() const override {
    return has_device_guards() ? &handle_ : nullptr;
  }

  [[nodiscard]] cl::Event upload(const cl::CommandQueue& queue, std::size_t offset,
                                 std::span<const std::byte> source) const override;
  [[nodiscard]] cl::Event download(const cl::CommandQueue& queue, std::size_t offset,
                                   std::span<std::byte> target, const Events& after) const override;
  cl::Event map(const cl::CommandQueue& queue, const Events& after) override;

 private:
  [[nodiscard]] bool has_device_guards() const { return with_guards_() != nullptr; }
  void allocate_guarded(cl_mem_flags flags);

  std::size_t number_;
  Pages pages_;  // the memory behind the buffer, on a CPU device
  cl::Buffer handle_;
  cl::Buffer with_guards_;  // on another device, the buffer that `handle_` is the middle of
  std::map<std::size_t, cl::Buffer> views_;  // by offset
  cl::Memory image_;
};

}  // namespace cldyno
