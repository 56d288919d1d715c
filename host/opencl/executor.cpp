// The Executor for an OpenCL device.
#include "opencl/compiler.hpp"
#include "opencl/device_memory.hpp"
#include "opencl/launches.hpp"
#include "opencl/opencl.hpp"
#include "opencl/partition.hpp"

namespace cldyno {
namespace {

class OpenclExecutor final : public Executor {
 public:
  explicit OpenclExecutor(const Placement& placement)
      : device_(placed_device(placement)),
        context_(device_),
        queue_(context_, device_, CL_QUEUE_PROFILING_ENABLE) {}

  std::vector<Entry> build(const Program& program) override {
    if (!programs_.contains(program)) {
      programs_.emplace(program, translated("building", [&] {
                          return build_program(context_, device_, program);
                        }));
    }
    return programs_.at(program).entries;
  }

  void allocate(const std::vector<Buffer>& buffers) override {
    memory_.reset();
    translated("allocating", [&] { memory_ = std::make_unique<DeviceMemory>(queue_, buffers); });
  }

  void write(const std::string& buffer, const Visitor& produce) override {
    translated("uploading " + buffer, [&] { memory_->write(buffer, produce); });
  }

  void read(const std::string& buffer, const Visitor& consume) override {
    translated("downloading " + buffer, [&] { memory_->read(buffer, consume); });
  }

  Timing advance(const Plan& plan, std::int64_t steps, const StepDone& step_done) override {
    return translated("launching", [&] {
      cl::Kernel& kernel = programs_.at(plan.program).kernels.at(plan.launch.entry);
      Launches launches(queue_, kernel, step_done);
      for (std::int64_t step = 0; step < steps; ++step) {
        set_arguments(kernel, plan.launch);
        launches.enqueue(plan.launch);
        if (!plan.swap.empty()) memory_->swap(plan.swap[0], plan.swap[1]);
      }
      return launches.finish();
    });
  }

 private:
  void set_arguments(cl::Kernel& kernel, const Launch& launch) const {
    cl_uint index = 0;
    for (const Argument& argument : launch.arguments) {
      if (argument.is_buffer) {
        kernel.setArg(index++, memory_->handle(argument.name));
      } else {
        kernel.setArg(index++, argument.bytes.size(), argument.bytes.data());
      }
    }
  }

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::map<Program, BuiltProgram> programs_;
  std::unique_ptr<DeviceMemory> memory_;
};

}  // namespace

std::unique_ptr<Executor> make_opencl_executor(const Placement& placement) {
  return translated("opening the device",
                    [&] { return std::make_unique<OpenclExecutor>(placement); });
}

}  // namespace cldyno
