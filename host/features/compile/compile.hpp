// `compile`: one kernel file, planned as `run` would plan it, and compiled to the chosen form.
#pragma once

#include "engine/expand/experiment.hpp"
#include "engine/session.hpp"

namespace cldyno {

// With `nothing`, the command only checks that the kernel builds.
enum class Emit { nothing, binary, spirv, spir, llvm, assembly };
constexpr auto enum_names(Emit) { return std::array{"", "binary", "spirv", "spir", "llvm", "asm"}; }

struct CompileOptions {
  Emit emit = Emit::nothing;
  bool raw = false;         // give the payload alone, without the .clb wrapper
  std::string destination;  // where the output will be written; a wrapper's paths start there
};

// The experiment has one configuration. Every failure is thrown.
Compilation run_compilation(Session& session, const Experiment& experiment,
                            const CompileOptions& options);

}  // namespace cldyno
