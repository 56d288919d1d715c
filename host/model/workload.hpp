// A problem and its kernels as their files describe them, before any expression has a value.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "model/element.hpp"
#include "model/program.hpp"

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

// One launch of a sequence.
struct LaunchStep {
  std::string entry;
  std::string file{};  // empty for the kernel under test
  std::vector<Formula> global{}, local{};
  bool once = false;
  Bindings arguments{};          // in place of the buffers and variables of the same names
  std::vector<Formula> piece{};  // inherited with the global size
};

// How a kernel is launched. It can come from the workload, the kernel's header and flags.
struct LaunchSpec {
  std::vector<LaunchStep> sequence;
  std::vector<Formula> global, local, piece, require;
  Bindings defines;
  std::vector<Tunable> tunables;
  std::string build_options;
  std::vector<std::string> include_folders;
  std::string denormals;  // "flush", "keep", or not said
};

// Compiled code from a file, and what is known of its making. A bare payload has only the first
// three.
struct Precompiled {
  Route route = Route::binary;
  std::string payload;
  Signature signature;

  bool wrapped = false;
  std::string source_name, source_hash;
  std::map<std::string, std::string> defines, variables;
  std::string options;
  bool flush_denormals = true;
  std::string device, platform, driver;  // of a binary
  std::vector<std::string> variants;     // as in Binary
  double load_seconds = 0;
};

struct Kernel {
  std::string name, description;
  std::string workload;      // the one that its header names, if any
  std::string path, source;  // of an OpenCL kernel
  std::string function;      // of an OpenMP kernel
  std::vector<std::string> positional;
  Bindings types;  // buffers that it wants in another type
  LaunchSpec launch;
  std::shared_ptr<const Precompiled> precompiled;
  LaunchSpec flags;                         // those that it was compiled with
  std::vector<std::string> argument_order;  // from --arguments

  [[nodiscard]] bool is_opencl() const { return function.empty(); }
};

struct BufferSpec {
  std::string name, help;
  ElementType type;
  std::vector<Formula> shape;
  std::vector<Formula> section;  // the axes that a file with fewer dimensions has
  std::int64_t halo = 0, align_bytes = 0;
  Formula fill;
  bool write_only = false, scratch = false;
  std::string record;    // the struct that each row holds, if any
  bool assumed = false;  // its size is a guess, from the global size
};

struct Rule {
  Formula condition;
  std::string message;  // with expressions in braces
  bool only_warns = false;
};

struct VerifySpec {
  Formula reference;  // a native function's name, or a path
  std::vector<std::string> outputs;
  Formula steps, tolerance, ulp;
  Bindings probe;
  Bindings expect;  // files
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
  LaunchSpec flags;  // count as typed, and so beat a kernel's header
  // Of a bare kernel, whose signature has yet to give the variables and buffers.
  bool open = false;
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
