#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "report/text/renderers.hpp"
#include "support/text.hpp"
#include "workload/catalog.hpp"

namespace cldyno {

Exit list_command(const Invocation& invocation) {
  check_distinct(invocation);
  if (invocation.names_only) {
    const std::string& target = invocation.request.target;
    print(join(target.empty() ? builtin_workloads() : kernel_names(find_workload(target)), "\n") +
          "\n");
    return Exit::success;
  }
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
  show_text(invocation, render_workload(invocation.request.target, workload, kernels));
  return Exit::success;
}

}  // namespace cldyno
