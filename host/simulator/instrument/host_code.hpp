// An OpenCL program, instrumented and compiled for the host by clang.
#pragma once

#include <memory>

#include "model/program.hpp"
#include "simulator/instrument/guards.hpp"
#include "simulator/instrument/instrument.hpp"
#include "support/files.hpp"

namespace cldyno {

struct HostKernel {
  // This runs one work-item. Each argument is a pointer's own value, an image's HostImage, a
  // sampler's bits, or else the address of the value.
  void (*function)(const std::uint64_t* arguments) = nullptr;
  bool meets = false;          // its work-items may wait for each other
  std::int64_t sub_group = 0;  // the size that it requires, if any
};

class HostCode {
 public:
  // These compile the named kernels of the program's source, or all if none is named. For the
  // machine each thread gets a copy of the code, since __local arrays become global variables in
  // it.
  static HostCode for_machine(const Program& program, const std::vector<std::string>& entries,
                              std::size_t threads, double timeout_seconds);
  // Unless it is `optimised`, it compiles sooner and runs slower.
  static HostCode for_checker(const Program& program, const std::vector<std::string>& entries,
                              bool optimised, double timeout_seconds);

  [[nodiscard]] bool has(const std::string& entry) const { return kernels_.contains(entry); }
  [[nodiscard]] HostKernel kernel(const std::string& entry, std::size_t thread = 0) const;
  // Returns the initial bytes of one of `guarded`'s program-scope variables.
  [[nodiscard]] const std::byte* initial_value(std::size_t variable) const;

  Instruments instruments;
  GuardedCode guarded;

 private:
  std::string with_callers(const LlvmModule& module, const Builtins& builtins);
  void load(std::vector<std::string> objects, std::size_t copies, double timeout_seconds);

  std::map<std::string, HostKernel> kernels_;
  std::vector<Descriptor> files_;
  std::vector<std::shared_ptr<void>> libraries_;
};

}  // namespace cldyno
