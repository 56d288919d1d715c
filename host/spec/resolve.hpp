// From a workload, a kernel, a device and the user's choices to a Plan. It takes two steps,
// because the kernel must be built, with its defines, before its signature is known.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "model/plan.hpp"
#include "model/report.hpp"
#include "model/workload.hpp"
#include "spec/scope.hpp"

namespace cldyno {

enum class VerifyMode { quick, all, off };

// The choices that make one row.
struct Setup {
  Kernel kernel;
  Device device;
  std::int64_t threads = 0;
  std::string partition, buffers, queue;  // empty where the option was not given
  std::int64_t chunks = 8;
  bool cold_caches = false;
  Bindings bindings;
  std::string preset;
  Formula steps;
  LaunchSpec flags;
  std::vector<std::string> include_folders;
  bool flush_denormals = true;
  VerifyMode verify = VerifyMode::quick;
  std::vector<Save> saves;
  double timeout_seconds = 60;
};

// What a step does, as far as the workload declares it.
struct Work {
  std::optional<double> items, flops, bytes;
};

struct Draft {
  Plan plan;
  Result result;  // says what the row is; nothing is measured yet
  Work work;
  Scope scope;
  LaunchSpec launch;
  std::vector<std::string> notices;
};

// A launch that this kernel can't make with these values. Other rows may be fine.
class Misfit : public Error {
  using Error::Error;
};

// Each step leaves in `draft` what it had found when it throws, so that the row can be reported.
// All but the arguments: variables, buffers, defines and geometry.
void resolve_program(const Workload& workload, const Setup& setup, Draft& draft);
// The arguments, by name. Then checks memory and the workload's rules, and plans verification.
void resolve_launch(const Workload& workload, const Setup& setup, const std::vector<Entry>& entries,
                    Draft& draft);

}  // namespace cldyno
