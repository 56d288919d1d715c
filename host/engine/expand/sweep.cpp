// From an experiment's axes to a configuration for each combination of their values.
#include "engine/expand/expansion.hpp"

#include <functional>

#include "source/includes.hpp"
#include "source/program_code.hpp"
#include "support/text.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

constexpr std::size_t max_combinations = 10000;

// One thing that is swept, whatever the type of its values.
struct Axis {
  std::string name;
  std::size_t size = 0;
  // Sets the value at an index, and returns its part of the label.
  std::function<std::string(Configuration&, std::size_t)> apply;
};

class AxisList {
 public:
  AxisList(const Experiment& experiment, const Configuration& base)
      : experiment_(experiment), given_(experiment.axes), base_(base) {}

  // Positional values set the workload's variables, and then the parameters of a named kernel.
  void add_bindings() {
    const Workload& workload = *base_.workload;
    auto slots = workload.positional;
    if (experiment_.kernels.size() == 1) append(slots, base_.kernel.positional);
    std::size_t position = 0;
    for (const auto& [name, values] : given_.bindings) {
      if (!name.empty()) {
        add_binding(name, values);
      } else if (position < workload.positional.size()) {
        add_binding(slots[position++], values);
      } else if (position < slots.size()) {
        add_define(slots[position++], values);
      } else {
        refuse_positional(join(spellings_of(values), ","), slots);
      }
    }
  }

  void add_defines(const std::vector<Kernel>& kernels, Notices& notices) {
    const std::vector<Value> expressions = common_expressions();
    for (const auto& [name, values] : given_.defines) {
      const auto used_by = [&, &name = name](const Kernel& kernel) { return uses(kernel, name); };
      if (!used_by(base_.kernel) && !any_mentions(expressions, name)) {
        if (std::ranges::any_of(kernels, used_by)) continue;
        if (!base_.workload->verify.reference.overrides && !base_.kernel.precompiled)
          notices.push_back(fmt::format("-D {0}: no kernel mentions {0}{1}", name,
                                        suggestion(name, names_of(base_.kernel.launch.tunables))));
      }
      add_define(name, values);
    }
  }

  // A mode such as "mapped" is its own label. A value that makes no difference gets none.
  void add_opencl_options() {
    add("--build-options", given_.build_options,
        [](Configuration& target, const std::string& options) {
          return target.flags.build_options = options;
        });
    add("--partition", given_.partitions, [](Configuration& target, Partition partition) {
      return name_of(target.partition = partition);
    });
    add("--buffers", given_.buffers, [](Configuration& target, BufferMode mode) {
      return name_of(target.buffers.emplace(mode));
    });
    add("--queue", given_.queues,
        [](Configuration& target, QueueMode mode) { return name_of(target.queue.emplace(mode)); });
    add("--chunks", given_.chunks, [](Configuration& target, std::int64_t chunks) {
      target.chunks = chunks;
      return target.queue == QueueMode::out_of_order ? fmt::format("chunks={}", chunks) : "";
    });
    if (base_.kernel.precompiled) return;
    add("--route", given_.routes, [](Configuration& target, Route route) {
      target.route = route;
      return name_of(route);
    });
  }

  // An OpenMP kernel works on the host's memory in place, so every end-to-end mode is `mapped`.
  void add_openmp_options() {
    if (given_.buffers.empty() && given_.queues.empty()) return;
    axes.push_back({"--buffers", 1, [](Configuration& target, std::size_t /*index*/) {
                      target.buffers = BufferMode::mapped;
                      return std::string();
                    }});
  }

  void add_common_options() {
    add("--threads", given_.threads, [](Configuration& target, std::int64_t threads) {
      target.threads = threads;
      return target.partition != Partition::numa ? fmt::format("threads={}", threads) : "";
    });
    add("--steps", given_.steps, [](Configuration& target, const Value& steps) {
      target.steps = steps;
      return "steps=" + steps.spelling();
    });
  }

  std::vector<Axis> axes;

 private:
  template <class T, class Set>
  void add(const std::string& name, const std::vector<T>& values, const Set& set) {
    if (values.empty()) return;
    if (find_named(axes, name) != nullptr)
      fail(Exit::usage, "{} is given twice; keep one, or sweep it with commas in compare", name);
    combinations_ *= values.size();
    if (combinations_ > max_combinations)
      fail(Exit::usage, "the sweep has over {} combinations; give fewer values", max_combinations);
    axes.push_back({name, values.size(), [&values, set](Configuration& target, std::size_t index) {
                      return set(target, values[index]);
                    }});
  }

  void add_binding(const std::string& name, const std::vector<Value>& values) {
    add(name, values, [name](Configuration& target, const Value& value) {
      std::string assignment = name + "=" + value.spelling();
      target.bindings[name] = value.with_origin(assignment);
      return assignment;
    });
  }

