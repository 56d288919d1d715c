// A plan's buffers on a device, and the transfers to and from them.
#pragma once

#include <map>

#include "backend/opencl/api.hpp"
#include "backend/opencl/event_log.hpp"
#include "model/executor.hpp"
#include "support/pages.hpp"

namespace cldyno {

struct Allocation {
  Pages pages;  // behind the buffer, on a CPU device
  cl::Buffer handle;
  std::size_t bytes = 0;
  cl::Buffer with_guards;  // on another device, the buffer that `handle` is the middle of
  std::size_t number = 0;
};

// Kernels use the first two. The host can map the last two without a copy.
enum class Use { resident, mapped, staging };

// With its memory supplied. Each buffer of a plan needs another `number`.
Allocation allocate_buffer(const cl::CommandQueue& queue, std::size_t bytes, std::size_t number,
                           Use use);

std::optional<Overrun> find_overrun(const cl::CommandQueue& queue, const Allocation& block);

// For destructors: after a kernel's crash every call fails.
void unmap_quietly(const cl::CommandQueue& queue, const cl::Buffer& buffer, void* address);

class DeviceMemory {
 public:
  DeviceMemory(cl::CommandQueue queue, const std::vector<Buffer>& buffers, EventLog& log);
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory();

  [[nodiscard]] const cl::Buffer& handle(const std::string& name) const {
    return blocks_.at(name).handle;
  }
  void swap(const std::string& a, const std::string& b) { std::swap(blocks_.at(a), blocks_.at(b)); }
  [[nodiscard]] std::optional<Overrun> overrun(const std::string& name) const {
    return find_overrun(queue_, blocks_.at(name));
  }
  void write(const std::string& name, const Executor::Visitor& produce);
  void read(const std::string& name, const Executor::Visitor& consume);

  // Only while memory is plentiful, since no plan counts the copies.
  void keep(const std::string& name, const std::string& key);
  bool put_back(const std::string& name, const std::string& key);

 private:
  // Runs a command to its end, and logs it.
  void transfer(const std::string& name, const std::function<void(cl::Event*)>& enqueue);

  cl::CommandQueue queue_;
  EventLog& log_;
  std::map<std::string, Allocation> blocks_;
  std::map<std::string, cl::Buffer> copies_;
  Allocation staging_buffer_;
  std::span<std::byte> staging_;
};

}  // namespace cldyno
