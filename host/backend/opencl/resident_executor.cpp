// The usual OpenCL executor: buffers stay on the device, and only the launches are timed.
#include "backend/opencl/device_buffer.hpp"
#include "backend/opencl/device_context.hpp"
#include "backend/opencl/launches.hpp"
#include "support/process.hpp"

namespace cldyno {
namespace {

// This is large enough for full speed on a bus, and a multiple of every element's size.
constexpr std::size_t max_staging_bytes = std::size_t{32} << 20;
constexpr std::size_t largest_element_bytes = 128;

class ResidentExecutor final : public DeviceContext {
 public:
  using DeviceContext::DeviceContext;

  void allocate(const Plan& plan) override {
    staging_.reset();
    copies_.clear();
    buffers_.clear();
    begin_batch(plan);
    with_cl_errors("allocating", [&] {
      std::size_t largest = 0;
      for (const Buffer& buffer : plan.buffers) {
        if (!buffer.on_device) continue;
        buffers_.emplace(buffer.name,
                         allocate_memory(queue(), plan, buffer, buffer.bytes(), buffers_.size() + 1,
                                         DeviceMemory::Use::resident));
        const auto bytes = static_cast<std::size_t>(buffer.bytes());
        const bool whole = image_kind(plan, buffer.name) != ImageKind::none;
        largest =
            std::max(largest, whole ? (bytes / largest_element_bytes + 1) * largest_element_bytes
                                    : std::min(bytes, max_staging_bytes));
      }
      if (largest == 0) return;
      staging_ = std::make_unique<DeviceBuffer>(queue(), largest, 0, DeviceMemory::Use::staging);
      staging_->map(queue(), {}).wait();
      queue().finish();
    });
  }

  void write(const std::string& name, const Visitor& produce) override {
    with_cl_errors("uploading " + name, [&] {
      for_each_piece(name, [&](std::size_t offset, std::span<std::byte> piece) {
        produce(static_cast<std::int64_t>(offset), piece);
        transfer("upload " + name,
                 [&] { return buffers_.at(name)->upload(queue(), offset, piece); });
      });
      queue().finish();
    });
  }

  void read(const std::string& name, const Visitor& consume) override {
    with_cl_errors("downloading " + name, [&] {
      for_each_piece(name, [&](std::size_t offset, std::span<std::byte> piece) {
        transfer("download " + name,
                 [&] { return buffers_.at(name)->download(queue(), offset, piece, {}); });
        consume(static_cast<std::int64_t>(offset), piece);
      });
    });
  }

  // The copies are not in any plan's memory estimate, so they are made only while memory is
  // plentiful.
  void save_copy(const std::string& name, const std::string& key) override {
    with_cl_errors("copying " + name, [&] {
      const DeviceMemory& buffer = *buffers_.at(name);
      const cl::Device device = queue().getInfo<CL_QUEUE_DEVICE>();
      std::size_t used = buffer.bytes();
      for (const auto& [other, each] : buffers_) used += each->bytes();
      for (const auto& [other, copy] : copies_) used += copy.getInfo<CL_MEM_SIZE>();
      if (buffer.device_buffer() == nullptr || shares_host_memory(device) ||
          used > device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() / 3)
        return;
      try {
        const cl::Buffer copy(queue().getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE,
                              buffer.bytes());
        queue().enqueueCopyBuffer(*buffer.device_buffer(), copy, 0, 0, buffer.bytes());
        queue().finish();
        copies_[key] = copy;
      } catch (const cl::Error& error) {
        if (error.err() != CL_MEM_OBJECT_ALLOCATION_FAILURE) throw;
        copies_.clear();  // other programs have the memory
      }
    });
  }

  bool restore_copy(const std::string& name, const std::string& key) override {
    if (!copies_.contains(key)) return false;
    with_cl_errors("copying " + name, [&] {
      transfer("restore " + name, [&] {
        const DeviceMemory& buffer = *buffers_.at(name);
        cl::Event event;
        queue().enqueueCopyBuffer(copies_.at(key), *buffer.device_buffer(), 0, 0, buffer.bytes(),
                                  nullptr, &event);
        return event;
      });
    });
    return true;
  }

  std::optional<Overrun> overrun(const std::string& name) override {
    return with_cl_errors("reading the guard zones", [&] { return buffers_.at(name)->overrun(); });
  }

  Timing advance(const Plan& plan, const Stage& stage, const StepDone& step_done) override {
    return with_cl_errors("launching", [&] {
      auto sequence = ready(plan, plan.launches, stage.when);
      begin_batch(plan);
      Launches launches(queue(), std::ssize(sequence), step_done, log());
      launches.thin_events(launches_per_event(plan, stage.step_seconds),
                           stage.steps * stage.repeats);
      const Handles handles = [&](const Argument::BufferName& passed) {
        return buffers_.at(passed.name)->argument(passed);
      };
      run_steps(stage, plan.swap, buffers_, [&](std::int64_t step) {
        for (ReadyLaunch& launch : sequence) launches.enqueue(launch, step, handles);
      });
      return launches.finish();
    });
  }

 private:
  // A buffer passes through the staging buffer one piece at a time.
  void for_each_piece(const std::string& name,
                      const std::function<void(std::size_t, std::span<std::byte>)>& move) const {
    const std::size_t bytes = buffers_.at(name)->bytes();
    const std::span<std::byte> staging = staging_->mapping();
    for (std::size_t offset = 0; offset < bytes; offset += staging.size())
      move(offset, staging.first(std::min(staging.size(), bytes - offset)));
  }

  // Enqueues a command, waits for it, and logs it.
  void transfer(const std::string& name, const std::function<cl::Event()>& enqueue) {
    const double before = now_seconds();
    const cl::Event event = enqueue();
    event.wait();
    log().end_batch();
    log().note(event, main_queue, name, before);
    log().end_batch();
  }

  std::map<std::string, std::unique_ptr<DeviceMemory>> buffers_;
  std::map<std::string, cl::Buffer> copies_;  // by content key
  std::unique_ptr<DeviceBuffer> staging_;
};

}  // namespace

std::unique_ptr<Executor> make_resident_executor(const Placement& placement) {
  return std::make_unique<ResidentExecutor>(placement);
}

}  // namespace cldyno
