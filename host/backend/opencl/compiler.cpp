#include "backend/opencl/compiler.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <charconv>

#include "model/build_options.hpp"
#include "model/extensions.hpp"
#include "source/source_text.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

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

// Makes the source's folder the current one for the length of a build. Drivers look for an include
// in the current folder first, as if the source were there.
class InFolder {
 public:
  explicit InFolder(const std::vector<std::string>& folders)
      : saved_(::open(".", O_PATH | O_CLOEXEC)) {
    if (saved_ && !folders.empty()) moved_ = ::chdir(folders.front().c_str()) == 0;
  }
  ~InFolder() {
    if (moved_) moved_ = ::fchdir(saved_.get()) != 0;
  }

 private:
  Descriptor saved_;
  bool moved_ = false;
};

// Makes the -I options. Drivers split their options at spaces, and not all understand quotes, so a
// folder with such characters in its name is passed as /proc/self/fd/N.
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

// Corrects the file name and line numbers in a build log. NVIDIA's compiler ignores #line: it calls
// the file <kernel>, and counts the lines that were put in front of the source.
std::string with_real_lines(std::string log, const Program& program) {
  constexpr std::string_view marker = "<kernel>:";
  const auto files = files_by_line(translation_unit(program));
  for (auto at = log.find(marker); at != std::string::npos; at = log.find(marker, at + 1)) {
    std::int64_t number = 0;
    const char* end =
        std::from_chars(&log[at + marker.size()], log.data() + log.size(), number).ptr;
    if (const auto file = std::reverse_iterator(files.lower_bound(number)); file != files.rend())
      log.replace(at, static_cast<std::size_t>(end - &log[at]),
                  fmt::format("{}:{}", file->second, number - file->first));
  }
  return log;
}

void build_quietly(const cl::Program& handle, const std::string& options) {
  const QuietStderr quiet;
  handle.build(options.c_str());
}

std::string shortened(const std::string& log) {
  return log.size() > max_log_bytes ? log.substr(0, log.rfind('\n', max_log_bytes)) + "\n..." : log;
}

cl::Program build_source(const cl::Context& context, const cl::Device& device,
                         const Program& program) {
  const BuildOptions options = split_build_options(program.options);
  auto all_folders = program.include_folders;
  append(all_folders, options.include_folders);
  const IncludeFolders folders(all_folders);
  // A driver's own cache may go by the text alone. If that does not cover all includes, a comment
  // that is never the same keeps the driver from using stale code.
  cl::Program handle(context,
                     translation_unit(program) +
                         (program.hash_complete ? "" : fmt::format("// {}\n", now_seconds())));
  try {
    const InFolder home(program.include_folders);
    build_quietly(handle, fmt::format("{} {} {}", options_of_every_build(program),
                                      folders.options(), join(options.others, " ")));
  } catch (const cl::Error& error) {
    refuse_old_language(program, build_log(handle), modern_language(device), features_of(device));
    refuse_missing_extension(program.path, build_log(handle),
                             trimmed(device.getInfo<CL_DEVICE_NAME>()), features_of(device));
    const std::string log =
        shortened(with_real_lines(folders.with_real_names(build_log(handle)), program));
    if (error.err() == CL_INVALID_BUILD_OPTIONS) {
      if (language_of(program.options).starts_with("CLC++"))
        fail(Exit::build,
             "{} is C++ for OpenCL, which the driver may not take; try another device\n{}",
             program.path, log);
      fail(Exit::build, "the driver does not know the options '{}'; correct --build-options\n{}",
           program.options, log);
    }
    fail(Exit::build, "{} did not build:\n{}", program.path, log.empty() ? describe(error) : log);
  }
  return handle;
}

cl::Program load_payload(const cl::Context& context, const cl::Device& device,
                         const Program& program) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(program.payload.str().data());
  const std::size_t size = program.payload.str().size();
  cl_int status = CL_SUCCESS;
  cl::Program handle(
      program.route == Route::spirv
          ? ::clCreateProgramWithIL(context(), bytes, size, &status)
          : ::clCreateProgramWithBinary(context(), 1, &device(), &size, &bytes, nullptr, &status));
  if (status == CL_SUCCESS) return handle;
  fail(Exit::device,
       "{} refuses the code in {} ({}): it is damaged, or for another device or driver; compile it "
       "again here",
       trimmed(device.getInfo<CL_DEVICE_NAME>()), program.path,
       describe(cl::Error(status, "loading")));
}

cl::Program build_payload(const cl::Context& context, const cl::Device& device,
                          const Program& program) {
  cl::Program handle = load_payload(context, device, program);
  try {
    build_quietly(handle, options_for_binary(program));
  } catch (const cl::Error& error) {
    fail(Exit::build,
         "the driver could not finish building {} from {} ({}); compile it again, or use the "
         "source\n{}",
         program.path, name_of(program.route), describe(error), shortened(build_log(handle)));
  }
  return handle;
}

}  // namespace

cl::Program build_program(const cl::CommandQueue& queue, const Program& program) {
  const cl::Context context = queue.getInfo<CL_QUEUE_CONTEXT>();
  const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
  return program.route == Route::source ? build_source(context, device, program)
                                        : build_payload(context, device, program);
}

std::string build_log(const cl::Program& handle) {
  return trimmed(handle.getBuildInfo<CL_PROGRAM_BUILD_LOG>().front().second);
}

}  // namespace cldyno
