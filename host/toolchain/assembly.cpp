#include "toolchain/assembly.hpp"

#include <cstring>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "support/text.hpp"
#include "toolchain/code_summary.hpp"
#include "toolchain/tool.hpp"

namespace cldyno {
namespace {

constexpr std::string_view elf_magic = "\177ELF";

// Returns the disassembly of each function in an object file, by name. Any bytes after the object
// are ignored.
std::map<std::string, std::string> functions_in(std::string_view bytes, double timeout_seconds) {
  const std::string objdump = need_program("objdump", "binutils", "--emit asm");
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

}  // namespace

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
