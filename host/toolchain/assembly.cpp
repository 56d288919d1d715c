#include "toolchain/assembly.hpp"

#include <regex>
#include <utility>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "support/text.hpp"
#include "toolchain/tool.hpp"

namespace cldyno {
namespace {

constexpr std::string_view elf_magic = "\177ELF";

// Returns the disassembly of each function in an object file, by name. Any bytes after the object
// are ignored.
std::map<std::string, std::string> functions_in(std::string_view bytes, double timeout_seconds) {
  const std::string objdump = need_program("objdump", "--emit asm", "install the package binutils");
  const TemporaryFolder folder;
  write_file(folder.path("code"), bytes);
  const ToolResult result =
      run_tool({objdump, "-drC", "--no-show-raw-insn", folder.path("code")}, timeout_seconds);
  if (!result.succeeded()) {
    fail(
        Exit::device,
        "this device's code is not for a processor that objdump knows; take it with --emit binary "
        "--raw, and give it to llvm-objdump for an AMD GPU, or to `ocloc disasm` for an Intel GPU");
  }
  std::map<std::string, std::string> functions;
  std::string name;
  for (const std::string& line : lines_of(result.output)) {
    const auto open = line.find(" <");
    if (line.starts_with('0') && line.ends_with(">:"))
      name = line.substr(open + 2, line.size() - open - 4);
    if (line.starts_with("Disassembly of")) name.clear();
    if (!name.empty() && !line.empty()) functions[name] += line + "\n";
  }
  return functions;
}

// Appends a function's code, followed by that of the functions in the same object that it calls.
void add_function(const std::map<std::string, std::string>& functions, const std::string& name,
                  CodeSummary& summary, Assembly& assembly) {
  if (!functions.contains(name)) {
    fail(Exit::device, "this device's binary has no function {}; take it with --emit binary --raw",
         name);
  }
  assembly.text += functions.at(name) + "\n";
  if (functions.at(name).find("%r") != std::string::npos) count_x86(functions.at(name), summary);
  for (const auto& [callee, count] : summary.calls) {
    if (functions.contains(callee)) assembly.text += functions.at(callee) + "\n";
  }
}

// PoCL's binary is an archive, with a shared object for each kernel and work-group size. Each
// follows its path and its length.
std::string_view pocl_object(std::string_view payload, const std::string& entry,
                             const std::string& variant) {
  const std::string path = fmt::format("/{0}/{1}/{0}.so", entry, variant);
  for (auto at = payload.find(path); at != std::string_view::npos;
       at = payload.find(path, at + 1)) {
    const std::string_view rest = payload.substr(std::min(payload.size(), at + path.size() + 4));
    if (rest.starts_with(elf_magic)) return rest;
  }
  fail(Exit::device, "PoCL's binary has no CPU code for {}; take it with --emit binary --raw",
       entry);
}

std::string pocl_variant_of(const Binary& binary, const std::vector<Launch>& launches,
                            const std::string& entry, Assembly& assembly) {
  for (std::size_t i = 0; i < binary.variants.size(); ++i) {
    if (launches.at(i).entry == entry) return binary.variants[i];
  }
  assembly.notices.push_back(fmt::format(
      "PoCL compiles {} again for each work-group size, and this is its code for any size; "
      "give --global and --local to see what runs",
      entry));
  return "0-0-0";
}

std::string ptx_function(const std::string& ptx, const std::string& entry) {
  const auto start = std::min(ptx.find(".entry " + entry + "("), ptx.size());
  return ptx.substr(start, ptx.find("\n}", start) - start);
}

std::int64_t x86_arithmetic_bits(const std::string& mnemonic, const std::string& operands) {
  static const std::regex arithmetic(
      "v?(add|sub|mul|div|sqrt|min|max|fn?m(add|sub)\\d*)([ps])([sd])");
  std::smatch match;
  if (!std::regex_match(mnemonic, match, arithmetic)) return 0;
  if (match[3] == "s") return match[4] == "s" ? 32 : 64;
  if (operands.find("%zmm") != std::string::npos) return 512;
  return operands.find("%ymm") != std::string::npos ? 256 : 128;
}

// An address based on %rbp is on the stack only if the function uses %rbp as its frame pointer.
bool on_stack(const std::string& operand, bool has_frame) {
  return operand.find("(%rsp") != std::string::npos ||
         (has_frame && operand.find("(%rbp") != std::string::npos);
}

void count_x86_call(const std::vector<std::string>& words, CodeSummary& summary) {
  const std::string& last = words.back();
  if (words[1].starts_with("R_X86_64") && !last.starts_with('.'))
    ++summary.calls[last.substr(0, last.find_first_of("+-"))];
  // A call that is still to be relocated points into its own function.
  if (words[1].starts_with("call") && last.starts_with('<') && !contains(last, '+'))
    ++summary.calls[last.substr(1, last.find_first_of("@>") - 1)];
}

std::optional<std::int64_t> figure_in_log(const std::string& log, const std::string& what) {
  std::smatch match;
  if (!std::regex_search(log, match, std::regex("(\\d{1,12}) " + what))) return std::nullopt;
  return std::stoll(match[1]);
}

// Returns the width in bits of an operation such as "ld.global.nc.v4.f32".
std::int64_t ptx_bits(const std::string& operation) {
  static const std::regex width(R"((\.v(\d))?\.[a-z](\d\d?)(x2)?$)");
  std::smatch match;
  if (!std::regex_search(operation, match, width)) return 0;
  return std::stoll(match[3]) * (match[2].matched ? std::stoll(match[2]) : 1) *
         (match[4].matched ? 2 : 1);
}

}  // namespace

void count_x86(const std::string& text, CodeSummary& summary) {
  summary.language = CodeLanguage::x86_64;
  const bool has_frame = text.find("%rsp,%rbp") != std::string::npos;
  std::int64_t spills = 0;
  std::int64_t reloads = 0;
  for (const std::string& line : lines_of(text)) {
    const auto words = words_of(line);
    if (words.size() < 2 || !words[0].ends_with(':')) continue;
    count_x86_call(words, summary);
    if (words[1].starts_with("R_X86_64")) continue;
    ++summary.instructions;
    if (words.size() < 3) continue;
    if (const std::int64_t bits = x86_arithmetic_bits(words[1], words[2]))
      ++summary.arithmetic_bits[bits];
    if (words[2].find("mm") == std::string::npos || !on_stack(words[2], has_frame)) continue;
    ++(on_stack(split_list(words[2]).back(), has_frame) ? spills : reloads);
  }
  summary.spills = spills;
  summary.reloads = reloads;
}

void count_ptx(const std::string& text, const std::string& log, CodeSummary& summary) {
  static const std::regex arithmetic(
      R"((add|sub|mul|fma|mad|div|sqrt|min|max)\..*f(16|32|64)(x2)?)");
  summary.language = CodeLanguage::ptx;
  std::string previous;
  for (const std::string& line : lines_of(text)) {
    auto words = words_of(line);
    if (!words.empty() && words[0].starts_with('@')) words.erase(words.begin());
    if (words.empty()) continue;
    // A call has its function on the next line.
    if (std::exchange(previous, words[0]).starts_with("call"))
      ++summary.calls[words[0].substr(0, words[0].find(','))];
    if (!line.ends_with(';') || std::islower(static_cast<unsigned char>(words[0][0])) == 0)
      continue;
    ++summary.instructions;
    if (std::regex_match(words[0], arithmetic)) ++summary.arithmetic_bits[ptx_bits(words[0])];
    if (words[0].starts_with("ld.global") || words[0].starts_with("st.global"))
      ++summary.access_bits[ptx_bits(words[0])];
  }
  const auto start = log.find("entry function '" + summary.entry + "'");
  if (start == std::string::npos) return;
  const std::string own = log.substr(start, log.find("entry function '", start + 1) - start);
  summary.registers = figure_in_log(own, "registers");
  summary.spill_bytes = figure_in_log(own, "bytes spill stores");
  summary.reload_bytes = figure_in_log(own, "bytes spill loads");
  summary.local_memory_bytes = figure_in_log(own, "bytes smem").value_or(0);
}

Assembly disassemble(const Binary& binary, const Signature& entries,
                     const std::vector<Launch>& launches, double timeout_seconds) {
  const std::string_view payload = binary.payload;
  const bool is_pocl = is_pocl_binary(payload);
  const bool is_ptx = !is_pocl && !payload.starts_with(elf_magic) &&
                      payload.find("\n.target ") != std::string_view::npos;
  Assembly assembly;
  std::map<std::string, std::string> functions;
  if (is_ptx) {
    assembly.text = payload.substr(0, payload.find('\0'));
  } else if (!is_pocl) {
    // Intel's CPU runtime keeps the object in a section of another.
    const auto inner = payload.find(elf_magic, 1);
    functions =
        functions_in(payload.substr(inner == std::string_view::npos ? 0 : inner), timeout_seconds);
  }
  for (const Entry& entry : entries) {
    CodeSummary& summary = assembly.summaries.emplace_back();
    summary.entry = entry.name;
    if (entry.local_memory_bytes != 0) summary.local_memory_bytes = entry.local_memory_bytes;
    if (is_ptx) {
      count_ptx(ptx_function(assembly.text, entry.name), binary.log, summary);
    } else if (is_pocl) {
      // PoCL adds a prefix to a kernel that has a built-in function's name.
      const bool renamed = payload.find("/_cl_" + entry.name + ".so") != std::string_view::npos;
      const std::string name = (renamed ? "_cl_" : "") + entry.name;
      const auto object =
          pocl_object(payload, name, pocl_variant_of(binary, launches, entry.name, assembly));
      add_function(functions_in(object, timeout_seconds), "_pocl_kernel_" + name + "_workgroup",
                   summary, assembly);
    } else {
      add_function(functions, entry.name, summary, assembly);
    }
  }
  return assembly;
}

}  // namespace cldyno
