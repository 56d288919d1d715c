#include "planner/workload_writer.hpp"

#include <utility>

#include "planner/problem.hpp"
#include "planner/reference_kernel.hpp"
#include "planner/variables.hpp"
#include "support/text.hpp"
#include "workload/kernel_file.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

class WorkloadWriter {
 public:
  WorkloadWriter(const Workload& workload, const Configuration& setup, const std::string& path)
      : workload_(workload),
        setup_(setup),
        bindings_(all_bindings(workload, setup)),
        folder_(std::filesystem::path(path).parent_path()),
        launch_(workload.launch),
        flags_(setup.flags) {
    // As flags, these would also beat the headers of the kernels that are written later.
    const LaunchSpec& header = setup.kernel.launch;
    if (has_geometry(launch_) || has_geometry(header) || !header.local.empty() ||
        flags_.global.empty())
      return;
    launch_.global = std::exchange(flags_.global, {});
    launch_.local = std::exchange(flags_.local, {});
  }

  std::string write() {
    write_top();
    toml_.table("[flags]");
    write_launch(flags_, "flags", folder_, toml_);
    toml_.table("[variables]");
    for (const Variable& variable : workload_.variables) write_variable(variable);
    for (const BufferSpec& buffer : buffers_for(workload_, setup_.kernel)) write_buffer(buffer);
    for (const Rule& rule : workload_.rules) {
      toml_.table("[[rule]]");
      toml_.put(rule.only_warns ? "warn" : "require", rule.condition);
      toml_.put("message", rule.message);
    }
    write_verify();
    toml_.table("[limit]");
    toml_.put("workload", workload_.limit.workload);
    toml_.put("with", workload_.limit.bindings);
    if (!setup_.kernel.is_opencl())
      write_header(setup_.kernel, "openmp." + toml_string(setup_.kernel.name), folder_, toml_);
    return toml_.text();
  }

 private:
  [[nodiscard]] Formula moved(Formula value) const {
    if (value.text.starts_with('@')) value.text = "@" + path_from(folder_, value.text.substr(1));
    return value;
  }

  void write_top() {
    toml_.count("format", 1);
    toml_.put("name", workload_.name);
    toml_.put("description", workload_.description);
    toml_.raw(
        "kernels",
        "[" +
            (setup_.kernel.is_opencl() ? toml_string(path_from(folder_, setup_.kernel.path)) : "") +
            "]");
    toml_.put("positional", workload_.positional);
    const bool steps_is_variable = find_named(workload_.variables, workload_.steps.text) != nullptr;
    toml_.put("steps", setup_.steps && !steps_is_variable ? setup_.steps : workload_.steps);
    toml_.put("swap", workload_.swap);
    toml_.put("items", workload_.items);
    if (workload_.items) toml_.put("unit", workload_.unit);
    toml_.put("flops", workload_.flops);
    toml_.put("bytes", workload_.bytes);
    toml_.put("split", workload_.split);
    write_launch(launch_, "", folder_, toml_);
  }

  void write_variable(const Variable& variable) {
    Formula value = moved(bindings_.at(variable.name));
    // The default's kind decides how a value is read, and this value is to be the default.
    if (names_used_by(variable.value).empty() &&
        variable.value.text.find_first_of(".e") != std::string::npos) {
      value = with_real_division(value);
      if (value.text.find_first_not_of("-0123456789") == std::string::npos) value.text += ".0";
    }
    const std::string text = toml_value(value);
    toml_.raw(variable.name, variable.help.empty() ? text
                                                   : fmt::format("{{ default = {}, help = {} }}",
                                                                 text, toml_string(variable.help)));
  }

  void write_buffer(const BufferSpec& buffer) {
    Formula fill = moved(bindings_.at(buffer.name));
    if (!fill.text.starts_with('@')) fill.text = fill.text.substr(0, fill.text.find(':'));
    toml_.table("[buffers." + buffer.name + "]");
    toml_.put("help", buffer.help);
    toml_.put("type", buffer.type.name());
    toml_.put("struct", buffer.record);
    toml_.put("shape", buffer.shape);
    toml_.put("section", buffer.section);
    toml_.count("halo", buffer.halo);
    toml_.count("align", buffer.align_bytes);
    toml_.put("fill", fill);
    toml_.flag("write_only", buffer.write_only);
    toml_.flag("scratch", buffer.scratch);
  }

  void write_verify() {
    VerifySpec verify = workload_.verify;
    if (verify.outputs.empty()) return;
    if (names_kernel_file(verify.reference))
      verify.reference.text = "./" + path_from(folder_, verify.reference.text);
    for (auto& [name, file] : verify.expect) file.text = path_from(folder_, file.text);
    for (auto& [name, fill] : verify.probe) fill = moved(fill);
    toml_.table("[verify]");
    toml_.put("outputs", verify.outputs);
    toml_.put("reference", verify.reference);
    toml_.put("expect", verify.expect);
    toml_.put("steps", verify.steps);
    toml_.put("tolerance", verify.tolerance);
    toml_.put("ulp", verify.ulp);
    toml_.put("probe", verify.probe);
  }

  const Workload& workload_;
  const Configuration& setup_;
  Bindings bindings_;
  std::filesystem::path folder_;
  LaunchSpec launch_, flags_;
  TomlWriter toml_;
};

}  // namespace

std::string workload_text(const Workload& workload, const Configuration& setup,
                          const std::string& path) {
  return WorkloadWriter(workload, setup, path).write();
}

}  // namespace cldyno
