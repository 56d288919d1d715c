// The values that a bare kernel still needs, as a command ready to paste.
#pragma once

#include "spec/resolve.hpp"

namespace cldyno {

class MissingValues {
 public:
  explicit MissingValues(const Setup& setup) : setup_(setup) {}

  void check_geometry(const LaunchStep& step, const Launch& launch, const Scope& scope);
  void add(const Parameter& parameter);
  // Throws, if any is missing.
  void refuse() const;

 private:
  [[nodiscard]] std::string guess(const Parameter& parameter) const;

  const Setup& setup_;
  std::vector<Parameter> parameters_;
  std::vector<std::string> in_sizes_;  // names that only the geometry uses
  bool lacks_global_ = false;
  Shape global_, local_;
};

}  // namespace cldyno
