#include "builtin/function.hpp"

#include "expr/scope.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {

std::int64_t Call::integer(const std::string& name) const {
  if (const auto found = plan_.variables.find(name); found != plan_.variables.end()) {
    return found->second.integer();
  }
  const auto found = plan_.programs.front().defines.find(name);
  if (found == plan_.programs.front().defines.end()) {
    fail(Exit::usage, "{0} needs the parameter {1}; add tune.{1} to it in the workload",
         plan_.programs.front().function, name);
  }
  return located(name, [&] { return Scope().evaluate(Value(found->second, name)).integer(); });
}

Shape Call::common_shape(const std::vector<std::string>& names, std::size_t rank) const {
  Shape shape = buffer_named(plan_.buffers, names.front()).file_shape();
  for (const std::string& name : names) {
    if (shape.size() != rank || buffer_named(plan_.buffers, name).file_shape() != shape) {
      fail(Exit::usage, "the reference {} needs {} in one shape of {} axes; correct the workload",
           plan_.reference, join(names, ", "), rank);
    }
  }
  return shape;
}

Parameter reads(const std::string& name, const std::string& type) {
  return {name, type, Parameter::Space::global, true};
}

Parameter writes(const std::string& name, const std::string& type) {
  return {name, type, Parameter::Space::global, false};
}

Parameter takes(const std::string& name) { return {name, "long", Parameter::Space::value, true}; }

}  // namespace cldyno
