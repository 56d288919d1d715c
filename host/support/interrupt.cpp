#include "support/interrupt.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <string_view>

#include "support/error.hpp"

namespace cldyno {
namespace {

// A signal handler may not allocate or lock, so its state is of fixed size.
std::array<std::atomic<pid_t>, 1024> children;
struct PathToRemove {
  void set(const std::string& text) {
    present = false;
    if (text.empty() || text.size() >= path.size()) return;
    path[text.copy(path.data(), text.size())] = '\0';
    present = true;
  }

  std::array<char, PATH_MAX> path;
  std::atomic<bool> present;
} part_file, temporary_folder;

constexpr std::array handled_signals{SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
std::array<struct sigaction, handled_signals.size()> first_actions;

// Walking a tree allocates memory, which a signal handler may not, so rm does it.
void remove_tree(const char* path) {
  const pid_t child = ::_Fork();
  if (child == 0) {
    ::execl("/bin/rm", "rm", "-rf", path, nullptr);
    ::_exit(1);
  }
  if (child > 0) ::waitpid(child, nullptr, 0);
}

void stop_child(pid_t child) {
  // SIGTERM comes first, so that the child too can remove its half-written file.
  ::kill(-child, SIGTERM);
  for (int waited_ms = 0; waited_ms < 500; waited_ms += 5) {
    if (::waitpid(child, nullptr, WNOHANG) != 0) return;
    ::poll(nullptr, 0, 5);
  }
  ::kill(-child, SIGKILL);
  ::waitpid(child, nullptr, 0);
}

void on_interrupt(int signal) {
  if (part_file.present) ::unlink(part_file.path.data());
  for (const pid_t child : children) {
    if (child != 0) stop_child(child);
  }
  if (temporary_folder.present) remove_tree(temporary_folder.path.data());
  if (signal == SIGINT) {
    const std::string_view text =
        ::isatty(STDERR_FILENO) != 0 ? "\r\033[Kcldyno: interrupted\n" : "cldyno: interrupted\n";
    [[maybe_unused]] const ssize_t ignored = ::write(STDERR_FILENO, text.data(), text.size());
  }
  ::_exit(static_cast<int>(Exit::interrupted));
}

void replace_child(pid_t from, pid_t to) {
  for (auto& slot : children) {
    pid_t expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

}  // namespace

void restore_signals() {
  for (std::size_t i = 0; i < handled_signals.size(); ++i)
    ::sigaction(handled_signals.at(i), &first_actions.at(i), nullptr);
}

void handle_interrupts() {
  for (std::size_t i = 0; i < handled_signals.size(); ++i)
    ::sigaction(handled_signals.at(i), nullptr, &first_actions.at(i));
  struct sigaction action {};
  action.sa_handler = on_interrupt;
  sigfillset(&action.sa_mask);
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  struct sigaction hangup {};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) ::sigaction(SIGHUP, &action, nullptr);  // respect nohup
  // A closed pipe and a file-size limit then show as failed writes, which have messages.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void stop_on_interrupt(pid_t child) { replace_child(0, child); }

void forget_child(pid_t child) { replace_child(child, 0); }

void remove_on_interrupt(const std::string& path) { part_file.set(path); }

void remove_folder_on_interrupt(const std::string& path) { temporary_folder.set(path); }

}  // namespace cldyno
