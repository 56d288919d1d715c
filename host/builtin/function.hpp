// OpenMP kernels and references: C++ functions that do one step, and that workloads name.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/plan.hpp"

namespace cldyno {

// A Call gives a function its arguments by name.
class Call {
 public:
  explicit Call(const Plan& plan) : plan_(plan) {}

  void bind(const std::string& name, std::byte* memory) { buffers_[name] = memory; }

  template <class T>
  [[nodiscard]] T* buffer(const std::string& name) const {
    return reinterpret_cast<T*>(buffers_.at(name));
  }
  // Returns the value of a workload variable or of a tuning parameter of the kernel.
  [[nodiscard]] std::int64_t integer(const std::string& name) const;
  [[nodiscard]] const Layout& layout(const std::string& name) const {
    return buffer_named(plan_.buffers, name).layout;
  }
  // Returns the shape that the named buffers of a reference have in common; they are dense. It
  // throws unless all have `rank` axes and one shape, which an edited workload might break.
  [[nodiscard]] Shape common_shape(const std::vector<std::string>& names, std::size_t rank) const;

 private:
  const Plan& plan_;
  std::map<std::string, std::byte*> buffers_;
};

struct Function {
  std::string name;
  // A kernel's buffers are the plan's own. A reference's are converted to the types declared here.
  std::vector<Parameter> parameters;
  void (*step)(const Call&);
  void (*trace)(const Call&) = nullptr;  // `step`, instantiated with Traced memory
  Shape fold{};                          // the bricks that it takes its grids in
};

// These declare a Function's parameters: a read-only buffer, a writable buffer and an integer.
Parameter reads(const std::string& name, const std::string& type);
Parameter writes(const std::string& name, const std::string& type);
Parameter takes(const std::string& name);

const Function& find_openmp_kernel(const std::string& name);
const Function& find_reference(const std::string& name);

}  // namespace cldyno
