// Code to be built, and the kernel functions that the build finds in it.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "model/image.hpp"
#include "support/shared_text.hpp"
#include "support/text.hpp"

namespace cldyno {

// A Route is the form in which code reaches the driver.
enum class Route { source, binary, spirv, spir };
constexpr auto enum_names(Route /*any*/) { return std::array{"source", "binary", "spirv", "spir"}; }

// A Parameter describes one argument of a kernel function.
struct Parameter {
  // `opaque` is for images, samplers, pipes and queues.
  enum class Space { value, global, constant, local, opaque };

  std::string name;  // empty, like the type, if the code does not record it
  std::string type;  // without the pointer's star; a built-in type's own name, where it is one
  Space space = Space::value;
  bool read_only = false;
  std::int64_t struct_bytes = 0;  // of a type that is not built in, if known
  std::vector<Field> fields{};    // of a struct, if known
  bool write_only = false;        // only an image can be
  bool image_or_sampler = false;  // the code does not tell which, so `type` only describes it

  [[nodiscard]] bool is_image() const { return image_kind_of(type) != ImageKind::none; }
  [[nodiscard]] bool is_sampler() const { return type == "sampler_t"; }
  // Returns whether it takes a buffer of the plan, as a pointer or as an image.
  [[nodiscard]] bool takes_buffer() const {
    return space == Space::global || space == Space::constant || is_image();
  }
  // Returns whether it is a char*, a uchar* or a void*, which may point to values of any type.
  [[nodiscard]] bool points_to_bytes() const {
    return space != Space::value && (type == "char" || type == "uchar");
  }

  // NOLINTNEXTLINE(*-use-nullptr,*-implicit-bool-conversion): these fire on the generated body
  auto operator<=>(const Parameter&) const = default;
};

// An Entry is a built kernel function: its signature and its resource requirements.
struct Entry {
  std::string name;
  std::vector<Parameter> parameters;
  std::int64_t local_memory_bytes = 0;
  Shape required_local;

  // NOLINTNEXTLINE(*-use-nullptr,*-implicit-bool-conversion): these fire on the generated body
  auto operator<=>(const Entry&) const = default;
};

using Signature = std::vector<Entry>;

// SourceCode is OpenCL C, which any code may pass on and add to. Only source/ reads it, so a test
// limits the files that may name `c_text`.
struct SourceCode {
  SourceCode(std::string text = {}) : c_text(std::move(text)) {}
  SourceCode(const char* text) : c_text(text) {}
  [[nodiscard]] bool empty() const { return c_text.empty(); }
  friend SourceCode operator+(const SourceCode& first, const SourceCode& second) {
    return first.c_text.str() + second.c_text.str();
  }
  // NOLINTNEXTLINE(*-use-nullptr,*-implicit-bool-conversion): these fire on the generated body
  auto operator<=>(const SourceCode&) const = default;

  SharedText c_text;
};

struct Program {
  std::string path;  // OpenCL
  SourceCode source;
  std::string source_hash;    // covers the includes
  bool hash_complete = true;  // false if an include could not be followed
  bool hides_code = false;    // and the compiler is likely to read that include
  std::string function;       // OpenMP
  std::map<std::string, std::string> defines;
  std::vector<std::string> include_folders;
  std::string options;
  bool flush_denormals = true;
  SourceCode prelude;   // code to put before the source
  SourceCode included;  // the text of the files that those two include

  Route route = Route::source;
  SharedText payload;   // the precompiled code, on the other routes
  Signature signature;  // if known; drivers seldom report it for precompiled code

  // NOLINTNEXTLINE(*-use-nullptr,*-implicit-bool-conversion): these fire on the generated body
  auto operator<=>(const Program&) const = default;
};

// Returns the text that a compiler is given: the defines and the prelude, then the source under its
// own file name.
std::string translation_unit(const Program& program);

// Returns the defines, and the macros in the options that those do not replace. If the options
// define a macro twice, the last value counts.
std::map<std::string, std::string> given_macros(const Program& program);

// Returns the directive that makes a compiler report the lines after it as those of this file.
std::string line_directive(const std::string& path);

// Returns the program with its source replaced by `payload`, which was compiled from it.
Program precompiled(Program program, Route route, const SharedText& payload, Signature signature);

inline bool is_pocl_binary(std::string_view payload) { return payload.starts_with("poclbin"); }

// A Binary is a program's device-specific code, as the driver returns it.
struct Binary {
  std::string payload, log;
  // For each launch, this has the name under which PoCL keeps the code for its work-group size.
  std::vector<std::string> variants;
};

}  // namespace cldyno
