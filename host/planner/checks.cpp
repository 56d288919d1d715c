#include "planner/checks.hpp"

#include <cmath>

#include "planner/buffers.hpp"
#include "planner/input_files.hpp"
#include "planner/problem.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

double bound_of(const Formula& formula, Scope& scope) {
  const double value = scope.evaluate(formula).real();
  if (!(value >= 0) || std::isinf(value))
    fail_at(formula.where, "give a number of 0 or more, not {}", value);
  return value;
}

void add_reference_checks(const Workload& workload, const Configuration& setup, Draft& draft) {
  const VerifySpec& verify = workload.verify;
  Plan& plan = draft.plan;
  draft.result.reference = plan.reference = verify.reference.text;
  const std::int64_t few = verify.steps ? draft.scope.count(verify.steps, "verify.steps") : 1;
  plan.checks.push_back({"run",
                         setup.verify == VerifyMode::all ? plan.steps : std::min(few, plan.steps),
                         plan.buffers});
  if (verify.probe.empty()) return;
  Bindings fills = all_bindings(workload, setup);
  for (const auto& [name, fill] : verify.probe) fills[name] = fill;
  std::vector<std::string> repeated_notices;
  const auto probed =
      resolve_buffers(buffers_for(workload, setup.kernel), fills, draft.scope, repeated_notices);
  Check& probe = plan.checks.emplace_back(Check{"probe", 1, plan.buffers});
  for (std::size_t i = 0; i < probed.size(); ++i) probe.buffers[i].fill = probed[i].fill;
}

void add_file_check(const Workload& workload, const Configuration& setup, Draft& draft) {
  Plan& plan = draft.plan;
  Check& check = plan.checks.emplace_back(Check{"expect", plan.steps, plan.buffers});
  const auto specs = buffers_for(workload, setup.kernel);
  for (const auto& [name, file] : workload.verify.expect) {
    located(file.where, [&, &name = name, &file = file] {
      Buffer& buffer = check.expected.emplace_back(buffer_named(plan.buffers, name));
      if (!buffer.written)
        fail(Exit::usage,
             "no kernel writes {}, so there is nothing to expect of it; name an output", name);
      buffer.fill = fit_file(*find_named(specs, name), buffer, file.text, draft.notices);
    });
    find_named(check.buffers, name)->scratch = true;  // or it would count as an input

    draft.result.reference += (draft.result.reference.empty() ? "" : ", ") + file.text;
  }
}

}  // namespace

void plan_verification(const Workload& workload, const Configuration& setup, Draft& draft) {
  const VerifySpec& verify = workload.verify;
  if (setup.verify == VerifyMode::off) return;
  if (verify.tolerance) draft.plan.tolerance = bound_of(verify.tolerance, draft.scope);
  if (verify.ulp) draft.plan.ulp = bound_of(verify.ulp, draft.scope);
  if (verify.ulp && draft.plan.ulp == 0) draft.plan.tolerance = 0;
  if (verify.reference) add_reference_checks(workload, setup, draft);
  if (!verify.expect.empty()) add_file_check(workload, setup, draft);
}

}  // namespace cldyno
