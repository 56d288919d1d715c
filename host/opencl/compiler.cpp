#include "opencl/compiler.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <charconv>

#include "base/files.hpp"
#include "base/text.hpp"

namespace cldyno {
namespace {

constexpr std::size_t max_log_bytes = 8000;

// PoCL prints "1 error generated." by itself, ahead of the message that explains it.
class QuietStderr {
 public:
  QuietStderr() : saved_(::dup(STDERR_FILENO)) {
    ::dup2(Descriptor(::open("/dev/null", O_WRONLY)).get(), STDERR_FILENO);
  }
  ~QuietStderr() { ::dup2(saved_.get(), STDERR_FILENO); }

 private:
  Descriptor saved_;
};

// Drivers split their options at blanks, and not all know quotes. So a folder with such characters
// in its name goes by the name of an open descriptor.
class IncludeFolders {
 public:
  explicit IncludeFolders(const std::vector<std::string>& folders) {
    for (const std::string& folder : folders) {
      std::string name = folder;
      if (folder.find_first_of(" \t\"'\\") != std::string::npos) {
        name = fmt::format("/proc/self/fd/{}",
                           open_.emplace_back(::open(folder.c_str(), O_PATH | O_CLOEXEC)).get());
        aliases_[name + "/"] = folder + "/";
      }
      options_ += " -I " + name;
    }
  }

  [[nodiscard]] const std::string& options() const { return options_; }

  [[nodiscard]] std::string with_real_names(std::string log) const {
    for (const auto& [alias, folder] : aliases_) {
      for (auto at = log.find(alias); at != std::string::npos;
           at = log.find(alias, at + folder.size())) {
        log.replace(at, alias.size(), folder);
      }
    }
    return log;
  }

 private:
  std::vector<Descriptor> open_;
  std::map<std::string, std::string> aliases_;
  std::string options_;
};

std::string translation_unit(const Program& program) {
  // A driver's cache may look at the source but not at its includes; the hash covers them.
  std::string text = fmt::format("#define CLDYNO_SOURCE_HASH 0x0{}\n", program.source_hash);
  for (const auto& [name, value] : program.defines)
    text += fmt::format("#define {} {}\n", name, value);
  text += "#line 1 \"";
  for (const char c : program.path)
    text += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return text + "\"\n" + program.source + "\n";
}

// NVIDIA's compiler ignores #line: it says <kernel>, and counts the lines that were put in front.
std::string with_real_lines(std::string log, const Program& program) {
  constexpr std::string_view marker = "<kernel>:";
  const auto added = std::ssize(program.defines) + 2;
  for (auto at = log.find(marker); at != std::string::npos; at = log.find(marker, at + 1)) {
    std::int64_t line = 0;
    const char* end = std::from_chars(&log[at + marker.size()], log.data() + log.size(), line).ptr;
    if (line > added)
      log.replace(at, static_cast<std::size_t>(end - &log[at]),
                  fmt::format("{}:{}", program.path, line - added));
  }
  return log;
}

Parameter read_parameter(const cl::Kernel& kernel, cl_uint index) {
  Parameter parameter;
  parameter.name = trimmed(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index));
  const std::string type = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
  parameter.type = trimmed(type.substr(0, type.find('*')));
  // Images and pipes are in global memory too, but they are no pointers.
  if (!contains(type, '*')) return parameter;
  const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
  parameter.space = Parameter::Space::global;
  if (space == CL_KERNEL_ARG_ADDRESS_CONSTANT) parameter.space = Parameter::Space::constant;
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) parameter.space = Parameter::Space::local;
  parameter.read_only =
      space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
      (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0;
  return parameter;
}

Entry read_entry(const cl::Kernel& kernel, const cl::Device& device) {
  Entry entry;
  entry.name = trimmed(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>());
  for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i) {
    entry.parameters.push_back(read_parameter(kernel, i));
  }
  entry.local_memory_bytes =
      static_cast<std::int64_t>(kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device));
  for (const auto size : kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device)) {
    if (size != 0) entry.required_local.push_back(static_cast<std::int64_t>(size));
  }
  return entry;
}

}  // namespace

BuiltProgram build_program(const cl::Context& context, const cl::Device& device,
                           const Program& program) {
  const IncludeFolders folders(program.include_folders);
  const std::string options = fmt::format("-cl-kernel-arg-info{}{} {}",
                                          program.flush_denormals ? " -cl-denorms-are-zero" : "",
                                          folders.options(), program.options);
  cl::Program handle(context, translation_unit(program));
  try {
    const QuietStderr quiet;
    handle.build({device}, options.c_str());
  } catch (const cl::Error& error) {
    std::string log =
        folders.with_real_names(trimmed(handle.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device)));
    log = with_real_lines(log, program);
    if (log.size() > max_log_bytes) log = log.substr(0, log.rfind('\n', max_log_bytes)) + "\n...";
    if (error.err() == CL_INVALID_BUILD_OPTIONS) {
      fail(Exit::build, "the driver does not know the options '{}'; correct --build-options\n{}",
           program.options, log);
    }
    fail(Exit::build, "{} did not build:\n{}", program.path, log.empty() ? describe(error) : log);
  }
  BuiltProgram built;
  if (handle.getInfo<CL_PROGRAM_NUM_KERNELS>() == 0) return built;
  std::vector<cl::Kernel> kernels;
  handle.createKernels(&kernels);
  for (const cl::Kernel& kernel : kernels) {
    built.kernels[built.entries.emplace_back(read_entry(kernel, device)).name] = kernel;
  }
  return built;
}

}  // namespace cldyno
