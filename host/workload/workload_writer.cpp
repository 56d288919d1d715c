#include "workload/workload_writer.hpp"

#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "workload/kernel_file.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

class WorkloadWriter {
 public:
  WorkloadWriter(const Workload& workload, const std::string& path)
      : workload_(workload), folder_(std::filesystem::path(path).parent_path()) {}

  std::string write() {
    write_top();
    toml_.table("[flags]");
    write_launch(workload_.flags, "flags", folder_, toml_);
    toml_.table("[variables]");
    for (const Variable& variable : workload_.variables) write_variable(variable);
    for (const BufferSpec& buffer : workload_.buffers) write_buffer(buffer);
    for (const Rule& rule : workload_.rules) {
      toml_.table("[[rule]]");
      toml_.put(rule.only_warns ? "warn" : "require", rule.condition);
      toml_.put("message", rule.message);
    }
    write_verify();
    toml_.table("[limit]");
    toml_.put("workload", workload_.limit.workload);
    toml_.put("with", workload_.limit.bindings);
    for (const Kernel& kernel : workload_.openmp_kernels)
      write_header(kernel, "openmp." + toml_string(kernel.name), folder_, toml_);
    return toml_.text();
  }

 private:
  [[nodiscard]] std::string named_from_folder(const std::string& path) const {
    std::string name = path_from(folder_, path);
    if (as_utf8(name) == name) return name;
    fail(Exit::usage, "a workload file cannot name {}, since that name is not UTF-8; rename it",
         path);
  }

  [[nodiscard]] Value relative(const Value& value) const {
    const std::string* path = value.file();
    return path != nullptr ? Value::of_file(named_from_folder(*path), value.origin()) : value;
  }

  void write_top() {
    toml_.count("format", 1);
    toml_.put("name", workload_.name);
    toml_.put("description", workload_.description);
    auto kernels = workload_.kernel_paths;
    for (std::string& path : kernels) path = toml_string(named_from_folder(path));
    toml_.raw("kernels", "[" + join(kernels) + "]");
    toml_.put("positional", workload_.positional);
    toml_.put("steps", workload_.steps);
    toml_.put("swap", workload_.swap);
    toml_.put("items", workload_.items);
    if (workload_.items) toml_.put("unit", workload_.unit);
    toml_.put("flops", workload_.flops);
    toml_.put("bytes", workload_.bytes);
    toml_.put("split", workload_.split);
    write_launch(workload_.launch, "", folder_, toml_);
  }

  void write_variable(const Variable& variable) {
    const std::string text = toml_value(relative(variable.initial));
    toml_.raw(variable.name, variable.help.empty() ? text
                                                   : fmt::format("{{ default = {}, help = {} }}",
                                                                 text, toml_string(variable.help)));
  }

  void write_buffer(const BufferSpec& buffer) {
    toml_.table("[buffers." + buffer.name + "]");
    toml_.put("help", buffer.help);
    toml_.put("type", buffer.type.name());
    toml_.put("struct", buffer.record);
    toml_.put("shape", buffer.shape);
    toml_.put("section", buffer.section);
    toml_.count("halo", buffer.halo);
    toml_.count("align", buffer.align_bytes);
    toml_.put("fill", relative(buffer.fill));
    toml_.flag("write_only", buffer.write_only);
    toml_.flag("scratch", buffer.scratch);
  }

  void write_verify() {
    VerifySpec verify = workload_.verify;
    if (verify.outputs.empty()) return;
    if (verify.reference.kind == Reference::Kind::kernel_file)
      verify.reference.name = "./" + named_from_folder(verify.reference.name);
    std::map<std::string, std::string> expected;
    for (const auto& [name, file] : verify.expect) expected[name] = *relative(file).file();
    for (auto& [name, fill] : verify.probe) fill = relative(fill);
    toml_.table("[verify]");
    toml_.put("outputs", verify.outputs);
    toml_.put("reference", verify.reference.name);
    toml_.put("expect", expected);
    toml_.put("steps", verify.steps);
    toml_.put("tolerance", verify.tolerance);
    toml_.put("ulp", verify.ulp);
    toml_.put("probe", verify.probe);
  }

  const Workload& workload_;
  std::filesystem::path folder_;
  TomlWriter toml_;
};

}  // namespace

std::string workload_text(const Workload& workload, const std::string& path) {
  return WorkloadWriter(workload, path).write();
}

}  // namespace cldyno
