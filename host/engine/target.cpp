#include "engine/target.hpp"

#include "engine/options.hpp"
#include "support/text.hpp"
#include "workload/catalog.hpp"
#include "workload/kernel_file.hpp"

namespace cldyno {
namespace {

void check_options_apply(const Request& request, const Target& target) {
  bool any_bare = false;
  for (const auto& [name, kernels] : target.kernels) {
    const auto& code = kernels.front().precompiled;
    if (!code) continue;
    any_bare = any_bare || !code->wrapped;
    if (request.single && !request.routes.empty() && request.routes != name_of(code->route)) {
      fail(Exit::usage, "{} holds {}, so it cannot take the route {}; give the .cl file", name,
           name_of(code->route), request.routes);
    }
  }
  if (!any_bare && !(request.arguments + request.source).empty())
    fail(Exit::usage,
         "--arguments and --source are for a bare .spv, .bc or .ir file, and none is given; leave "
         "them out");
}

}  // namespace

Target load_target(const Request& request) {
  Target target;
  target.names = request.kernels;
  Workload workload;
  if (is_kernel_file(request.target)) {
    if (request.single && !request.kernels.empty())
      fail(Exit::usage, "{} is a kernel already; leave out --kernel, or use compare",
           request.target);
    Kernel kernel = load_kernel(request.target);
    apply_options(request, kernel);
    workload = request.workload.empty() ? workload_for(kernel) : find_workload(request.workload);
    target.names.insert(target.names.begin(), request.target);
  } else {
    workload = find_workload(request.target);
  }
  apply_options(request, workload);
  if (target.names.empty() && request.narrow) target.names = {std::string(fastest)};
  const auto known = kernel_names(workload);
  if (target.names.empty() ||
      (!request.single && !contains(known, "all") && std::erase(target.names, "all") != 0))
    append(target.names, known);
  for (const std::string& name : target.names) {
    if (name != fastest) target.kernels[name] = kernels_named(request, workload, name);
  }
  target.workload = std::make_shared<Workload>(workload);
  check_options_apply(request, target);
  return target;
}

std::vector<Kernel> kernels_named(const Request& request, const Workload& workload,
                                  const std::string& name) {
  std::vector<Kernel> kernels = find_kernels(workload, name);
  for (Kernel& kernel : kernels) apply_options(request, kernel);
  return kernels;
}

}  // namespace cldyno
