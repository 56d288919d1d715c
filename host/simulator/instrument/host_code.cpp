#include "simulator/instrument/host_code.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include "support/error.hpp"
#include "support/folders.hpp"
#include "support/text.hpp"
#include "toolchain/clang.hpp"
#include "toolchain/tool.hpp"

namespace cldyno {
namespace {

// Returns the source of a wrapper that calls the kernel with arguments from an array. It is OpenCL
// C, because the compiler knows how to pass each type. Images and samplers cannot be made from a
// number, so they are the wrapper's further parameters.
std::string caller_of(const Entry& entry) {
  std::vector<std::string> arguments;
  std::string handles;
  for (const Parameter& parameter : entry.parameters) {
    if (parameter.space == Parameter::Space::opaque) {
      const char* access = parameter.read_only    ? "__read_only"
                           : parameter.write_only ? "__write_only"
                                                  : "__read_write";
      arguments.push_back(fmt::format("cldyno_{}", arguments.size()));
      handles += fmt::format(", {} {} {}", parameter.is_image() ? access : "", parameter.type,
                             arguments.back());
      continue;
    }
    const std::map<Parameter::Space, std::string> casts{
        {Parameter::Space::global, "(__global void*)"},
        {Parameter::Space::constant, "(__constant void*)"},
        {Parameter::Space::local, "(__local void*)"},
        {Parameter::Space::value, "*(__global " + parameter.type + "*)"}};
    arguments.push_back(
        fmt::format("{}cldyno_arguments[{}]", casts.at(parameter.space), arguments.size()));
  }
  return fmt::format(
      "\n__kernel void cldyno_call_{0}(__global const ulong* cldyno_arguments{2}) {{ {0}({1}); "
      "}}\n",
      entry.name, join(arguments), handles);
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

std::string host_object(Program program, Instruments& instruments, double timeout_seconds) {
  for (const Entry& entry : program.signature) program.source = program.source + caller_of(entry);
  const TemporaryFolder folder;
  const Builtins builtins = builtins_for(LlvmModule(compile_to_llvm(program, timeout_seconds)));
  Program library;
  library.path = "the built-in functions";
  library.source = builtins.source;
  library.options = "-cl-std=CL2.0 -w";
  const std::vector<std::string> plain{"-fno-strict-aliasing", "-fno-vectorize",
                                       "-fno-slp-vectorize"};
  write_file(folder.path("builtins.bc"),
             optimise_to_llvm(library, LlvmForm::bitcode, plain, timeout_seconds));

  // Loops stay as they were written, unless a pragma unrolls them.
  std::vector<std::string> flags{"-fno-unroll-loops",        "-fno-builtin",
                                 "-gline-tables-only",       "-fdebug-compilation-dir=.",
                                 "-fno-discard-value-names", "-Xclang",
                                 "-mlink-bitcode-file",      "-Xclang",
                                 folder.path("builtins.bc")};
  append(flags, plain);
  append(flags, {"-Dnoinline=used", "-D__noinline__=used"});
  append(flags, {"-Xclang", "-disable-llvm-passes"});
  const LlvmModule unoptimised(optimise_to_llvm(program, LlvmForm::text, flags, timeout_seconds));
  // With every function inlined, an access belongs to one call, and so to one buffer. Code that two
  // branches have in common stays apart, or it would belong to no line.
  std::vector<std::string> passes{"-fno-unroll-loops", "-mllvm", "-inline-threshold=100000",
                                  "-mllvm", "-simplifycfg-sink-common=false"};
  append(passes, plain);
  const LlvmModule optimised(
      optimise_llvm(with_stores_pinned(unoptimised), passes, timeout_seconds));
  write_file(folder.path("kernel.ll"), instrument(optimised, builtins, instruments));
  const ToolResult result =
      run_tool({find_clang(), "-w", "-O1", "-shared", "-fPIC", "-Wl,-Bsymbolic",
                folder.path("kernel.ll"), "-lm", "-o", folder.path("kernel.so")},
               timeout_seconds);
  if (!result.succeeded())
    fail(Exit::build, "clang cannot compile it for the host:\n{:.1000}", trimmed(result.output));
  return std::string(map_file(folder.path("kernel.so")).bytes);
}

}  // namespace

HostCode::HostCode(const Program& program, std::size_t threads, double timeout_seconds) {
  const std::string object = host_object(program, instruments, timeout_seconds);
  // The code is loaded from memory, since the temporary folder may be mounted noexec.
  for (std::size_t i = 0; i < threads; ++i) {
    const int file = files_.emplace_back(::memfd_create("cldyno-kernel", MFD_CLOEXEC)).get();
    if (!write_all(file, object))
      fail(Exit::environment, "cannot load it: {}", std::strerror(errno));
    void* library = ::dlopen(fmt::format("/proc/self/fd/{}", file).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) fail(Exit::device, "it does not load on the host: {}", ::dlerror());
    libraries_.emplace_back(library, ::dlclose);
  }
}

HostCode::Function HostCode::function(const std::string& entry, std::size_t thread) const {
  return reinterpret_cast<Function>(
      ::dlsym(libraries_.at(thread).get(), ("cldyno_call_" + entry).c_str()));
}

}  // namespace cldyno
