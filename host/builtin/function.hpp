// OpenMP kernels and references: C++ functions that do one step, and that workloads name.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/plan.hpp"

namespace cldyno {

// A function's arguments, by name.
class Call {
 public:
  explicit Call(const Plan& plan) : plan_(plan) {}

  void bind(const std::string& name, std::byte* memory) { buffers_[name] = memory; }

  template <class T>
  [[nodiscard]] T* buffer(const std::string& name) const {
    return reinterpret_cast<T*>(buffers_.at(name));
  }
  // A variable of the workload, or a parameter of the kernel.
  [[nodiscard]] std::int64_t integer(const std::string& name) const;
  // For a reference, whose buffers are dense. It throws unless all of them have `rank` axes and
  // one shape, as a changed workload might not.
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
  void (*trace)(const Call&) = nullptr;  // the same on Traced memory
};

Parameter reads(const std::string& name, const std::string& type);
Parameter writes(const std::string& name, const std::string& type);
Parameter takes(const std::string& name);

const Function& find_openmp_kernel(const std::string& name);
const Function& find_reference(const std::string& name);

}  // namespace cldyno
