#include "engine/sweep.hpp"

#include <functional>

#include "engine/options.hpp"
#include "support/text.hpp"
#include "workload/includes.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

constexpr std::size_t max_variants = 10000;

// One thing that can be swept.
struct Axis {
  std::string name;
  std::vector<std::string> values;
  std::function<void(Configuration&, const std::string&)> apply;
};

std::vector<std::string> values_of(const std::string& name, const std::string& text) {
  auto values = text.starts_with('@') ? std::vector{text} : split_list(text);
  if (contains(values, "")) fail(Exit::usage, "'{}={}' has an empty value; give one", name, text);
  return values;
}

Axis binding_axis(const std::string& name, const std::string& text) {
  return {name, values_of(name, text), [name](Configuration& setup, const std::string& value) {
            setup.bindings[name] = {value, name + "=" + value};
          }};
}

Axis define_axis(const std::string& name, const std::string& text) {
  return {name, values_of(name, text), [name](Configuration& setup, const std::string& value) {
            setup.flags.defines[name] = {value, "-D " + name + "=" + value};
          }};
}

// Positional values set the workload's variables, and then the parameters of a named kernel.
void add_values(const Request& request, const Workload& workload, const Kernel& kernel,
                std::vector<Axis>& axes) {
  auto slots = workload.positional;
  if (request.kernels.size() == 1) append(slots, kernel.positional);
  std::size_t position = 0;
  for (const std::string& value : request.values) {
    const auto [name, text] = split_binding(value);
    if (is_identifier(name)) {
      axes.push_back(binding_axis(name, text));
    } else if (position >= slots.size()) {
      if (workload.open)
        fail(Exit::usage, "'{}' has no name; a kernel's arguments are given as NAME=VALUE", value);
      fail(Exit::usage,
           "'{}' is one value too many: {} takes {}; further values set the parameters of one "
           "--kernel",
           value, workload.name, slots.empty() ? "only NAME=VALUE" : join(slots, " "));
    } else {
      const bool is_variable = position < workload.positional.size();
      axes.push_back((is_variable ? binding_axis : define_axis)(slots[position++], value));
    }
  }
}

bool uses(const Request& request, const Kernel& kernel, const std::string& name) {
  if (find_named(kernel.launch.tunables, name) != nullptr) return true;
  if (kernel.precompiled && kernel.precompiled->defines.contains(name)) return true;
  const std::string options = join(request.build_options, " ");
  return mentions(expressions_in(kernel.launch), name) ||
         mentions(source_with_includes(kernel.source, kernel.path, request.include_folders, options)
                      .text,
                  name);
}

void add_defines(const Request& request, const Workload& workload, const Kernel& kernel,
                 const std::vector<Kernel>& kernels, std::vector<Axis>& axes,
                 std::vector<std::string>& notices) {
  std::string expressions = join(request.globals) + " " + join(request.locals) + " " +
                            expressions_in(workload.launch) + expressions_in(workload.flags);
  expressions += " " + request.steps + " " + join(request.require) + " " + join(request.values);
  for (const std::string& define : request.defines)
    expressions += " " + define.substr(std::min(define.size(), define.find('=')));
  for (const std::string& define : request.defines) {
    const auto [name, text] = split_binding(contains(define, '=') ? define : define + "=1");
    const auto used_by = [&, &name = name](const Kernel& user) {
      return uses(request, user, name);
    };
    if (!used_by(kernel) && !mentions(expressions, name)) {
      if (std::ranges::any_of(kernels, used_by)) continue;
      if (!workload.verify.reference.where.starts_with("--") && !kernel.precompiled)
        notices.push_back(fmt::format("-D {0}: no kernel mentions {0}{1}", name,
                                      suggestion(name, names_of(kernel.launch.tunables))));
    }
    axes.push_back(define_axis(name, text));
  }
}

void add_count(const std::string& name, const std::string& text,
               std::int64_t Configuration::*member, std::vector<Axis>& axes) {
  if (text.empty()) return;
  axes.push_back(
      {name, values_of("--" + name, text), [=](Configuration& setup, const std::string& value) {
         setup.*member = parse_count(name, value);
       }});
}

void add_mode(const std::string& name, const std::string& text,
              const std::vector<std::string>& modes, std::string Configuration::*member,
              std::vector<Axis>& axes) {
  if (text.empty()) return;
  axes.push_back(
      {name, values_of("--" + name, text), [=](Configuration& setup, const std::string& value) {
         if (!contains(modes, value))
           fail(Exit::usage, "--{} has no mode '{}'{}", name, value, suggestion(value, modes));
         setup.*member = value;
       }});
}

