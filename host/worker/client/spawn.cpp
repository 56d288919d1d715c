#include "worker/client/spawn.hpp"

#include <unistd.h>

#include "backend/opencl/vendors.hpp"
#include "support/child_process.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "worker/protocol.hpp"

namespace cldyno {
namespace {

std::vector<std::string> environment_for(const Job& job) {
  const auto chosen = driver_cache_variables(job.worker.driver_cache);
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    // OpenMP's binding would pin every thread of an OpenCL CPU driver to one core.
    if (job.placement().opencl && (text.starts_with("OMP_") || text.starts_with("GOMP_"))) continue;
    if (!chosen.contains(text.substr(0, text.find('=')))) variables.push_back(text);
  }
  for (const auto& [name, value] : chosen) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

}  // namespace

// The worker is a newly executed program, because PoCL and libgomp hang after a plain fork.
pid_t spawn_worker(const Job& job, const Descriptor& channel, const Descriptor& heartbeat) {
  std::vector<std::string> words = job.worker.launcher;
  append(words,
         {job.worker.launcher.empty() ? "cldyno" : executable_path().string(), worker_command});
  use_all_cores();
  // /proc/self/exe finds the program even if a new build has replaced its file. The worker's output
  // goes to standard error, so that what kernels print does not mix with a report.
  return spawn_program(job.worker.launcher.empty() ? "/proc/self/exe" : words.front(), words,
                       environment_for(job),
                       {{channel.get(), channel_descriptor},
                        {heartbeat.get(), heartbeat_descriptor},
                        {STDERR_FILENO, STDOUT_FILENO}});
}

}  // namespace cldyno
