// An OpenCL program, instrumented and compiled for the host by clang.
#pragma once

#include <memory>

#include "model/program.hpp"
#include "simulator/instrument/instrument.hpp"
#include "support/files.hpp"

namespace cldyno {

class HostCode {
 public:
  // A Function runs one work-item. It takes the addresses of buffers and of values, followed by
  // one further parameter for each image and sampler.
  using Function = void (*)(const std::uint64_t* arguments);

  // The program must have its source and its signature. Each thread gets a copy of the code, since
  // __local arrays become global variables in it.
  HostCode(const Program& program, std::size_t threads, double timeout_seconds);

  [[nodiscard]] Function function(const std::string& entry, std::size_t thread) const;

  Instruments instruments;

 private:
  std::vector<Descriptor> files_;
  std::vector<std::shared_ptr<void>> libraries_;
};

}  // namespace cldyno
