#include "engine/build/dialect.hpp"

#include <set>

#include "engine/stores/build_cache.hpp"
#include "model/build_options.hpp"
#include "source/program_code.hpp"
#include "support/text.hpp"
#include "toolchain/clang.hpp"

namespace cldyno {
namespace {

// These decide which types and functions exist, even if the source never names them.
constexpr std::string_view language_features =
    "cl_khr_fp16 cl_khr_fp64 cl_khr_3d_image_writes cl_khr_byte_addressable_store "
    "cl_khr_depth_images cl_khr_subgroups cl_intel_subgroups cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
    "__opencl_c_fp64 __opencl_c_int64 __opencl_c_images __opencl_c_read_write_images "
    "__opencl_c_3d_image_writes __opencl_c_generic_address_space __opencl_c_subgroups "
    "__opencl_c_program_scope_global_variables __opencl_c_atomic_order_acq_rel "
    "__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device";

constexpr std::string_view need_generic_pointers =
    "__opencl_c_generic_address_space __opencl_c_pipes __opencl_c_device_enqueue";

// Returns the names in the program that may be the macro of an extension or a feature. Those that
// the user has defined are left out.
std::set<std::string> feature_macros(const Program& program) {
  const ProgramCode code(program);
  std::set<std::string> names;
  for (const std::string_view word : code.words()) {
    const bool is_extension = word.starts_with("cl_") && std::ranges::count(word, '_') > 1;
    if (is_extension || word.starts_with("__opencl_c_") || word == "__IMAGE_SUPPORT__")
      names.emplace(word);
  }
  for (const auto& [name, value] : program.defines) names.erase(name);
  for (const auto& macro : split_build_options(program.options).macros) names.erase(macro.name);
  return names;
}

// The answers are the names of empty kernels, so nothing has to be launched.
Program dialect_probe(const Program& program, const std::set<std::string>& macros) {
  std::string source =
      "#define PASTE(a, b) a##b\n#define NAME(a, b) PASTE(a, b)\n"
      "__kernel void NAME(language_, __OPENCL_C_VERSION__)(void) {}\n"
      "__kernel void NAME(device_, __OPENCL_VERSION__)(void) {}\n";
  for (const std::string& name : macros)
    source += fmt::format("#ifdef {0}\n__kernel void has_{0}(void) {{}}\n#endif\n", name);
  Program probe;
  probe.path = "the query of the device's dialect";
  probe.source = source;
  if (const std::string language = language_of(program.options); !language.empty())
    probe.options = "-cl-std=" + language;
  return probe;
}

const std::vector<std::string>& answers_to(Session& session, const Execution& execution,
                                           const Program& probe) {
  const auto [known, is_new] = session.dialects.try_emplace({execution.device().index, probe});
  if (!is_new) return known->second;
  constexpr const char* kind = "dialect";
  const BuildCache cache(probe, execution.device());
  const bool cached = session.options.build_cache && cache.usable();
  if (const auto text = cached ? cache.find_notes(kind) : std::nullopt)
    return known->second = words_of(*text);
  const BuildJob job{execution.plan().placement, probe};
  known->second = names_of(session.attempt(execution, job, "build").entries);
  if (cached && !known->second.empty()) cache.store_notes(kind, join(known->second, " "));
  return known->second;
}

std::optional<std::int64_t> number_named(const std::vector<std::string>& answers,
                                         std::string_view prefix) {
  for (const std::string& name : answers) {
    if (name.starts_with(prefix)) return whole_number(name.substr(prefix.size()));
  }
  return std::nullopt;
}

}  // namespace

Program in_device_dialect(Session& session, const Execution& execution, Program program,
                          Reader reader) {
  if (program.source.empty()) return program;
  if (execution.device().is_own_simulator()) return in_portable_dialect(program);
  const auto mentioned = feature_macros(program);
  auto macros = mentioned;
  for (const std::string& name : words_of(language_features)) macros.insert(name);
  const Program probe = dialect_probe(program, macros);
  const auto& answers = answers_to(session, execution, probe);
  const auto language = number_named(answers, "language_");
  if (!language) return program;

  std::string prelude;
  if (const auto version = number_named(answers, "device_"))
    prelude = fmt::format("#undef __OPENCL_VERSION__\n#define __OPENCL_VERSION__ {}\n", *version);
  std::string extensions = " -cl-ext=-all";
  for (const std::string& name : macros) {
    const bool present = contains(answers, "has_" + name) &&
                         (reader == Reader::driver || !mentions(need_generic_pointers, name));
    if (present) extensions += ",+" + name;
    // A tool's own headers define some of these, whatever its options say.
    if (mentioned.contains(name))
      prelude +=
          fmt::format("#undef {}\n", name) + (present ? fmt::format("#define {} 1\n", name) : "");
  }
  program.prelude = prelude + program.prelude;
  program.options += extensions;
  if (probe.options.empty())
    program.options += fmt::format(" -cl-std=CL{}.{}", *language / 100, *language / 10 % 10);
  return program;
}

Plan plan_for_simulator(Session& session, const Execution& execution) {
  Plan plan = execution.plan();
  bool has_sub_groups = false;
  for (std::size_t i = 0; i < plan.programs.size(); ++i) {
    Program& program = plan.programs[i];
    if (const auto language = language_of(program.options);
        language != language_for_clang(language))
      session.note({fmt::format("the simulator reads {} as {}, since clang does not know {}",
                                program.path, language_for_clang(language), language)});
    has_sub_groups = has_sub_groups || ProgramCode(program).has_word_with("sub_group");
    program = in_device_dialect(session, execution, program, Reader::driver);
    program.signature = execution.build.signatures.at(i);
  }
  for (auto* launches : {&plan.launches, &plan.reference_launches}) {
    SubGroupJob job{execution.runnable_plan()};
    job.plan.launches = *launches;
    Shape sizes;
    if (has_sub_groups && !launches->empty() && !execution.device().is_simulated_card())
      sizes = session.attempt(execution, job, "build").sizes;
    sizes.resize(launches->size());
    for (std::size_t i = 0; i < sizes.size(); ++i)
      (*launches)[i].sub_group = sizes[i] != 0 ? sizes[i] : execution.device().hardware.warp_size;
  }
  return plan;
}

Program in_portable_dialect(Program program) {
  for (const std::string& name : feature_macros(program)) {
    if (name.starts_with("cl_") && !name.starts_with("cl_khr_"))
      program.prelude = "#undef " + name + "\n" + program.prelude;
  }
  return program;
}

}  // namespace cldyno
