#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "render/text.hpp"
#include "spec/catalog.hpp"

namespace cldyno {

Exit list_command(const Invocation& invocation) {
  check_distinct(invocation);
  if (invocation.request.target.empty()) {
    std::vector<Workload> workloads;
    for (const std::string& name : builtin_workloads()) workloads.push_back(find_workload(name));
    show_text(invocation, render_workloads(workloads));
    return Exit::success;
  }
  const Workload workload = find_workload(invocation.request.target);
  std::vector<Kernel> kernels;
  for (const std::string& name : kernel_names(workload))
    append(kernels, find_kernels(workload, name));
  show_text(invocation, render_workload(workload, kernels));
  return Exit::success;
}

}  // namespace cldyno
