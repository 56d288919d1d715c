#include "simulator/instrument/host_code.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include "simulator/instrument/image_functions.hpp"
#include "source/program_code.hpp"
#include "support/error.hpp"
#include "support/folders.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "toolchain/clang.hpp"
#include "toolchain/llvm/llvm_memory.hpp"
#include "toolchain/tool.hpp"

namespace cldyno {
namespace {

// Returns a function that calls the kernel with arguments from an array.
std::string caller_of(const LlvmFunction& kernel, std::size_t number) {
  std::string body;
  std::vector<std::string> arguments;
  for (const LlvmOperand& parameter : kernel.parameters) {
    const std::size_t i = arguments.size();
    const std::string_view type = parameter.type.text;
    body += fmt::format(
        "  %at.{0} = add i64 %arguments, {1}\n  %slot.{0} = inttoptr i64 %at.{0} to i64*\n  "
        "%word.{0} = load i64, i64* %slot.{0}\n",
        i, 8 * i);
    body += fmt::format(
        fmt::runtime(parameter.type.kind == LlvmType::Kind::pointer
                         ? "  %argument.{0} = inttoptr i64 %word.{0} to {1}\n"
                         : "  %value.{0} = inttoptr i64 %word.{0} to {1}*\n  %argument.{0} = load "
                           "{1}, {1}* %value.{0}, align 1\n"),
        i, type);
    arguments.push_back(fmt::format("{}{} %argument.{}", type, parameter.attributes, i));
  }
  return fmt::format(
      "define void @cldyno_call_{}(i64 %arguments) {{\n{}  call void @\"{}\"({})\n  ret void\n}}\n",
      number, body, kernel.name, join(arguments));
}

// Throws for what the simulator cannot run. `callers` are the functions that lead to this one.
void refuse_unsupported(const LlvmModule& module, const LlvmFunction& function,
                        std::vector<std::string> callers, std::set<std::string>& reached) {
  if (contains(callers, function.name))
    fail(Exit::device, "{} calls itself, which OpenCL forbids", demangled(function.name));
  if (!reached.insert(function.name).second) return;
  callers.push_back(function.name);
  for (const LlvmBlock& block : module.blocks_of(function)) {
    for (const LlvmInstruction& instruction : block.instructions) {
      if (is_inline_assembly(instruction))
        fail(Exit::device, "it has inline assembly, which the simulator cannot run");
      if (instruction.opcode == Opcode::call && instruction.callee.empty())
        fail(Exit::device, "it calls a block or a pointer, which the simulator does not implement");
      if (const LlvmFunction* callee = find_named(module.functions, instruction.callee))
        refuse_unsupported(module, *callee, callers, reached);
    }
  }
}

// Returns the program's unoptimised text, without the functions that its entries do not reach. A
// file's other kernels may be beyond the simulator.
std::string reached_text(const Program& program, const std::vector<std::string>& entries,
                         std::vector<std::string> flags, double timeout_seconds) {
  append(flags, {"-gline-tables-only", "-fdebug-compilation-dir=.", "-fno-discard-value-names",
                 "-Xclang", "-disable-llvm-passes", "-fno-builtin", "-w"});
  const LlvmModule module(optimise_to_llvm(program, LlvmForm::text, flags, timeout_seconds));
  if (has_constructors(module))
    fail(Exit::device,
         "a program-scope variable has a constructor, which the simulator does not implement");
  std::set<std::string> reached;
  for (const LlvmFunction& function : module.functions) {
    if (function.is_kernel && (entries.empty() || contains(entries, function.name)))
      refuse_unsupported(module, function, {}, reached);
  }
  return with_only(module, reached);
}

// A failure here is no mistake of the kernel's.
std::string compiled_library(const Builtins& builtins, LlvmForm form,
                             const std::vector<std::string>& flags, double timeout_seconds) {
  Program library;
  library.path = "the built-in functions";
  library.source = builtins.source;
  library.options = "-cl-std=CL2.0 -w -fno-strict-aliasing";
  try {
    return optimise_to_llvm(library, form, flags, timeout_seconds);
  } catch (const Error& error) {
    if (error.code() != Exit::build) throw;
    fail(Exit::device, "the simulator lacks a form of a built-in function: {:.1000}", error.what());
  }
}

// LLVM merges two stores that end their blocks into one, which is on neither's line, and reshapes
// loops for it. A marker after each store prevents that, and nothing else. Stores at a constant
// index into a __local array get no marker.
std::string with_stores_pinned(const LlvmModule& module) {
  std::vector<LlvmEdit> edits;
  for (const LlvmInstruction& store : module.instructions(Opcode::store)) {
    const LlvmOperand& pointer = store.operands[1];
    const bool is_shared =
        pointer.type.space == AddressSpace::global || pointer.type.space == AddressSpace::local;
    if (is_shared && !pointer.is_fixed_element())
      edits.push_back(store.after("  call void @llvm.sideeffect()"));
  }
  return module.edited(edits) + "declare void @llvm.sideeffect()\n";
}

void run_host_clang(std::vector<std::string> words, double timeout_seconds) {
  words.insert(words.begin(), {find_clang(), "-w"});
  const ToolResult result = run_tool(words, timeout_seconds);
  if (!result.succeeded())
    fail(Exit::device, "clang cannot compile it for the host:\n{:.1000}", trimmed(result.output));
}

// Compiles LLVM text to the object file `stem`.o, and returns that path.
std::string host_object(const std::string& text, const std::string& stem, bool optimised,
                        double timeout_seconds) {
  // libgcc has this function too, but clang 14 expects its result in another register.
  constexpr const char* double_to_half =
      "define weak hidden half @__truncdfhf2(double %wide) {\n  %single = fptrunc double %wide to "
      "float\n  %narrow = fptrunc float %single to half\n  ret half %narrow\n}\n";
  write_file(stem + ".ll", llvm_for_host(text, "cldyno_printf") + double_to_half);
  std::vector<std::string> words{"-c",       optimised ? "-O1" : "-O0", "-fPIC", stem + ".ll", "-o",
                                 stem + ".o"};
  // Devices fuse multiply-adds, and so does the host's own instruction set.
#if defined(__x86_64__)
  words.emplace_back("-march=native");
#endif
  run_host_clang(words, timeout_seconds);
  return stem + ".o";
}

}  // namespace

HostCode HostCode::for_machine(const Program& program, const std::vector<std::string>& entries,
                               std::size_t threads, double timeout_seconds) {
  // Loops stay as they were written, unless a pragma unrolls them.
  const std::vector<std::string> plain{"-fno-strict-aliasing", "-fno-vectorize",
                                       "-fno-slp-vectorize"};
  std::vector<std::string> flags{"-fno-unroll-loops", "-Dnoinline=used", "-D__noinline__=used"};
  append(flags, plain);
  const LlvmModule unoptimised(reached_text(program, entries, flags, timeout_seconds));
  const Builtins builtins = builtins_for(unoptimised, Observed::by_machine);
  const TemporaryFolder folder;
  write_file(folder.path("builtins.bc"),
             compiled_library(builtins, LlvmForm::bitcode, plain, timeout_seconds));
  append(flags, {"-Xclang", "-mlink-bitcode-file", "-Xclang", folder.path("builtins.bc")});
  const LlvmModule linked(reached_text(program, entries, flags, timeout_seconds));
  // With every function inlined, an access belongs to one call, and so to one buffer. Code that two
  // branches have in common stays apart, or it would belong to no line.
  std::vector<std::string> passes{"-fno-unroll-loops", "-mllvm", "-inline-threshold=100000",
                                  "-mllvm", "-simplifycfg-sink-common=false"};
  append(passes, plain);
  const LlvmModule optimised(optimise_llvm(with_stores_pinned(linked), passes, timeout_seconds));
  HostCode code;
  const LlvmModule instrumented(instrument(optimised, builtins, code.instruments));
  code.load({host_object(code.with_callers(instrumented, builtins), folder.path("kernel"), true,
                         timeout_seconds)},
            threads, timeout_seconds);
  return code;
}

// The optimiser would remove some faults and move others, so it runs only after the guards are in.
HostCode HostCode::for_checker(const Program& program, const std::vector<std::string>& entries,
                               bool optimised, double timeout_seconds) {
  const LlvmModule module(reached_text(program, entries, {}, timeout_seconds));
  const Builtins builtins = builtins_for(module, Observed::by_checker);
  HostCode code;
  const ProgramCode source(program);
  code.guarded.lowers_alignments = source.has_word_with("pack") || source.names_aligned_type();
  const TemporaryFolder folder;
  std::vector<std::string> objects(2);
  on_threads(2, [&](std::size_t part) {
    const std::string text =
        part == 0
            ? without_struct_copies(code.with_callers(
                  LlvmModule(guard_program(module, builtins, code.guarded)), builtins))
            : guard_builtins(LlvmModule(compiled_library(
                  builtins, LlvmForm::text, {"-Xclang", "-disable-llvm-passes"}, timeout_seconds)));
    objects[part] =
        host_object(text, folder.path(std::to_string(part)), optimised, timeout_seconds);
  });
  code.load(objects, 1, timeout_seconds);
  return code;
}

// This also defines the image functions.
std::string HostCode::with_callers(const LlvmModule& module, const Builtins& builtins) {
  const auto meeting = meeting_functions(module, builtins);
  std::vector<LlvmEdit> edits;
  for (const LlvmFunction& function : module.functions) {
    if (!function.body.empty() && function.is_kernel)
      kernels_[function.name] = {nullptr, meeting.contains(function.name),
                                 required_sub_group(module, function)};
    if (const auto code = function.body.empty() ? image_definition(function) : std::nullopt)
      edits.push_back({function.heading, *code});
  }
  std::string text = module.edited(edits) + "declare void @cldyno_image(i32, i64, i64, i64, i64)\n";
  std::size_t number = 0;
  for (const auto& [name, kernel] : kernels_)
    text += caller_of(*find_named(module.functions, name), number++);
  return text;
}

void HostCode::load(std::vector<std::string> objects, std::size_t copies, double timeout_seconds) {
  const TemporaryFolder folder;
  append(objects,
         {"-shared", "-nostartfiles", "-Wl,-Bsymbolic", "-lm", "-o", folder.path("kernel.so")});
  run_host_clang(objects, timeout_seconds);
  // The code is loaded from memory, since the temporary folder may be mounted noexec.
  const std::string object(map_file(folder.path("kernel.so")).bytes);
  for (std::size_t i = 0; i < copies; ++i) {
    const int file = files_.emplace_back(::memfd_create("cldyno-kernel", MFD_CLOEXEC)).get();
    if (!write_all(file, object))
      fail(Exit::environment, "cannot load it: {}", std::strerror(errno));
    void* library = ::dlopen(fmt::format("/proc/self/fd/{}", file).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) fail(Exit::device, "it does not load on the host: {}", ::dlerror());
    libraries_.emplace_back(library, ::dlclose);
  }
}

HostKernel HostCode::kernel(const std::string& entry, std::size_t thread) const {
  const auto found = kernels_.find(entry);
  if (found == kernels_.end())
    fail(Exit::device, "clang finds no kernel {} in it, unlike the driver", entry);
  HostKernel kernel = found->second;
  const auto symbol = fmt::format("cldyno_call_{}", std::distance(kernels_.begin(), found));
  kernel.function = reinterpret_cast<decltype(kernel.function)>(
      ::dlsym(libraries_.at(thread).get(), symbol.c_str()));
  return kernel;
}

const std::byte* HostCode::initial_value(std::size_t variable) const {
  return static_cast<const std::byte* const*>(
      ::dlsym(libraries_.front().get(), initial_values_symbol))[variable];
}

}  // namespace cldyno
