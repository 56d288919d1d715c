#include "features/analyze/absent_device.hpp"

#include "engine/dialect.hpp"
#include "support/process.hpp"
#include "toolchain/clang.hpp"
#include "toolchain/llvm/llvm_questions.hpp"

namespace cldyno {

Outcome AbsentDevice::run(const Job& job, const ProgressListener& listener) {
  const auto* build = std::get_if<BuildJob>(&job.task);
  if (build == nullptr) return workers_.run(job, listener);
  const double start = now_seconds();
  const Program program = in_portable_dialect(build->program.value());
  if (program.source.empty())
    fail(Exit::usage,
         "--simulate-device needs the source, and {} is precompiled; give the .cl file",
         program.path);
  Outcome outcome;
  try {
    Signature& entries = outcome.result.emplace<BuildResult>().entries;
    entries = compile_portable(program, Route::spir, build->timeout_seconds).signature;
    const LlvmModule module(compile_to_llvm(program, build->timeout_seconds));
    for (Entry& entry : entries) entry.local_memory_bytes = local_bytes_of(module, entry.name);
  } catch (const Error& error) {
    if (error.code() != Exit::build) throw;
    outcome.status = Status::build_failed;
    outcome.message = error.what();
  }
  outcome.phases = {{"build", now_seconds() - start}};
  return outcome;
}

}  // namespace cldyno
