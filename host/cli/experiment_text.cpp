#include "cli/experiment_text.hpp"

#include <filesystem>

#include "cli/option_values.hpp"
#include "support/caller.hpp"
#include "support/text.hpp"
#include "workload/catalog.hpp"
#include "workload/verify_spec.hpp"
#include "workload/workload_file.hpp"

namespace cldyno {
namespace {

std::vector<Value> expressions_of(const std::string& option,
                                  const std::vector<std::string>& texts) {
  return transformed(texts, [&](const std::string& text) { return Value(text, option); });
}

std::vector<std::int64_t> parse_counts(const std::string& option, const std::string& text) {
  std::vector<std::int64_t> counts;
  if (text.empty()) return counts;
  for (const std::string& item : split_list(text)) {
    for (const Value& value : Value(item, option).range())
      counts.push_back(parse_count(option, value.spelling()));
  }
  return counts;
}

template <class Mode>
std::vector<Mode> parse_modes(const std::string& option, const std::string& text) {
  if (text.empty()) return {};
  auto offered = all_names<Mode>();
  std::erase(offered, "");
  return transformed(split_list(text), [&](const std::string& item) {
    if (!contains(offered, item))
      fail(Exit::usage, "{} has no mode '{}'{}", option, item, suggestion(item, offered));
    return parse_enum<Mode>(item, "mode");
  });
}

Axes parse_axes(const ExperimentText& text) {
  Axes axes;
  axes.bindings = transformed(text.values, parse_binding);
  axes.defines = transformed(text.defines, parse_define);
  if (!text.steps.empty()) axes.steps = parse_values("--steps", text.steps);
  axes.threads = parse_counts("--threads", text.threads);
  axes.build_options = text.build_options;
  axes.partitions = parse_modes<Partition>("--partition", text.partitions);
  axes.buffers = parse_modes<BufferMode>("--buffers", text.buffers);
  axes.queues = parse_modes<QueueMode>("--queue", text.queues);
  axes.chunks = parse_counts("--chunks", text.chunks);
  axes.routes = parse_modes<Route>("--route", text.routes);
  if (!axes.chunks.empty() && !contains(axes.queues, QueueMode::out_of_order))
    fail(Exit::usage, "--chunks has no effect on an in-order queue; add --queue out-of-order");
  return axes;
}

// One size holds for every entry. Several go with the entries in order.
void place_sizes(const std::string& option, const std::vector<std::string>& texts,
                 std::vector<Value> LaunchStep::*member, std::vector<Value>& common,
                 std::vector<LaunchStep>& sequence) {
  if (texts.size() > 1 && texts.size() != sequence.size()) {
    fail(Exit::usage, "{} is given {} times and --entry {}; give it once, or once for each entry",
         option, texts.size(), sequence.size());
  }
  if (texts.size() == 1) common = expressions_of(option, split_list(texts.front()));
  for (std::size_t i = 0; !texts.empty() && sequence.size() > 1 && i < sequence.size(); ++i)
    sequence[i].*member = expressions_of(option, split_list(texts[texts.size() > 1 ? i : 0]));
}

LaunchSpec parse_flags(const ExperimentText& text) {
  LaunchSpec flags;
  for (const std::string& entry : text.entries) flags.sequence.push_back({entry});
  place_sizes("--global", text.globals, &LaunchStep::global, flags.global, flags.sequence);
  place_sizes("--local", text.locals, &LaunchStep::local, flags.local, flags.sequence);
  place_sizes("--offset", text.offsets, &LaunchStep::offset, flags.offset, flags.sequence);
  flags.preludes = text.preludes;
  flags.require = expressions_of("--require", text.require);
  for (const std::string& folder : text.include_folders) {
    if (!std::filesystem::is_directory(folder))
      fail(Exit::usage, "-I {}: there is no such folder; check the path", folder);
    flags.include_folders.push_back(std::filesystem::absolute(folder));
  }
  if (!text.denormals.empty()) flags.denormals = parse_enum<Denormals>(text.denormals, "mode");
  return flags;
}

Configuration parse_common(const ExperimentText& text) {
  Configuration common;
  common.preset = text.preset;
  common.flags = parse_flags(text);
  common.verify = parse_enum<VerifyMode>(text.verify, "mode");
  if (!text.slice.empty() && text.saves.empty())
    fail(Exit::usage, "--slice chooses the plane of a saved picture; add --save NAME=FILE.png");
  for (const std::string& save : text.saves) common.saves.push_back(parse_save(save, text.slice));
  common.cold_caches = text.cold_caches;
  common.timeout_seconds = text.timeout_seconds;
  return common;
}

Bindings parse_tolerances(const std::string& option, const std::vector<std::string>& texts) {
  Bindings tolerances;
  for (const std::string& text : texts) {
    // The name may be that of a field, as in p.mass.
    const std::string start = text.substr(0, text.find('='));
    const std::string name = start != text && is_identifier(owner_of(start)) ? start : "";
    const auto values = parse_values(name, text.substr(name.empty() ? 0 : name.size() + 1));
    if (values.size() != 1)
      fail(Exit::usage, "{0} {1}: give one value, and repeat {0} for another output", option, text);
    tolerances[name] = values.front().with_origin(option);
  }
  return tolerances;
}

VerifySpec parse_verification(const ExperimentText& text) {
  VerifySpec verify;
  if (is_callers(text.reference)) {
    verify.function = text.reference;
  } else if (!text.reference.empty()) {
    verify.reference = kernel_reference(text.reference);
    if (!is_path(verify.reference.name)) verify.reference.name.insert(0, "./");
    verify.reference.overrides = true;
  }
  for (const std::string& item : text.expect) {
    const auto [name, file] = parse_named("--expect", item, "expected.npy");
    verify.expect[name] = Value(file, "--expect").as_file();
  }
  if (!text.outputs.empty()) verify.outputs = split_list(text.outputs);
  verify.tolerance = {text.tolerance, "--tolerance"};
  verify.ulp = {text.ulp, "--ulp"};
  if (verify.tolerance && verify.ulp)
    fail(Exit::usage, "--tolerance and --ulp are two kinds of bound; give one");
  verify.rtol = parse_tolerances("--rtol", text.rtol);
  verify.atol = parse_tolerances("--atol", text.atol);
  if ((verify.tolerance || verify.ulp) && (verify.rtol.contains("") || verify.atol.contains("")))
    fail(Exit::usage,
         "--rtol and --atol replace --tolerance and --ulp; give one kind of bound, or name an "
         "output, as in --rtol NAME=1e-3");
  for (const std::string& item : text.match) {
    const auto [name, mode] = parse_named("--match", item, "sum");
    verify.match[name] =
        located("--match", [&, &mode = mode] { return parse_enum<Match>(mode, "match"); });
  }
  verify.checker = checker_command(text.checker, {});
  verify.strict = text.strict;
  return verify;
}

WorkloadOverrides parse_workload_overrides(const ExperimentText& text) {
  WorkloadOverrides overrides{{},
                              {text.items, "--items"},
                              {text.flops, "--flops"},
                              {text.bytes, "--bytes"},
                              parse_verification(text)};
  if (text.swap.empty()) return overrides;
  overrides.swap = split_list(text.swap);
  if (overrides.swap.size() != 2 || overrides.swap[0] == overrides.swap[1])
    fail(Exit::usage, "--swap {}: name two buffers, as in --swap in,out", text.swap);
  return overrides;
}

KernelOverrides parse_kernel_overrides(const ExperimentText& text) {
  KernelOverrides overrides;
  for (const std::string& item : text.types) {
    const auto [name, type] = parse_named("--type", item, "float");
    overrides.types[name] = {type, "--type"};
  }
  for (const std::string& item : text.images) {
    const auto [name, format] = parse_named("--image", item, "rgba,float");
    overrides.images[name] =
        located("--image", [&format = format] { return ImageFormat::parse(format); });
  }
  overrides.source = text.source;
  if (!text.arguments.empty())
    overrides.parameters = transformed(split_list(text.arguments), parse_parameter);
  return overrides;
}

KernelChoice parse_kernel_choice(const std::string& name, Sweeps sweeps) {
  if (name == "fastest") return {KernelChoice::Kind::fastest, name};
  const bool all = name == "all" && sweeps == Sweeps::yes;
  return {all ? KernelChoice::Kind::all : KernelChoice::Kind::named, name};
}

void refuse_sweeps(const Experiment& experiment, const std::string& command, Sweeps sweeps) {
  const auto check = [&](const std::string& name, std::size_t count) {
    if (count > 1)
      fail(Exit::usage, "{} has {} values, and {} takes one; use compare to sweep them", name,
           count, command);
  };
  const Axes& axes = experiment.axes;
  if (sweeps == Sweeps::no) {
    for (const auto& [name, values] : axes.bindings)
      check(name.empty() ? "'" + join(spellings_of(values), ",") + "'" : name, values.size());
    for (const auto& [name, values] : axes.defines) check(name, values.size());
  }
  check("--steps", axes.steps.size());
  check("--threads", axes.threads.size());
  check("--build-options", axes.build_options.size());
  check("--partition", axes.partitions.size());
  check("--buffers", axes.buffers.size());
  check("--queue", axes.queues.size());
  check("--chunks", axes.chunks.size());
  check("--route", axes.routes.size());
  if (!experiment.kernels.empty() && is_kernel_file(experiment.target))
    fail(Exit::usage, "{} is a kernel already; leave out --kernel, or use compare",
         experiment.target);
}

}  // namespace

Experiment parse_experiment(const ExperimentText& text, const std::string& command, Sweeps sweeps) {
  Experiment experiment;
  experiment.target = text.target;
  experiment.workload = text.workload;
  for (const std::string& name : text.kernels)
    experiment.kernels.push_back(parse_kernel_choice(name, sweeps));
  experiment.devices = transformed(text.devices, parse_device);
  experiment.workload_overrides = parse_workload_overrides(text);
  experiment.kernel_overrides = parse_kernel_overrides(text);
  experiment.axes = parse_axes(text);
  experiment.common = parse_common(text);
  experiment.use_tuned = !text.no_tuned;
  experiment.use_nearest_tuned = text.nearest_tuned;
  if (sweeps != Sweeps::yes) refuse_sweeps(experiment, command, sweeps);
  return experiment;
}

}  // namespace cldyno
