#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/files.hpp"
#include "base/process.hpp"

namespace cldyno {
namespace {

constexpr std::string_view erase_line = "\r\033[K";
bool progress_shown = false;

void clear_progress() {
  if (std::exchange(progress_shown, false)) write_all(STDERR_FILENO, erase_line);
}

}  // namespace

void print(std::string_view text) {
  clear_progress();
  // A reader that has had enough, such as `head`, is no fault.
  if (write_all(STDOUT_FILENO, text) || errno == EPIPE) return;
  fail(Exit::environment, "cannot write to standard output: {}; redirect it elsewhere",
       std::strerror(errno));
}

void deliver(const std::string& path, std::string_view text) {
  if (path == "-") return print(text);
  write_file(path, text);
}

void print_aside(const std::string& text) {
  clear_progress();
  write_all(STDERR_FILENO, text);
}

void print_notice(const std::string& notice) { print_aside("note: " + notice + "\n"); }

void print_error(const std::string& message) { print_aside("cldyno: " + message + "\n"); }

void show_progress(const std::string& task, const Progress& progress) {
  const char* terminal = std::getenv("TERM");
  winsize window{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0) return;
  if (terminal != nullptr && std::string_view(terminal) == "dumb") return;
  std::string line = fmt::format("{:.0f} s  {}: {}", now_seconds() - process_start_seconds(), task,
                                 progress.phase);
  if (progress.total > 1) line += fmt::format(", step {}/{}", progress.done, progress.total);
  if (window.ws_col > 0) line = line.substr(0, window.ws_col - 1U);
  write_all(STDERR_FILENO, std::string(erase_line) + line);
  progress_shown = true;
}

}  // namespace cldyno
