#include "engine/build/side_effects.hpp"

#include "source/program_code.hpp"
#include "support/text.hpp"
#include "toolchain/clang.hpp"
#include "toolchain/llvm/llvm_questions.hpp"

namespace cldyno {

// Drivers do not tell reliably. clang sees through macros and #if, and without it every branch of
// the text counts.
SideEffects side_effects_of(const Execution& execution) {
  const Plan& plan = execution.plan();
  try {
    const LlvmModule module(compile_to_llvm(plan.programs.front(), plan.timeout_seconds));
    return {writable_globals(module),
            contains(functions_reached(module, plan.launches.front().entry), "printf")};
  } catch (const Error& error) {
    if (error.code() == Exit::interrupted) throw;
    const ProgramCode code(plan.programs.front());
    return {code.writable_variables(), code.words().contains("printf")};
  }
}

}  // namespace cldyno
