// The values that a bare kernel still needs, as a command ready to paste.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

class MissingValues {
 public:
  explicit MissingValues(const Configuration& setup) : setup_(setup) {}

  void check_geometry(const LaunchStep& step, const Launch& launch, const Scope& scope);
  // Those that the build needs.
  void check_defines(const LaunchSpec& launch, const Scope& scope);
  void add(const Parameter& parameter);
  // Throws, if any is missing.
  void refuse() const;

 private:
  void check_names(const Formula& formula, const Scope& scope);
  [[nodiscard]] std::string guess(const Parameter& parameter) const;

  const Configuration& setup_;
  std::vector<Parameter> parameters_;
  std::vector<std::string> in_sizes_;  // names that only expressions use
  bool lacks_global_ = false;
  Shape global_, local_;
};

}  // namespace cldyno