  void add_define(const std::string& name, const std::vector<Value>& values) {
    add(name, values, [name](Configuration& target, const Value& value) {
      set_define(target, name, value);
      return name + "=" + value.spelling();
    });
  }

  [[noreturn]] void refuse_positional(const std::string& text,
                                      const std::vector<std::string>& slots) const {
    if (base_.workload->open)
      fail(Exit::usage, "'{}' has no name; a kernel's arguments are given as NAME=VALUE", text);
    fail(Exit::usage,
         "'{}' is one value too many: {} takes {}; further values set the parameters of one "
         "--kernel",
         text, base_.workload->name, slots.empty() ? "only NAME=VALUE" : join(slots, " "));
  }

  // Returns the expressions that hold for every kernel, any of which may use a -D.
  [[nodiscard]] std::vector<Value> common_expressions() const {
    std::vector<Value> all = given_.steps;
    for (const auto* launch : {&base_.flags, &base_.workload->launch, &base_.workload->flags})
      append(all, values_in(*launch));
    for (const NamedValues& define : given_.defines) append(all, define.values);
    for (const NamedValues& binding : given_.bindings) {
      all.emplace_back(binding.name, "");
      append(all, binding.values);
    }
    return all;
  }

  [[nodiscard]] bool uses(const Kernel& kernel, const std::string& name) const {
    if (find_named(kernel.launch.tunables, name) != nullptr) return true;
    if (!kernel.is_opencl() && kernel.launch.defines.contains(name)) return true;
    if (kernel.precompiled && kernel.precompiled->defines.contains(name)) return true;
    const Workload& workload = *base_.workload;
    LaunchSpec launch =
        merge(merge(merge(workload.launch, kernel.launch), workload.flags), base_.flags);
    launch.build_options += " " + join(given_.build_options, " ");
    if (any_mentions(values_in(kernel.launch), name)) return true;
    // The value of any macro may end up as a part of a pasted name.
    Program program = whole_source(kernel, launch).program;
    std::vector<Value> values = values_of(launch.defines);
    for (const Tunable& tunable : launch.tunables) append(values, tunable.values);
    for (const NamedValues& define : given_.defines) append(values, define.values);
    program.defines[name] = join(spellings_of(values), " ");
    return kernel.is_opencl() && ProgramCode(program).may_use_macro(name);
  }

  const Experiment& experiment_;
  const Axes& given_;
  const Configuration& base_;
  std::size_t combinations_ = 1;
};

void refuse_opencl_options(const Axes& axes, const LaunchSpec& flags) {
  const std::map<std::string, bool> given{
      {"--build-options", !join(axes.build_options, "").empty()},
      {"-I", !flags.include_folders.empty()},
      {"--prelude", !flags.preludes.empty()},
      {"--offset", !flags.offset.empty()},
      {"--entry", !flags.sequence.empty()},
      {"--global", !flags.global.empty()},
      {"--local", !flags.local.empty()},
      {"--route", !axes.routes.empty()},
      {"--partition", !axes.partitions.empty()},
      {"--buffers", !axes.buffers.empty()},
      {"--queue", !axes.queues.empty()},
      {"--chunks", !axes.chunks.empty()}};
  for (const auto& [flag, is_given] : given) {
    if (is_given)
      fail(Exit::usage, "{} applies to OpenCL kernels, and only OpenMP is to run; leave it out",
           flag);
  }
}

}  // namespace

void set_define(Configuration& configuration, const std::string& name, const Value& value) {
  configuration.flags.defines[name] = value.with_origin("-D " + name + "=" + value.spelling());
}

std::vector<Configuration> sweep(const Experiment& experiment, const Configuration& base,
                                 const std::vector<Kernel>& kernels, Notices& notices) {
  AxisList list(experiment, base);
  list.add_bindings();
  list.add_defines(kernels, notices);
  base.kernel.is_opencl() ? list.add_opencl_options() : list.add_openmp_options();
  if (std::ranges::none_of(kernels, &Kernel::is_opencl))
    refuse_opencl_options(experiment.axes, base.flags);
  list.add_common_options();

  std::vector<Configuration> all{base};
  for (const Axis& axis : list.axes) {
    std::vector<Configuration> wider;
    for (const Configuration& configuration : all) {
      for (std::size_t index = 0; index < axis.size; ++index) {
        Configuration& added = wider.emplace_back(configuration);
        const std::string label = axis.apply(added, index);
        if (axis.size > 1) added.label = trimmed(added.label + " " + label);
      }
    }
    all = std::move(wider);
  }
  return all;
}

}  // namespace cldyno
