#include "planner/checks.hpp"

#include <cmath>

#include "planner/buffers.hpp"
#include "planner/input_files.hpp"
#include "planner/problem.hpp"
#include "support/overwrite.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

double bound_of(const Value& bound, Scope& scope) {
  const double value = scope.evaluate(bound).real();
  if (!(value >= 0) || std::isinf(value))
    fail_at(bound.origin(), "give a number of 0 or more, not {}", value);
  return value;
}

Check reference_check(const Configuration& configuration, const Plan& plan, Scope& scope) {
  const Value& steps = configuration.workload->verify.steps;
  const std::int64_t few = steps ? scope.count(steps, "verify.steps") : 1;
  return {"run", configuration.verify == VerifyMode::all ? plan.steps : std::min(few, plan.steps),
          plan.buffers};
}

Check probe_check(const Configuration& configuration, const Plan& plan, Scope& scope) {
  Bindings fills = all_bindings(configuration);
  for (const auto& [name, fill] : configuration.workload->verify.probe) fills[name] = fill;
  Notices repeated;
  const auto probed = resolve_buffers(buffers_for(configuration), fills, scope, repeated);
  Check check{"probe", 1, plan.buffers};
  for (std::size_t i = 0; i < probed.size(); ++i) check.buffers[i].fill = probed[i].fill;
  return check;
}

Check file_check(const Configuration& configuration, const Plan& plan, Notices& notices) {
  Check check{"expect", plan.steps, plan.buffers};
  const auto specs = buffers_for(configuration);
  for (const auto& [name, file] : configuration.workload->verify.expect) {
    located(file.origin(), [&, &name = name, &file = file] {
      Buffer& buffer = check.expected.emplace_back(buffer_named(plan.buffers, name));
      if (!buffer.written)
        fail(Exit::usage,
             "no kernel writes {}, so there is nothing to expect of it; name an output", name);
      check_not_claimed(*file.file());
      buffer.fill = fit_file(*find_named(specs, name), buffer, *file.file(), notices);
    });
    find_named(check.buffers, name)->scratch = true;  // or it would count as an input
  }
  return check;
}

}  // namespace

void plan_verification(const Configuration& configuration, Scope& scope, Plan& plan,
                       Notices& notices) {
  const VerifySpec& verify = configuration.workload->verify;
  if (configuration.verify == VerifyMode::off) return;
  if (verify.tolerance) plan.tolerance = bound_of(verify.tolerance, scope);
  if (verify.ulp) plan.ulp = bound_of(verify.ulp, scope);
  if (verify.ulp && plan.ulp == 0) plan.tolerance = 0;
  if (verify.reference) {
    plan.reference = verify.reference.name;
    plan.checks.push_back(reference_check(configuration, plan, scope));
    if (!verify.probe.empty()) plan.checks.push_back(probe_check(configuration, plan, scope));
  }
  if (!verify.expect.empty()) plan.checks.push_back(file_check(configuration, plan, notices));
}

}  // namespace cldyno
