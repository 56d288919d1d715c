// Turning a configuration into a workload, for --write-workload.
#include "planner/standalone/standalone.hpp"

#include "model/build_options.hpp"
#include "support/text.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

// A file gives a variable its type by its default, so a real one needs a default that is real.
Value real_default(const Value& value) {
  if (!value.is_formula()) return value;
  if (const auto number = value.literal())
    return number->is_integer() ? Value(number->real(), value.origin()) : value;
  const Value real(with_real_division(value.expression()), value.origin());
  return real.spelling() != to_text(value.expression()) ? real : value;
}

}  // namespace

Workload as_workload(const Configuration& configuration) {
  const Kernel& kernel = configuration.kernel;
  const Bindings bindings = all_bindings(configuration);
  Workload workload = *configuration.workload;
  workload.kernel_paths.assign(kernel.is_opencl() ? 1 : 0, kernel.path);
  workload.openmp_kernels.assign(kernel.is_opencl() ? 0 : 1, kernel);
  if (configuration.steps && find_named(workload.variables, workload.steps.spelling()) == nullptr)
    workload.steps = configuration.steps;
  for (Variable& variable : workload.variables) {
    const Value& value = bindings.at(variable.name);
    variable.initial = variable.type == VariableType::real ? real_default(value) : value;
  }
  workload.buffers = buffers_for(configuration);
  for (BufferSpec& buffer : workload.buffers)
    buffer.fill = bindings.at(buffer.name).without_count();

  workload.flags = configuration.flags;
  // A folder in the options stays relative to wherever cldyno runs.
  append(workload.flags.include_folders,
         split_build_options(workload.flags.build_options).include_folders);
  // Under [flags], the geometry would also override the headers of kernels that are written later.
  if (!has_geometry(workload.launch) && !has_geometry(kernel.launch) &&
      kernel.launch.local.empty() && !workload.flags.global.empty()) {
    workload.launch.global = std::exchange(workload.flags.global, {});
    if (!workload.flags.offset.empty())
      workload.launch.offset = std::exchange(workload.flags.offset, {});
    workload.launch.local = std::exchange(workload.flags.local, {});
  }
  return workload;
}

}  // namespace cldyno
