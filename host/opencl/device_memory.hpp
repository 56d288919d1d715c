// A plan's buffers on a device, and the transfers to and from them.
#pragma once

#include <map>

#include "base/pages.hpp"
#include "model/executor.hpp"
#include "opencl/api.hpp"

namespace cldyno {

class DeviceMemory {
 public:
  DeviceMemory(cl::CommandQueue queue, const std::vector<Buffer>& buffers);
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory();

  [[nodiscard]] const cl::Buffer& handle(const std::string& name) const {
    return blocks_.at(name).handle;
  }
  void swap(const std::string& a, const std::string& b) { std::swap(blocks_.at(a), blocks_.at(b)); }
  void write(const std::string& name, const Executor::Visitor& produce);
  void read(const std::string& name, const Executor::Visitor& consume);

 private:
  struct Block {
    Pages pages;  // behind the buffer, on a CPU device
    cl::Buffer handle;
    std::size_t bytes = 0;
  };

  cl::CommandQueue queue_;
  std::map<std::string, Block> blocks_;
  cl::Buffer staging_handle_;
  std::span<std::byte> staging_;
};

}  // namespace cldyno
