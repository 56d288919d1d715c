#include "builtin/registry.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

const Function& find_function(const std::vector<Function>& functions, const std::string& name,
                              std::string_view kind) {
  if (const Function* function = find_named(functions, name)) return *function;
  fail(Exit::usage, "cldyno has no {} '{}'{}", kind, name, suggestion(name, names_of(functions)));
}

}  // namespace

const Function& find_openmp_kernel(const std::string& name) {
  static const auto kernels = [] {
    std::vector<Function> all{triad_kernel(), modulate_kernel(), copy_kernel(), vecadd_kernel(),
                              acosh_kernel()};
    append(all, iso3dfd_kernels());
    append(all, probe_kernels());
    return all;
  }();
  return find_function(kernels, name, "OpenMP function");
}

const Function& find_reference(const std::string& name) {
  static const std::vector<Function> references{
      iso3dfd_reference(), triad_reference(), modulate_reference(), copy_reference(),
      vecadd_reference(),  acosh_reference(), blur_reference()};
  return find_function(references, name, "reference");
}

}  // namespace cldyno
