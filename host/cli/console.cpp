#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <fcntl.h>
#include <cerrno>
#include <cstring>

#include "report/text/colour.hpp"
#include "support/caller.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

constexpr std::string_view erase_line = "\r\033[K";
bool progress_shown = false;

bool is_capable_terminal(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return ::isatty(descriptor) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

bool wants_colour(int descriptor) {
  const char* refused = std::getenv("NO_COLOR");
  return (refused == nullptr || *refused == '\0') && is_capable_terminal(descriptor);
}

void clear_progress() {
  if (std::exchange(progress_shown, false)) write_all(STDERR_FILENO, erase_line);
}

void write_output(std::string_view bytes) {
  clear_progress();
  // A reader that has had enough, such as `head`, is no fault.
  if (write_all(STDOUT_FILENO, bytes) || errno == EPIPE) return;
  fail(Exit::environment, "cannot write to standard output: {}; redirect it elsewhere",
       std::strerror(errno));
}

void print_labelled(const std::string& label, Colour colour, const std::string& text) {
  clear_progress();
  write_all(STDERR_FILENO, (wants_colour(STDERR_FILENO) ? painted(label, colour) : label) + " " +
                               printable(text) + "\n");
}

void show_progress(const std::string& task, const Progress& progress) {
  // A notebook can take only a few updates each second.
  static double last = process_start_seconds();
  if (now_seconds() - last < 0.2) return;
  last = now_seconds();
  winsize window{};
  const bool on_terminal =
      is_capable_terminal(STDERR_FILENO) && ::ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0;
  if (!on_terminal && !has_caller()) return;
  std::string line = fmt::format("{:.0f} s  {}", last - process_start_seconds(),
                                 printable(join(lines_of(task), " ")));
  if (!progress.phase.empty()) line += ": " + progress.phase;
  if (progress.total > 1) line += fmt::format(", step {}/{}", progress.done, progress.total);
  if (!on_terminal) {
    write_all(STDERR_FILENO, "progress: " + line + "\n");  // the Python package draws it
    return;
  }
  if (window.ws_col > 0) line = line.substr(0, window.ws_col - 1U);
  write_all(STDERR_FILENO, std::string(erase_line) + line);
  progress_shown = true;
}

}  // namespace

void occupy_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
}

void print(std::string_view text) { write_output(printable(text)); }

void print_report(std::string_view text) {
  write_output(wants_colour(STDOUT_FILENO) ? coloured(printable(text)) : printable(text));
}

void deliver(const std::string& path, std::string_view bytes) {
  if (path != "-") return write_file(path, bytes);
  ::isatty(STDOUT_FILENO) != 0 ? print(bytes) : write_output(bytes);
}

void print_aside(const std::string& text) {
  clear_progress();
  write_all(STDERR_FILENO, printable(text));
}

void print_notice(const std::string& notice) { print_labelled("note:", Colour::yellow, notice); }

void print_error(const std::string& message) { print_labelled("cldyno:", Colour::red, message); }

Observer console_observer() { return {show_progress, print_notice}; }

}  // namespace cldyno
