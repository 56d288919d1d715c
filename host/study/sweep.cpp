#include "study/sweep.hpp"

#include <charconv>
#include <filesystem>
#include <functional>

#include "base/text.hpp"
#include "spec/kernel_file.hpp"

namespace cldyno {
namespace {

constexpr std::size_t max_variants = 10000;
constexpr std::int64_t max_count = 4096;

// One thing that can be swept.
struct Axis {
  std::string name;
  std::vector<std::string> values;
  std::function<void(Setup&, const std::string&)> apply;
};

std::vector<std::string> values_of(const std::string& name, const std::string& text) {
  auto values = text.starts_with('@') ? std::vector{text} : split_list(text);
  if (contains(values, "")) fail(Exit::usage, "'{}={}' has an empty value; give one", name, text);
  return values;
}

Axis binding_axis(const std::string& name, const std::string& text) {
  return {name, values_of(name, text), [name](Setup& setup, const std::string& value) {
            setup.bindings[name] = {value, name + "=" + value};
          }};
}

Axis define_axis(const std::string& name, const std::string& text) {
  return {name, values_of(name, text), [name](Setup& setup, const std::string& value) {
            setup.flags.defines[name] = {value, "-D " + name + "=" + value};
          }};
}

std::pair<std::string, std::string> split_binding(const std::string& text) {
  const auto equals = text.find('=');
  if (equals == std::string::npos) return {"", text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::int64_t whole_number(const std::string& text, std::int64_t otherwise) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? value : otherwise;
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
  return find_named(kernel.launch.tunables, name) != nullptr ||
         (kernel.is_opencl() &&
          mentions(source_with_includes(kernel, request.include_folders), name));
}

void add_defines(const Request& request, const Kernel& kernel, const std::vector<Kernel>& kernels,
                 std::vector<Axis>& axes, std::vector<std::string>& notices) {
  std::string expressions = request.global + " " + request.local;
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
      notices.push_back(fmt::format("-D {0}: no kernel mentions {0}{1}", name,
                                    suggestion(name, names_of(kernel.launch.tunables))));
    }
    axes.push_back(define_axis(name, text));
  }
}

void add_count(const std::string& name, const std::string& text, std::int64_t Setup::*member,
               std::vector<Axis>& axes) {
  if (text.empty()) return;
  axes.push_back({name, values_of("--" + name, text), [=](Setup& setup, const std::string& value) {
                    setup.*member = whole_number(value, 0);
                    if (setup.*member >= 1 && setup.*member <= max_count) return;
                    fail(Exit::usage, "--{} {}: give a whole number from 1 to {}", name, value,
                         max_count);
                  }});
}

void add_mode(const std::string& name, const std::string& text,
              const std::vector<std::string>& modes, std::string Setup::*member,
              std::vector<Axis>& axes) {
  if (text.empty()) return;
  axes.push_back({name, values_of("--" + name, text), [=](Setup& setup, const std::string& value) {
                    if (!contains(modes, value))
                      fail(Exit::usage, "--{} has no mode '{}'{}", name, value,
                           suggestion(value, modes));
                    setup.*member = value;
                  }});
}

void add_options(const Request& request, const Kernel& kernel, std::vector<Axis>& axes) {
  add_count("threads", request.threads, &Setup::threads, axes);
  if (!kernel.is_opencl()) return;
  if (!request.build_options.empty()) {
    axes.push_back({"options", request.build_options, [](Setup& setup, const std::string& value) {
                      setup.flags.build_options = value;
                    }});
  }
  if (!request.chunks.empty() && !mentions(request.queue, "out-of-order")) {
    fail(Exit::usage, "--chunks has no effect on an in-order queue; add --queue out-of-order");
  }
  add_mode("partition", request.partition, {"equally", "counts", "numa"}, &Setup::partition, axes);
  add_mode("buffers", request.buffers, {"copied", "mapped"}, &Setup::buffers, axes);
  add_mode("queue", request.queue, {"in-order", "out-of-order"}, &Setup::queue, axes);
  add_count("chunks", request.chunks, &Setup::chunks, axes);
}

// A word such as "mapped" speaks for itself. A value that makes no difference is left out.
std::string label_of(const Axis& axis, const std::string& value, const Setup& setup) {
  if (axis.values.size() == 1 || (axis.name == "chunks" && setup.queue != "out-of-order"))
    return {};
  if (axis.name == "options") return value;
  const bool is_mode = value == setup.partition || value == setup.buffers || value == setup.queue;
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
      fail(Exit::usage, "{} has {} values, and run takes one; use compare to sweep them", axis.name,
           axis.values.size());
    }
    count *= axis.values.size();
    if (count > max_variants) {
      fail(Exit::usage, "the sweep has over {} combinations; give fewer values", max_variants);
    }
  }
}

std::vector<Formula> formulas_of(const std::string& flag, const std::vector<std::string>& texts) {
  std::vector<Formula> formulas(texts.size());
  std::ranges::transform(texts, formulas.begin(), [&](const std::string& text) {
    return Formula{text, flag};
  });
  return formulas;
}

Save parse_save(const std::string& text, const std::string& slice) {
  const auto [buffer, path] = split_binding(text);
  if (buffer.empty() || path.empty()) {
    fail(Exit::usage, "--save {}: name a buffer and a file, as in --save NAME=out.npy", text);
  }
  Save save{buffer, path};
  if (slice.empty()) return save;
  save.slice_axis = slice.front();
  if (slice.size() > 1)
    save.slice_position = slice[1] == '=' ? whole_number(slice.substr(2), -1) : -1;
  if (!contains(std::string("xyz"), save.slice_axis) ||
      (slice.size() > 1 && save.slice_position < 0)) {
    fail(Exit::usage, "--slice {}: give x, y or z, or a plane such as z=10", slice);
  }
  return save;
}

}  // namespace

Setup common_setup(const Request& request) {
  Setup setup;
  setup.preset = request.preset;
  setup.steps = {request.steps, "--steps"};
  setup.flags.entry = request.entry;
  if (!request.global.empty())
    setup.flags.global = formulas_of("--global", split_list(request.global));
  if (!request.local.empty()) setup.flags.local = formulas_of("--local", split_list(request.local));
  setup.flags.require = formulas_of("--require", request.require);
  for (const std::string& folder : request.include_folders) {
    if (!std::filesystem::is_directory(folder)) {
      fail(Exit::usage, "-I {}: there is no such folder; check the path", folder);
    }
    setup.include_folders.push_back(std::filesystem::absolute(folder));
  }
  setup.flush_denormals = request.denormals == "flush";
  if (request.verify == "all") setup.verify = VerifyMode::all;
  if (request.verify == "off") setup.verify = VerifyMode::off;
  for (const std::string& save : request.saves)
    setup.saves.push_back(parse_save(save, request.slice));
  setup.cold_caches = request.cold_caches;
  setup.timeout_seconds = request.timeout_seconds;
  return setup;
}

std::vector<Variant> sweep(const Request& request, const Workload& workload, const Kernel& kernel,
                           const std::vector<Kernel>& kernels, std::vector<std::string>& notices) {
  std::vector<Axis> axes;
  add_values(request, workload, kernel, axes);
  add_defines(request, kernel, kernels, axes, notices);
  add_options(request, kernel, axes);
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