void add_opencl_options(const Request& request, std::vector<Axis>& axes) {
  if (!request.build_options.empty()) {
    axes.push_back(
        {"options", request.build_options, [](Configuration& setup, const std::string& value) {
           setup.flags.build_options = value;
         }});
  }
  if (!request.chunks.empty() && !mentions(request.queue, "out-of-order")) {
    fail(Exit::usage, "--chunks has no effect on an in-order queue; add --queue out-of-order");
  }
  add_mode("partition", request.partition, {"equally", "counts", "numa"}, &Configuration::partition,
           axes);
  add_mode("buffers", request.buffers, {"copied", "mapped"}, &Configuration::buffers, axes);
  add_mode("queue", request.queue, {"in-order", "out-of-order"}, &Configuration::queue, axes);
  add_count("chunks", request.chunks, &Configuration::chunks, axes);
}

void refuse_opencl_options(const Request& request) {
  const std::map<std::string, std::string> options{
      {"--build-options", join(request.build_options, "")},
      {"-I", join(request.include_folders)},
      {"--entry", join(request.entries)},
      {"--global", join(request.globals)},
      {"--local", join(request.locals)},
      {"--route", request.routes},
      {"--partition", request.partition},
      {"--buffers", request.buffers},
      {"--queue", request.queue},
      {"--chunks", request.chunks}};
  for (const auto& [flag, value] : options) {
    if (!value.empty())
      fail(Exit::usage, "{} applies to OpenCL kernels, and only OpenMP is to run; leave it out",
           flag);
  }
}

void add_common_options(const Request& request, std::vector<Axis>& axes) {
  add_count("threads", request.threads, &Configuration::threads, axes);
  if (request.steps.empty()) return;
  axes.push_back({"steps", values_of("--steps", request.steps),
                  [](Configuration& setup, const std::string& value) {
                    setup.steps = {value, "--steps"};
                  }});
}

// A word such as "mapped" speaks for itself. A value that makes no difference is left out.
std::string label_of(const Axis& axis, const std::string& value, const Configuration& setup) {
  if (axis.values.size() == 1 || (axis.name == "chunks" && setup.queue != "out-of-order"))
    return {};
  if (axis.name == "threads" && setup.partition == "numa") return {};
  if (axis.name == "options") return value;
  const bool is_mode = value == setup.route || value == setup.partition || value == setup.buffers ||
                       value == setup.queue;
  return is_mode ? value : axis.name + "=" + value;
}

void check_axes(const Request& request, const std::vector<Axis>& axes) {
  std::size_t count = 1;
  for (const Axis& axis : axes) {
    if (find_named(axes, axis.name) != &axis) {
      fail(Exit::usage, "{} is given twice; keep one, or sweep it with commas in compare",
           axis.name);
    }
    if (request.single && axis.values.size() > 1) {
      fail(Exit::usage, "{} has {} values, and {} takes one; use compare to sweep them", axis.name,
           axis.values.size(), request.words.empty() ? "run" : request.words.front());
    }
    count *= axis.values.size();
    if (count > max_variants) {
      fail(Exit::usage, "the sweep has over {} combinations; give fewer values", max_variants);
    }
  }
}

}  // namespace

std::vector<Variant> sweep(const Request& request, const Workload& workload, const Kernel& kernel,
                           const std::vector<Kernel>& kernels, std::vector<std::string>& notices) {
  std::vector<Axis> axes;
  add_values(request, workload, kernel, axes);
  add_defines(request, workload, kernel, kernels, axes, notices);
  if (kernel.is_opencl()) add_opencl_options(request, axes);
  if (kernel.is_opencl() && !kernel.precompiled)
    add_mode("route", request.routes, route_names(), &Configuration::route, axes);
  if (std::ranges::none_of(kernels, &Kernel::is_opencl)) refuse_opencl_options(request);
  add_common_options(request, axes);
  check_axes(request, axes);
  std::vector<Variant> variants{{common_setup(request), {}}};
  variants.front().setup.kernel = kernel;
  for (const Axis& axis : axes) {
    std::vector<Variant> wider;
    for (const Variant& variant : variants) {
      for (const std::string& value : axis.values) {
        Variant& added = wider.emplace_back(variant);
        axis.apply(added.setup, value);
        added.label = trimmed(added.label + " " + label_of(axis, value, added.setup));
      }
    }
    variants = std::move(wider);
  }
  return variants;
}

}  // namespace cldyno
