// Running a built-in reference over dense copies of a plan's buffers.
#include "builtin/builtin.hpp"
#include "builtin/function.hpp"
#include "data/fill.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {

std::map<std::string, Array> run_reference(const Plan& plan, const VerificationRun& run,
                                           const Executor::StepDone& step_done) {
  const Function& reference = find_reference(plan.reference);
  std::map<std::string, Array> arrays;
  for (const Parameter& parameter : reference.parameters) {
    const auto type = parse_element_type(parameter.type);
    arrays[parameter.name] =
        fill_dense(run.buffers, parameter.name, type ? type->scalar : Scalar::extended);
  }
  auto needed = plan.outputs;
  append(needed, plan.swap);
  for (const std::string& name : needed) {
    if (!arrays.contains(name)) {
      fail(Exit::usage, "the reference {} has no buffer '{}'; correct the workload", plan.reference,
           name);
    }
  }
  Call call(plan);
  run_steps({run.first, run.steps}, plan.swap, arrays, [&](std::int64_t step) {
    for (const auto& [name, array] : arrays) call.bind(name, array.at(0));
    reference.step(call);
    step_done(step - run.first + 1);
  });
  std::erase_if(arrays, [&](const auto& item) { return !contains(plan.outputs, item.first); });
  return arrays;
}

}  // namespace cldyno
