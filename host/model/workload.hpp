// A problem and its kernels as their files describe them, before any expression has a value.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "expr/value.hpp"
#include "model/plan.hpp"

namespace cldyno {

// The type decides how a value is read. For a real variable `25/2` is 12.5, and for an integer one
// `1e8` is an integer. A variable of type `any` takes the type of its expression.
enum class VariableType { any, integer, real };

struct Variable {
  std::string name;
  Value initial;  // empty for a standalone kernel's real argument, which is always bound
  std::string help;
  VariableType type = VariableType::any;
};

// A variable whose default is a plain number has that number's type.
inline Variable variable_with_default(const std::string& name, const Value& initial,
                                      const std::string& help = "") {
  const auto number = initial.literal();
  if (!number) return {name, initial, help};
  return {name, initial, help, number->is_integer() ? VariableType::integer : VariableType::real};
}

// A `-D` value that a kernel offers for tuning.
struct Tunable {
  std::string name;
  Value initial;
  std::vector<Value> values;
};

// One launch of a sequence.
struct LaunchStep {
  std::string entry;
  std::string file{};  // empty for the kernel under test
  std::vector<Value> global{}, local{};
  bool once = false;
  Bindings arguments{};        // in place of the buffers and variables of the same names
  std::vector<Value> piece{};  // inherited with the global size
  std::vector<Value> offset{};
  std::string unless{};       // it is left out if the kernel under test takes this argument
  std::vector<Value> fold{};  // from the header of `file`
};

enum class Denormals { flush, keep };
constexpr auto enum_names(Denormals /*any*/) { return std::array{"flush", "keep"}; }

// How a kernel is launched. It can come from the workload, the kernel's header and flags.
struct LaunchSpec {
  std::vector<LaunchStep> sequence;
  std::vector<Value> global, local, offset, piece, require;
  std::vector<Value> fold;  // the bricks that the kernel wants its grids in, x first
  Bindings defines;
  std::vector<Tunable> tunables;
  std::string build_options;
  std::vector<std::string> include_folders;
  std::vector<std::string> preludes;  // files to compile in front of the kernel's
  std::optional<Denormals> denormals;
  bool override_defines = false;  // `defines` take the place of the source's own #define lines
};

// Compiled code from a file, and what is known of how it was compiled. A raw payload, which is not
// `wrapped` in a .clb file, has only the first three members.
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

// The element type that a kernel wants a buffer in, and where that was said. An unknown
// name is an error only once the buffer is planned.
struct TypeChoice {
  std::string name, origin;
};

struct Kernel {
  std::string name, description;
  std::string workload;  // the one that its header names, if any
  std::string path;      // of an OpenCL kernel
  SourceCode source;
  std::string function;  // of an OpenMP kernel
  std::vector<std::string> positional;
  std::map<std::string, TypeChoice> types;    // by buffer
  std::map<std::string, ImageFormat> images;  // likewise
  LaunchSpec launch;
  std::shared_ptr<const Precompiled> precompiled;
  LaunchSpec flags;  // those that it was compiled with
  // The user's list of a raw payload's parameters. The type is empty where only a name was given.
  std::vector<Parameter> declared_parameters;

  [[nodiscard]] bool is_opencl() const { return function.empty(); }
};

struct BufferSpec {
  std::string name, help;
  ElementType type;
  std::vector<Value> shape;
  std::vector<Value> section;  // the axes that a file with fewer dimensions has
  std::int64_t halo = 0, align_bytes = 0;
  Value fill;
  bool write_only = false, scratch = false;
  std::string record;  // the struct that each row holds, if any
  // If this is set, the last axis of `shape` is a placeholder for the struct's size in bytes, which
  // the kernel's signature gives.
  bool sized_by_kernel = false;
  std::optional<ImageFormat> format;  // if its elements are pixels
  bool assumed = false;               // its size is a guess, from the global size
  std::vector<Value> margin{};        // none, or the widths before and after each axis of the shape
};

struct Rule {
  Value condition;
  std::string message;  // with expressions in braces
  bool only_warns = false;
};

// The code that computes the expected outputs.
struct Reference {
  enum class Kind { none, builtin, kernel_file };

  Kind kind = Kind::none;
  std::string name;        // of the built-in function, or the file's path
  bool overrides = false;  // the user chose it for this command, in place of the workload's
  std::string entry{};     // the kernel function in that file, if one is named

  explicit operator bool() const { return kind != Kind::none; }
  [[nodiscard]] std::string text() const { return entry.empty() ? name : name + ":" + entry; }
};

struct VerifySpec {
  Reference reference;
  std::vector<std::string> outputs;
  Value steps, tolerance, ulp;
  Bindings probe;
  Bindings expect;  // a file for each buffer
  // These are by output. The empty name stands for all outputs.
  Bindings rtol, atol;
  std::map<std::string, Match> match;
  std::vector<std::string> checker;  // a command
  // A function of the Python package's caller, which gives `expect` for each problem. It is written
  // <python>/NAME(PARAMETER,...).
  std::string function;
  bool strict = false;
};

// What a workload asks of the commands that report on it, as if by their options.
struct ReportSpec {
  bool fail_on_slowdown = false;
  std::string markdown;
};

// The workload whose bandwidth bounds this one's, and its variables in terms of this one's.
struct LimitSpec {
  std::string workload, origin;
  Bindings bindings;
};

struct Workload {
  std::string name, path, description;
  std::vector<std::string> positional;
  Value steps, items, flops, bytes;
  std::string unit = "items";
  std::vector<std::string> swap;
  std::string split;  // the variable along which the problem falls into independent parts
  LaunchSpec launch;
  LaunchSpec flags;  // these count as typed, and so override a kernel's header
  // The workload of a standalone kernel is open until its signature gives the variables and
  // buffers.
  bool open = false;
  std::vector<Variable> variables;
  Bindings formulas;  // names for use in expressions, which cannot be set and are not reported
  std::vector<BufferSpec> buffers;
  std::vector<Rule> rules;
  VerifySpec verify;
  ReportSpec report;
  LimitSpec limit;
  std::map<std::string, Bindings> presets;
  std::map<std::string, std::string> fastest;  // a kernel's name for each device type
  std::vector<std::string> kernel_paths;
  std::vector<Kernel> openmp_kernels;
};

}  // namespace cldyno
