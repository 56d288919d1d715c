#include "verify/inputs/planned_runs.hpp"

#include <cmath>

#include "data/array_file.hpp"
#include "planner/arguments/structs.hpp"
#include "planner/problem/buffers.hpp"
#include "planner/problem/input_files.hpp"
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

VerificationRun plain_run(const Configuration& configuration, const Plan& plan, Scope& scope) {
  constexpr std::int64_t usual_steps = 100;
  const Value& steps = configuration.workload->verify.steps;
  const std::int64_t few = steps ? scope.count(steps, "verify.steps") : usual_steps;
  return {VerificationRun::Kind::run,
          configuration.verify == VerifyMode::all ? plan.steps : std::min(few, plan.steps),
          with_margins(plan.buffers)};
}

void add_struct_probe(Plan& plan) {
  VerificationRun run{VerificationRun::Kind::probe, 1, with_margins(plan.buffers)};
  bool any = false;
  for (Buffer& buffer : run.buffers)
    any = (buffer.on_device && randomise_real_fields(buffer)) || any;
  if (any) plan.verifications.push_back(run);
}

void take_length_of(const std::string& path, BufferSpec& spec, Buffer& buffer) {
  const ArrayView& view = open_array(path);
  const std::int64_t count = count_of(view.shape) / (view.raw ? size_of(buffer.type.scalar) : 1);
  spec.type = buffer.type = {buffer.type.scalar};
  spec.format.reset();
  spec.shape = {{Number(count), path}};
  buffer.layout = make_layout({std::max<std::int64_t>(count, 1)});
}

std::map<std::string, Criterion> resolve_criteria(const VerifySpec& verify, const Plan& plan,
                                                  Scope& scope) {
  auto outputs = plan.outputs;
  append(outputs, keys_of(verify.expect));
  std::vector<std::string> fields;
  std::vector<std::string> integer_fields;
  for (const Buffer& buffer : plan.buffers) {
    for (const Field& field : contains(outputs, buffer.name) && !buffer.record.empty()
                                  ? buffer.fields
                                  : std::vector<Field>()) {
      fields.push_back(buffer.name + "." + field.name);
      if (!is_real(field.type.scalar)) integer_fields.push_back(fields.back());
    }
  }
  std::map<std::string, Criterion> criteria;
  // A struct's tolerance is for its real fields.
  for (const std::string& name : integer_fields) criteria[name] = {};
  const auto criterion = [&](const char* option, const std::string& name) -> Criterion& {
    if (!contains(outputs, name) &&
        (!contains(fields, name) || std::string_view(option) == "--match"))
      fail(Exit::usage, "{}: there is no output '{}'{}", option, name, suggestion(name, outputs));
    return criteria[name];
  };
  const auto set = [&](const char* option, const Bindings& values, auto member) {
    // The empty name sorts first, so a named output's own value replaces it.
    for (const auto& [name, value] : values) {
      for (const std::string& output : name.empty() ? outputs : std::vector{name})
        criterion(option, output).*member = bound_of(value, scope);
    }
  };
  set("--rtol", verify.rtol, &Criterion::rtol);
  set("--atol", verify.atol, &Criterion::atol);
  for (const auto& [name, match] : verify.match) criterion("--match", name).match = match;
  return criteria;
}

}  // namespace

VerificationRun run_of_set(const InputSet& set, const Configuration& configuration,
                           const Plan& plan, Scope& scope) {
  VerificationRun run{VerificationRun::Kind::set, 1, with_margins(plan.buffers), {}, 0, set.name};
  Notices repeated;
  for (const auto& [name, fill] : set.fills) {
    const Buffer& usual = buffer_named(plan.buffers, name);
    const auto resolve = [&, &name = name, &fill = fill] {
      if (!usual.record.empty()) return struct_fill(usual, fill, plan.buffers, scope, repeated);
      if (fill.file() == nullptr)
        return resolve_expression(fill.without_count(), usual, plan.buffers, scope);
      const auto specs = buffers_for(configuration);
      return fit_file(*find_named(specs, name), usual, *fill.file(), repeated);
    };
    find_named(run.buffers, name)->fill = located(fill.origin(), resolve);
  }
  check_fills(run.buffers, set.fills);
  return run;
}

VerificationRun expecting(VerificationRun run, const Bindings& files,
                          const Configuration& configuration, const Plan& plan, Scope& scope,
                          Notices& notices) {
  run.steps = plan.steps;
  for (Buffer& buffer : run.buffers) buffer.layout = buffer.layout.without_margin();
  const auto specs = buffers_for(configuration);
  for (const auto& [name, file] : files) {
    located(file.origin(), [&, &name = name, &file = file] {
      Buffer& buffer = run.expected.emplace_back(buffer_named(plan.buffers, name));
      if (!buffer.written)
        fail(Exit::usage,
             "no kernel writes {}, so there is nothing to expect of it; name an output", name);
      check_not_claimed(*file.file());
      if (!buffer.record.empty() &&
          (!buffer.fields.empty() || criterion_of(plan, name).match != Match::sum)) {
        buffer = expected_structs(buffer, file, scope, notices);
        if (criterion_of(plan, name).match == Match::unordered &&
            buffer.fields != buffer_named(plan.buffers, name).fields)
          fail(Exit::usage, "structs in any order are compared whole; add the missing fields to {}",
               *file.file());
        return;
      }
      BufferSpec spec = *find_named(specs, name);
      spec.format = buffer.format;
      // Only the totals are compared, so the file may have any length.
      if (criterion_of(plan, name).match == Match::sum) take_length_of(*file.file(), spec, buffer);
      buffer.fill = fit_file(spec, buffer, *file.file(), notices);
    });
    find_named(run.buffers, name)->scratch = true;  // or it would count as an input
  }
  return run;
}

void plan_verification(const Configuration& configuration, Scope& scope, Plan& plan,
                       Notices& notices) {
  const VerifySpec& verify = configuration.workload->verify;
  if (configuration.verify == VerifyMode::off) return;
  if (verify.tolerance) plan.tolerance = bound_of(verify.tolerance, scope);
  if (verify.ulp) plan.ulp = bound_of(verify.ulp, scope);
  if (verify.ulp && plan.ulp == 0) plan.tolerance = 0;
  plan.criteria = resolve_criteria(verify, plan, scope);
  if (verify.reference) {
    plan.reference = verify.reference.text();
    plan.verifications.push_back(plain_run(configuration, plan, scope));
    // The workload vouches for its probe, so that is judged as strictly as its usual inputs.
    if (const InputSet probe = probe_set(configuration); !probe.fills.empty()) {
      plan.verifications.push_back(run_of_set(probe, configuration, plan, scope));
      plan.verifications.back().kind = VerificationRun::Kind::probe;
    } else if (!plan.reference_launches.empty()) {
      add_struct_probe(plan);
    }
  }
  if (!verify.expect.empty())
    plan.verifications.push_back(expecting({VerificationRun::Kind::expect, 1, plan.buffers},
                                           verify.expect, configuration, plan, scope, notices));
  plan.reference_may_err = !plan.reference_launches.empty() || !verify.function.empty();
  plan.checker = verify.checker;
  if (!plan.checker.empty())
    plan.verifications.push_back({VerificationRun::Kind::checker, plan.steps, plan.buffers});
}

}  // namespace cldyno
