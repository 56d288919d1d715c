// The values that a standalone kernel still needs, with an example of each.
#pragma once

#include "expr/scope.hpp"
#include "planner/configuration.hpp"

namespace cldyno {

class MissingValues {
 public:
  explicit MissingValues(const Configuration& configuration) : configuration_(configuration) {}

  void check_geometry(const LaunchStep& step, const Launch& launch, const Scope& scope);
  // Looks for missing names among those that the build needs.
  void check_defines(const LaunchSpec& launch, const Scope& scope);
  void add(const Parameter& parameter) { parameters_.push_back(parameter); }
  // Throws an Error with the missing arguments, if there are any.
  void refuse() const;

 private:
  void check_names(const Value& value, const Scope& scope);
  [[nodiscard]] std::string guess(const Parameter& parameter) const;

  const Configuration& configuration_;
  std::vector<Parameter> parameters_;
  std::vector<std::string> in_sizes_;  // names that only expressions use
  bool lacks_global_ = false;
  Shape global_, local_;
};

}  // namespace cldyno
