// A runner for a GPU that this machine does not have.
#pragma once

#include "model/runner.hpp"

namespace cldyno {

// It builds with clang, and has `workers` run the simulations. It cannot launch anything.
class AbsentDevice final : public Runner {
 public:
  AbsentDevice(Device device, Runner& workers) : device_(std::move(device)), workers_(workers) {}

  Inventory devices() override { return {{device_}, {}}; }
  Device host() override { return workers_.host(); }
  Outcome run(const Job& job, const ProgressListener& listener) override;
  void release() override { workers_.release(); }

 private:
  Device device_;
  Runner& workers_;
};

}  // namespace cldyno
