// From a workload, a kernel, a device and the user's choices to a Plan. It takes two steps,
// because the kernel must be built, with its defines, before its signature is known.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/plan.hpp"
#include "model/report.hpp"
#include "model/workload.hpp"
#include "planner/scope.hpp"
#include "support/error.hpp"

namespace cldyno {

enum class VerifyMode { quick, all, off };

// The choices that make one row.
struct Configuration {
  Kernel kernel;
  Device device;
  std::int64_t threads = 0;
  std::string route, partition, buffers, queue;  // empty where the option was not given
  std::int64_t chunks = 8;
  bool cold_caches = false;
  Bindings bindings;
  std::string preset;
  Formula steps;
  LaunchSpec flags;
  LaunchSpec
      first;  // the header and flags of the command's first row, which a reference may borrow
  std::vector<std::string> tuned;  // those of the flags' defines that come from the store
  bool only_compiles = false;      // then no geometry is needed
  std::string command;             // as typed, for a message that completes it
  VerifyMode verify = VerifyMode::quick;
  std::vector<Save> saves;
  bool draws = false, each_command = false;  // as in Plan
  double timeout_seconds = 60;
};

// What a step does, as far as the workload declares it.
struct Work {
  std::optional<double> items, flops, bytes;
};

struct ReferenceDraft;

struct Draft {
  Plan plan;
  Result result;  // says what the row is; nothing is measured yet
  Work work;
  Scope scope;
  LaunchSpec launch;
  std::vector<LaunchStep> steps;  // for each of the plan's launches, with its geometry filled in
  Bindings late;                  // variables that only an argument can take, being no one number
  std::vector<std::string> settable;  // variables that are not derived from others
  std::vector<std::string> unread;    // defines that only expressions use, and not the source
  std::shared_ptr<ReferenceDraft> reference;  // if that is a kernel file
  std::vector<std::string> notices;
};

// Its programs come last among the main plan's.
struct ReferenceDraft {
  Workload workload;
  Configuration setup;
  Draft draft;
  std::size_t first_program = 0;
};

// A launch that this kernel can't make with these values. Other rows may be fine.
class Unsupported : public Error {
  using Error::Error;
};

// Each step leaves in `draft` what it had found when it throws, so that the row can be reported.
// All but the arguments: variables, buffers, defines and geometry.
void resolve_program(const Workload& workload, const Configuration& setup, Draft& draft);
// The arguments, by name. Then checks memory and the workload's rules, and plans verification.
// There is a signature for each of the plan's programs.
void resolve_launch(const Workload& workload, const Configuration& setup,
                    const std::vector<Signature>& signatures, Draft& draft);

}  // namespace cldyno
