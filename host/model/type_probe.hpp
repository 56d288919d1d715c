// Compilers name an argument's type as it was written, so a typedef or a struct says nothing of
// its size. A second build, with some code appended, has the compiler work that out.
#pragma once

#include <span>

#include "model/program.hpp"

namespace cldyno {

// Makes a Parameter from what a compiler reports of an argument: a type such as "float4*", and its
// address space.
Parameter declared_parameter(const std::string& name, const std::string& type,
                             Parameter::Space space, bool is_const);

class TypeProbe {
 public:
  // The appended code has a __constant array of ulong, and a kernel that copies it to its argument.
  static constexpr const char* array_name = "cldyno_types";
  static constexpr const char* kernel_name = "cldyno_probe";

  explicit TypeProbe(const Signature& signature);

  // Returns the array's length, which is 0 if every type is already known.
  [[nodiscard]] std::size_t size() const { return 2 * types_.size(); }
  [[nodiscard]] Program appended_to(Program program) const;
  void apply(std::span<const std::uint64_t> answers, Signature& signature) const;

 private:
  std::vector<std::string> types_;
};

}  // namespace cldyno
