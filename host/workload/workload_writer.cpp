// Writing a workload file.
#include "workload/workload_file.hpp"

#include "support/format.hpp"
#include "support/text.hpp"
#include "workload/file_names.hpp"
#include "workload/kernel_file.hpp"
#include "workload/launch_spec.hpp"
#include "workload/verify_spec.hpp"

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
    toml_.table("[formulas]");
    for (const auto& [name, formula] : workload_.formulas) toml_.put(name, formula);
    for (const BufferSpec& buffer : workload_.buffers) write_buffer(buffer);
    for (const Rule& rule : workload_.rules) {
      toml_.table("[[rule]]");
      toml_.put(rule.only_warns ? "warn" : "require", rule.condition);
      toml_.put("message", rule.message);
    }
    write_verify(workload_.verify, folder_, toml_);
    toml_.table("[report]");
    toml_.flag("fail_on_slowdown", workload_.report.fail_on_slowdown);
    if (!workload_.report.markdown.empty())
      toml_.put("markdown", name_in_workload(folder_, workload_.report.markdown));
    toml_.table("[limit]");
    toml_.put("workload", workload_.limit.workload);
    toml_.put("with", workload_.limit.bindings);
    for (const Kernel& kernel : workload_.openmp_kernels)
      write_header(kernel, "openmp." + toml_string(kernel.name), folder_, toml_);
    return toml_.text();
  }

 private:
  void write_top() {
    toml_.count("format", 1);
    toml_.put("name", workload_.name);
    toml_.put("description", workload_.description);
    auto kernels = workload_.kernel_paths;
    for (std::string& path : kernels) path = toml_string(name_in_workload(folder_, path));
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
    const std::string text = toml_value(relative_to(folder_, variable.initial));
    toml_.raw(variable.name, variable.help.empty() ? text
                                                   : fmt::format("{{ default = {}, help = {} }}",
                                                                 text, toml_string(variable.help)));
  }

  void write_buffer(const BufferSpec& buffer) {
    toml_.table("[buffers." + buffer.name + "]");
    toml_.put("help", buffer.help);
    if (buffer.format) toml_.put("image", buffer.format->text());
    if (!buffer.format && !buffer.sized_by_kernel) toml_.put("type", buffer.type.name());
    toml_.put("struct", buffer.record);
    toml_.put("shape", std::vector(buffer.shape.begin(),
                                   buffer.shape.end() - (buffer.sized_by_kernel ? 1 : 0)));
    toml_.put("section", buffer.section);
    std::vector<std::string> margin;
    for (std::size_t i = 0; i < buffer.margin.size(); i += 2)
      margin.push_back(
          fmt::format("[{}, {}]", toml_value(buffer.margin[i]), toml_value(buffer.margin[i + 1])));
    if (!margin.empty()) toml_.raw("margin", "[" + join(margin) + "]");
    toml_.count("halo", buffer.halo);
    toml_.count("align", buffer.align_bytes);
    toml_.put("fill", relative_to(folder_, buffer.fill));
    toml_.flag("write_only", buffer.write_only);
    toml_.flag("scratch", buffer.scratch);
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
