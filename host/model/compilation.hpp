// What `compile` found, for the renderers.
#pragma once

#include <optional>

#include "model/device.hpp"
#include "model/program.hpp"

namespace cldyno {

// It is `none` if nothing was counted.
enum class CodeLanguage { none, x86_64, ptx };
constexpr auto enum_names(CodeLanguage /*any*/) { return std::array{"", "x86-64", "PTX"}; }

// A CodeSummary holds static instruction counts: each counts once, however often it runs.
struct CodeSummary {
  std::string entry;
  CodeLanguage language = CodeLanguage::none;
  std::int64_t instructions = 0;
  std::map<std::int64_t, std::int64_t>
      arithmetic_bits;                               // floating-point instructions, by their width
  std::map<std::int64_t, std::int64_t> access_bits;  // global loads and stores in PTX, likewise
  std::map<std::string, std::int64_t> calls;
  std::optional<std::int64_t> spills, reloads;  // vector moves to and from the stack
  std::optional<std::int64_t> registers, spill_bytes, reload_bytes, local_memory_bytes;
};

struct Compilation {
  std::string source, kind;  // `kind` is empty if the source was only checked
  std::optional<Device> device;
  std::map<std::string, std::string> defines;
  Signature entries;
  std::string output;  // the file's content
  std::vector<CodeSummary> summaries;
};

}  // namespace cldyno
