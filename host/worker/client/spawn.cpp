#include "worker/client/spawn.hpp"

#include <unistd.h>

#include "support/child_process.hpp"
#include "support/folders.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "worker/protocol.hpp"

namespace cldyno {
namespace {

// PoCL offers no device, or builds nothing, unless it can write its cache.
std::string pocl_cache() {
  // A build changes the current folder.
  const char* chosen = std::getenv("POCL_CACHE_DIR");
  if (chosen != nullptr && *chosen != '\0') return std::filesystem::absolute(chosen);
  if (cache_folder().empty() || has_room(cache_folder().parent_path() / "pocl/kcache", 32 << 20))
    return {};
  static const TemporaryFolder stand_in;
  return stand_in.path();
}

std::map<std::string, std::string> cache_variables(const std::string& folder) {
  if (folder.empty()) {
    const std::string own = pocl_cache();
    if (own.empty()) return {};
    return {{"POCL_CACHE_DIR", own}};
  }
  std::map<std::string, std::string> variables{{"POCL_KERNEL_CACHE", "1"},
                                               {"CUDA_CACHE_DISABLE", "0"}};
  for (const char* name : {"POCL_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR", "cl_cache_dir",
                           "MESA_SHADER_CACHE_DIR", "AMD_COMGR_CACHE_DIR"})
    variables[name] = folder;
  return variables;
}

std::vector<std::string> environment_for(const Job& job) {
  const auto chosen = cache_variables(job.driver_cache);
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    // OpenMP's binding would pin every thread of an OpenCL CPU driver to one core.
    if (job.plan.placement.opencl && (text.starts_with("OMP_") || text.starts_with("GOMP_")))
      continue;
    if (!chosen.contains(text.substr(0, text.find('=')))) variables.push_back(text);
  }
  for (const auto& [name, value] : chosen) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

}  // namespace

// A new program and no bare fork, after which PoCL and libgomp hang.
pid_t spawn_worker(const Job& job, const Descriptor& channel, const Descriptor& heartbeat) {
  std::vector<std::string> words = job.launcher;
  append(words, {job.launcher.empty() ? "cldyno" : executable_path().string(), worker_command});
  use_all_cores();
  // By this name the program is found even if a new build has replaced its file. What kernels print
  // must not mix with a report on standard output.
  return spawn_program(job.launcher.empty() ? "/proc/self/exe" : words.front(), words,
                       environment_for(job),
                       {{channel.get(), channel_descriptor},
                        {heartbeat.get(), heartbeat_descriptor},
                        {STDERR_FILENO, STDOUT_FILENO}});
}

}  // namespace cldyno
