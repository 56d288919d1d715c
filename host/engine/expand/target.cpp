// Loading an experiment's workload and kernels, with the user's overrides applied.
#include "engine/expand/expansion.hpp"

#include "support/text.hpp"
#include "workload/catalog.hpp"
#include "workload/kernel_file.hpp"

namespace cldyno {
namespace {

void override_verification(const VerifySpec& given, Workload& workload) {
  VerifySpec& verify = workload.verify;
  if (given.reference || !given.function.empty()) verify.reference = given.reference;
  verify.function = given.function;
  for (const auto& [name, file] : given.expect) verify.expect[name] = file;
  if (!given.outputs.empty()) verify.outputs = given.outputs;
  if (given.tolerance) {
    verify.tolerance = given.tolerance;
    verify.ulp = {};
  }
  if (given.ulp) verify.ulp = given.ulp;
  if (given.tolerance || given.ulp) verify.rtol = verify.atol = {};
  for (const auto member : {&VerifySpec::rtol, &VerifySpec::atol}) {
    if ((given.*member).contains("")) verify.*member = {};
    for (const auto& [name, value] : given.*member) (verify.*member)[name] = value;
  }
  for (const auto& [name, match] : given.match) verify.match[name] = match;
  if (!given.checker.empty()) verify.checker = given.checker;
  verify.strict = verify.strict || given.strict;
  if (!workload.open && (verify.reference || !verify.checker.empty()) && verify.outputs.empty())
    fail(Exit::usage, "{} names no outputs to compare; give --outputs NAME,...", workload.name);
}

void override_workload(const WorkloadOverrides& given, Workload& workload) {
  if (!given.swap.empty()) workload.swap = given.swap;
  if (given.items) workload.items = given.items;
  if (given.flops) workload.flops = given.flops;
  if (given.bytes) workload.bytes = given.bytes;
  if (!workload.items && (given.flops || given.bytes))
    fail(Exit::usage, "--flops and --bytes are counts per item; give --items too");
  override_verification(given.verify, workload);
}

bool is_raw_payload(const Kernel& kernel) {
  return kernel.precompiled && !kernel.precompiled->wrapped;
}

void override_kernel(const KernelOverrides& given, Kernel& kernel) {
  for (const auto& [name, type] : given.types) kernel.types[name] = type;
  for (const auto& [name, format] : given.images) kernel.images[name] = format;
  if (!is_raw_payload(kernel)) return;
  if (!given.source.empty()) {
    Kernel source = load_kernel(given.source);
    if (source.precompiled)
      fail(Exit::usage, "--source {}: that is compiled too; name the .cl file", given.source);
    source.name = kernel.name;
    source.precompiled = kernel.precompiled;
    source.types.insert(kernel.types.begin(), kernel.types.end());
    source.images.insert(kernel.images.begin(), kernel.images.end());
    source.launch.include_folders.push_back(std::filesystem::absolute(source.path).parent_path());
    source.path = kernel.path;
    kernel = source;
  }
  kernel.declared_parameters = given.parameters;
}

// Replaces `all` by the workload's kernels, which come last. A kernel that is called "all" keeps
// its name.
void spell_out_all(const std::vector<std::string>& known, std::vector<KernelChoice>& choices) {
  const auto is_all = [](const KernelChoice& choice) {
    return choice.kind == KernelChoice::Kind::all;
  };
  for (KernelChoice& choice : choices) {
    if (is_all(choice) && contains(known, choice.name)) choice.kind = KernelChoice::Kind::named;
  }
  if (std::erase_if(choices, is_all) == 0) return;
  for (const std::string& name : known) choices.push_back({KernelChoice::Kind::named, name});
}

}  // namespace

Target load_target(const Experiment& experiment) {
  const KernelOverrides& overrides = experiment.kernel_overrides;
  Target target;
  target.choices = experiment.kernels;
  Workload workload;
  if (is_kernel_file(experiment.target)) {
    Kernel kernel = load_kernel(experiment.target);
    override_kernel(overrides, kernel);
    workload =
        experiment.workload.empty() ? workload_for(kernel) : find_workload(experiment.workload);
    target.choices.insert(target.choices.begin(), {KernelChoice::Kind::named, experiment.target});
  } else {
    workload = find_workload(experiment.target);
  }
  override_workload(experiment.workload_overrides, workload);
  if (target.choices.empty()) target.choices = {{experiment.default_kernels, {}}};
  spell_out_all(kernel_names(workload), target.choices);
  bool any_raw = false;
  for (const KernelChoice& choice : target.choices) {
    if (choice.kind != KernelChoice::Kind::named) continue;
    target.kernels[choice.name] = kernels_named(overrides, workload, choice.name);
    any_raw = any_raw || is_raw_payload(target.kernels[choice.name].front());
  }
  if (!any_raw && (!overrides.parameters.empty() || !overrides.source.empty()))
    fail(Exit::usage,
         "--arguments and --source are for a raw .spv, .bc or .ir file, and none is given; leave "
         "them out");
  target.workload = std::make_shared<Workload>(workload);
  return target;
}

std::vector<Kernel> kernels_named(const KernelOverrides& overrides, const Workload& workload,
                                  const std::string& name) {
  std::vector<Kernel> kernels = find_kernels(workload, name);
  for (Kernel& kernel : kernels) override_kernel(overrides, kernel);
  return kernels;
}

}  // namespace cldyno
