#include "features/record/application_process.hpp"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/interrupt.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// While this lives, the signals that concern the application wait to be fetched.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2})
      sigaddset(&held, signal);
    ::pthread_sigmask(SIG_BLOCK, &held, &before);
    std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, the child's status is lost
    restore_signals();
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    // One that came as the application ended was meant for it, and must not cost the report.
    for (const timespec no_wait{}; ::sigtimedwait(&held, nullptr, &no_wait) > 0;) {
    }
    handle_interrupts();
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  sigset_t held{}, before{};
};

// A signal does not say whether it was sent to this process or to its whole group, which the
// application is in too. A witness is an idle member of the group, which can tell.
class Witness {
 public:
  Witness() {
    std::array<int, 2> ends{-1, -1};
    ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    line_ = Descriptor(ends[0]);
    const Descriptor other(ends[1]);
    pid_ = ::fork();
    if (pid_ == 0) answer(ends[0], ends[1]);
  }
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;
  ~Witness() {
    if (pid_ > 0 && ::kill(pid_, SIGKILL) == 0) ::waitpid(pid_, nullptr, 0);
  }

  [[nodiscard]] bool also_got(int signal) const {
    int got = 0;
    return ::send(line_.get(), &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
           ::read(line_.get(), &got, sizeof got) > 0 && got == signal;
  }

 private:
  [[noreturn]] static void answer(int parents_end, int line) {
    ::close(parents_end);
    ::prctl(PR_SET_NAME,
            "signal witness");  // or `killall cldyno` would look like a signal to the group
    for (int signal = 0; ::read(line, &signal, sizeof signal) > 0;) {
      sigset_t only;
      sigemptyset(&only);
      sigaddset(&only, signal);
      const timespec patience{0, 20'000'000};
      const int got = ::sigtimedwait(&only, nullptr, &patience);
      ::send(line, &got, sizeof got, MSG_NOSIGNAL);
    }
    ::_exit(0);
  }

  Descriptor line_;
  pid_t pid_ = 0;
};

pid_t start_application(std::vector<std::string>& command,
                        const std::map<std::string, std::string>& variables, const sigset_t& mask) {
  std::vector<std::string> environment = assignments(variables);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains({*entry, std::strcspn(*entry, "=")})) environment.emplace_back(*entry);
  }
  use_all_cores();
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  ::posix_spawnattr_setsigmask(&attributes, &mask);
  pid_t pid = 0;
  const int error = ::posix_spawnp(&pid, command.front().c_str(), nullptr, &attributes,
                                   pointers_to(command).data(), pointers_to(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    fail(Exit::usage, "cannot run {}: {}; {}", command.front(), std::strerror(error),
         error == ENOENT ? "give its path, such as ./app, or add its folder to PATH"
                         : "give an executable file, or put its interpreter before it");
  }
  return pid;
}

}  // namespace

Ending run_application(std::vector<std::string> command,
                       const std::map<std::string, std::string>& variables,
                       const std::function<std::chrono::nanoseconds()>& meanwhile) {
  const HeldSignals signals;
  const Witness witness;
  const pid_t pid = start_application(command, variables, signals.before);
  int status = 0;
  while (::waitpid(pid, &status, WNOHANG) == 0) {
    siginfo_t info{};
    const timespec pause{0, meanwhile().count()};
    const int signal = ::sigtimedwait(&signals.held, &info, &pause);
    if (signal < 0 || signal == SIGCHLD) continue;
    const bool has_it = witness.also_got(signal) && ::getpgid(pid) == ::getpgrp();
    if (!has_it && info.si_pid != pid) ::kill(pid, signal);
  }
  if (WIFSIGNALED(status)) return {128 + WTERMSIG(status), WTERMSIG(status), now_seconds()};
  return {WEXITSTATUS(status), std::nullopt, now_seconds()};
}

}  // namespace cldyno
