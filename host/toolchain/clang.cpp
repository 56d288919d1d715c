#include "toolchain/clang.hpp"

#include "model/build_options.hpp"
#include "source/program_code.hpp"
#include "source/type_probe.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/llvm/llvm_questions.hpp"
#include "toolchain/tool.hpp"

namespace cldyno {
namespace {

// Returns each clang that may be used. A driver reads bitcode only from an LLVM no newer than its
// own, so old versions come first. Version 14 is a last resort, since it is tested least.
std::vector<std::string> find_clangs(const std::string& purpose) {
  if (const char* chosen = std::getenv("CLDYNO_CLANG"))
    return {need_program(chosen, purpose, "correct CLDYNO_CLANG")};
  std::vector<std::string> found;
  for (int version = 15; version < 64; ++version)
    found.push_back(find_program(fmt::format("clang-{}", version)));
  append(found, {find_program("clang"), find_program("clang-14")});
  std::erase(found, "");
  if (found.empty()) need_program("clang", purpose, "install the package clang");
  return found;
}

// Returns the major version of the LLVM that clang or llvm-spirv was built from, or 0.
int llvm_version(const std::string& program) {
  const auto words = words_of(run_tool({program, "--version"}, 60).output);
  const auto word = std::ranges::find(words, "version");
  return words.end() - word < 2 ? 0 : static_cast<int>(std::strtol(word[1].c_str(), nullptr, 10));
}

// Returns a clang, and an llvm-spirv that is not too old to read its bitcode.
std::pair<std::string, std::string> find_spirv_compilers() {
  const auto clangs = find_clangs("SPIR-V");
  if (const char* chosen = std::getenv("CLDYNO_LLVM_SPIRV"))
    return {clangs.front(), need_program(chosen, "SPIR-V", "correct CLDYNO_LLVM_SPIRV")};
  for (const std::string& clang : clangs) {
    const int version = llvm_version(clang);
    std::string translator = find_program(fmt::format("llvm-spirv-{}", version));
    if (!translator.empty()) return {clang, translator};
    translator = find_program("llvm-spirv");
    if (!translator.empty() && llvm_version(translator) >= version) return {clang, translator};
  }
  fail(Exit::environment,
       "SPIR-V needs llvm-spirv of the same version as {}; install the package {}", clangs.front(),
       package_name(fmt::format("llvm-spirv-{}", llvm_version(clangs.front()))));
}

// These flags leave optimisation to the driver. If clang optimises, llvm-spirv refuses the bitcode
// and Intel's runtime computes wrong answers from it. At -O0 it is marked as never to be optimised.
const std::vector<std::string> unoptimised_flags{"-Xclang", "-disable-llvm-passes"};

// Compiles the program to the file `output`, and returns that file's content.
std::string run_clang(const std::string& clang, const Program& program, LlvmForm form,
                      const std::string& output, double timeout_seconds,
                      const std::vector<std::string>& flags = unoptimised_flags) {
  const std::string input = output + ".cl";
  write_file(input, translation_unit(program));
  std::vector<std::string> command{clang,
                                   form == LlvmForm::text ? "-S" : "-c",
                                   "-emit-llvm",
                                   "-target",
                                   "spir64",
                                   "-cl-std=CL1.2",
                                   "-O2",
                                   "-cl-kernel-arg-info",
                                   "-Qunused-arguments",
                                   "-o",
                                   output,
                                   input};
  append(command, flags);
  const BuildOptions options = split_build_options(program.options);
  for (const auto* folders : {&program.include_folders, &options.include_folders}) {
    for (const std::string& folder : *folders) append(command, {"-I", folder});
  }
  // Vendor-specific options are left out, because only the vendors' drivers know them.
  for (const std::string& word : options.others) {
    if (word.starts_with("-cl-ext=")) command.emplace_back("-Xclang");
    if (!word.starts_with("-cl-nv-") && !word.starts_with("-cl-intel-") &&
        !word.starts_with("-cl-std="))
      command.push_back(word);
  }
  if (const std::string language = language_of(program.options); !language.empty())
    command.push_back("-cl-std=" + language_for_clang(language));
  // Only this header, which is slow to read, declares Intel's functions.
  if (ProgramCode(program).has_word_with("intel_sub_group_"))
    append(command, {"-cl-no-stdinc", "-include", "opencl-c.h"});
  const ToolResult result = run_tool(command, timeout_seconds);
  if (!result.succeeded())
    fail(Exit::build, "{} did not build:\n{}", program.path, trimmed(result.output));
  return std::string(map_file(output).bytes);
}

Signature find_signature(const std::string& clang, const Program& program,
                         const TemporaryFolder& folder, double timeout_seconds) {
  const auto module_of = [&](const Program& source) {
    return LlvmModule(
        run_clang(clang, source, LlvmForm::text, folder.path("kernel.ll"), timeout_seconds));
  };
  Signature signature = signature_of(module_of(program));
  const auto ask = [&](const Program& probe, std::size_t /*count*/) -> std::vector<std::uint64_t> {
    try {
      return array_values(module_of(probe), probe_array_name);
    } catch (const Error& error) {
      if (error.code() != Exit::build) throw;
      return {};
    }
  };
  resolve_types(program, ask, signature);
  return signature;
}

}  // namespace

Program compile_portable(const Program& program, Route route, double timeout_seconds) {
  const auto [clang, translator] =
      route == Route::spirv ? find_spirv_compilers() : std::pair(find_clang(), std::string());
  const TemporaryFolder folder;
  // Without this header, clang gives some built-in functions names that drivers cannot link.
  auto flags = unoptimised_flags;
  append(flags, {"-cl-no-stdinc", "-include", "opencl-c.h"});
  std::string payload = run_clang(clang, program, LlvmForm::bitcode, folder.path("kernel.bc"),
                                  timeout_seconds, flags);
  if (route == Route::spirv) {
    const ToolResult result = run_tool(
        {translator, folder.path("kernel.bc"), "-o", folder.path("kernel.spv")}, timeout_seconds);
    if (!result.succeeded()) {
      fail(Exit::build, "{} did not translate to SPIR-V; use another route:\n{}", program.path,
           trimmed(result.output).substr(0, 2000));
    }
    payload = map_file(folder.path("kernel.spv")).bytes;
  }
  return precompiled(program, route, payload,
                     find_signature(clang, program, folder, timeout_seconds));
}

std::string find_clang(const std::string& purpose) { return find_clangs(purpose).front(); }

bool has_clang() {
  try {
    return !find_clang().empty();
  } catch (const Error&) {
    return false;
  }
}

Signature find_signature(const Program& program, double timeout_seconds) {
  return find_signature(find_clang(), program, TemporaryFolder(), timeout_seconds);
}

std::string language_for_clang(const std::string& language) {
  return language.starts_with("CL3.") ? "CL3.0" : language;
}

std::string optimise_to_llvm(const Program& program, LlvmForm form,
                             const std::vector<std::string>& flags, double timeout_seconds) {
  const TemporaryFolder folder;
  return run_clang(find_clang(), program, form, folder.path("kernel"), timeout_seconds, flags);
}

std::string optimise_llvm(const std::string& llvm, const std::vector<std::string>& flags,
                          double timeout_seconds) {
  const TemporaryFolder folder;
  write_file(folder.path("in.ll"), llvm);
  std::vector<std::string> command{find_clang(),
                                   "-S",
                                   "-emit-llvm",
                                   "-target",
                                   "spir64",
                                   "-O2",
                                   "-w",
                                   "-fno-discard-value-names",
                                   "-o",
                                   folder.path("out.ll"),
                                   folder.path("in.ll")};
  append(command, flags);
  const ToolResult result = run_tool(command, timeout_seconds);
  if (!result.succeeded())
    fail(Exit::build, "clang cannot optimise it:\n{:.1000}", trimmed(result.output));
  return std::string(map_file(folder.path("out.ll")).bytes);
}

std::string compile_to_llvm(const Program& program, double timeout_seconds) {
  return optimise_to_llvm(program, LlvmForm::text, unoptimised_flags, timeout_seconds);
}

std::optional<std::map<std::string, DataFlow>> trace_data_flow(const Program& program,
                                                               double timeout_seconds) {
  if (program.source.empty()) return std::nullopt;
  try {
    return data_flow_of(LlvmModule(optimise_to_llvm(
        program, LlvmForm::text, {"-fno-unroll-loops", "-mllvm", "-inline-threshold=10000"},
        timeout_seconds)));
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace cldyno
