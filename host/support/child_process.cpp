#include "support/child_process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cerrno>
#include <csignal>

#include "support/interrupt.hpp"

namespace cldyno {
std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

pid_t spawn_program(const std::string& path, std::vector<std::string> arguments,
                    std::vector<std::string> environment,
                    const std::vector<std::pair<int, int>>& descriptors) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (const auto& [ours, theirs] : descriptors)
    ::posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t pid = 0;
  auto variables = pointers_to(environment);
  const int error =
      ::posix_spawn(&pid, path.c_str(), &actions, &attributes, pointers_to(arguments).data(),
                    environment.empty() ? environ : variables.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) return 0;
  stop_on_interrupt(pid);
  return pid;
}

int end_program(pid_t pid) {
  int status = 0;
  ::kill(-pid, SIGKILL);
  while (::waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  forget_child(pid);
  return status;
}

}  // namespace cldyno
