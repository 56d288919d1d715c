// The usual OpenCL executor: buffers stay on the device.
#include "backend/opencl/device_context.hpp"
#include "backend/opencl/device_memory.hpp"
#include "backend/opencl/launches.hpp"

namespace cldyno {
namespace {

class ResidentExecutor final : public DeviceContext {
 public:
  using DeviceContext::DeviceContext;

  void allocate(const Plan& plan) override {
    memory_.reset();
    translated("allocating", [&] {
      memory_ = std::make_unique<DeviceMemory>(queue(), plan.buffers, log_for(plan));
    });
  }

  void write(const std::string& buffer, const Visitor& produce) override {
    translated("uploading " + buffer, [&] { memory_->write(buffer, produce); });
  }

  void read(const std::string& buffer, const Visitor& consume) override {
    translated("downloading " + buffer, [&] { memory_->read(buffer, consume); });
  }

  void keep(const std::string& buffer, const std::string& key) override {
    translated("copying " + buffer, [&] { memory_->keep(buffer, key); });
  }

  bool put_back(const std::string& buffer, const std::string& key) override {
    return translated("copying " + buffer, [&] { return memory_->put_back(buffer, key); });
  }

  std::optional<Overrun> overrun(const std::string& buffer) override {
    return translated("reading the guard zones", [&] { return memory_->overrun(buffer); });
  }

  Timing advance(const Plan& plan, const Stage& stage, const StepDone& step_done) override {
    return translated("launching", [&] {
      auto sequence = ready(plan, plan.launches, stage.when);
      Launches launches(queue(), std::ssize(sequence), step_done, log_for(plan));
      const Handles handles = [&](const std::string& name) { return memory_->handle(name); };
      for (std::int64_t step = stage.first; step < stage.first + stage.steps; ++step) {
        for (ReadyLaunch& launch : sequence) launches.enqueue(launch, step, handles);
        if (stage.when == When::each_step && !plan.swap.empty())
          memory_->swap(plan.swap[0], plan.swap[1]);
      }
      return launches.finish();
    });
  }

 private:
  std::unique_ptr<DeviceMemory> memory_;
};

}  // namespace

std::unique_ptr<Executor> make_resident_executor(const Placement& placement) {
  return std::make_unique<ResidentExecutor>(placement);
}

}  // namespace cldyno
