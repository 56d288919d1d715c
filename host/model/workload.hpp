// A problem and its kernels as their files describe them, before any expression has a value.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/element.hpp"

namespace cldyno {

// An expression, or a buffer's fill, with the place to blame for it. Empty text means not given.
struct Formula {
  std::string text;
  std::string where;

  explicit operator bool() const { return !text.empty(); }
};
using Bindings = std::map<std::string, Formula>;

struct Variable {
  std::string name;
  Formula value;
  std::string help;
};

// A `-D` value that a kernel offers for tuning.
struct Tunable {
  std::string name;
  Formula initial;
  std::vector<Formula> values;
};

// How a kernel is launched. It can come from the workload, the kernel's header and flags.
struct LaunchSpec {
  std::string entry;
  std::vector<Formula> global, local, require;
  Bindings defines;
  std::vector<Tunable> tunables;
  std::string build_options;
};

struct Kernel {
  std::string name, description;
  std::string workload;      // the one that its header names, if any
  std::string path, source;  // of an OpenCL kernel
  std::string function;      // of an OpenMP kernel
  std::vector<std::string> positional;
  Bindings types;  // buffers that it wants in another type
  LaunchSpec launch;

  [[nodiscard]] bool is_opencl() const { return function.empty(); }
};

struct BufferSpec {
  std::string name, help;
  ElementType type;
  std::vector<Formula> shape;
  std::vector<Formula> section;  // the axes that a file with fewer dimensions has
  std::int64_t halo = 0, align_bytes = 0;
  Formula fill;
  bool write_only = false;
};

struct Rule {
  Formula condition;
  std::string message;  // with expressions in braces
  bool only_warns = false;
};

struct VerifySpec {
  Formula reference;
  std::vector<std::string> outputs;
  Formula steps, tolerance, ulp;
  Bindings probe;
};

// The workload whose bandwidth bounds this one's, and its variables in terms of this one's.
struct LimitSpec {
  Formula workload;
  Bindings bindings;
};

struct Workload {
  std::string name, path, description;
  std::vector<std::string> positional;
  Formula steps, items, flops, bytes;
  std::string unit = "items";
  std::vector<std::string> swap;
  std::string split;  // the variable along which the problem falls into independent parts
  LaunchSpec launch;
  std::vector<Variable> variables;
  std::vector<BufferSpec> buffers;
  std::vector<Rule> rules;
  VerifySpec verify;
  LimitSpec limit;
  std::map<std::string, Bindings> presets;
  Bindings fastest;  // a kernel's name for each device type
  std::vector<std::string> kernel_paths;
  std::vector<Kernel> openmp_kernels;
};

}  // namespace cldyno
