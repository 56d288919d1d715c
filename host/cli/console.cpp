#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <fcntl.h>
#include <cerrno>
#include <cstring>
#include <map>

#include "support/caller.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

enum class Colour { bold = 1, red = 31, green = 32, yellow = 33 };

std::map<std::string, Colour, std::less<>> coloured_cells() {
  std::map<std::string, Colour, std::less<>> cells{
      {"winner", Colour::bold}, {"Next", Colour::bold}, {"speed", Colour::bold}};
  for (const std::string& name : all_names<Status>()) cells[name] = Colour::red;
  cells[name_of(Status::ok)] = Colour::green;
  cells[name_of(Status::unverified)] = cells[name_of(Status::unsupported)] = Colour::yellow;
  return cells;
}

std::string painted(std::string_view text, Colour colour) {
  return fmt::format("\033[{}m{}\033[0m", static_cast<int>(colour), text);
}

// Colour is added to finished text, so that it never moves a column.
// This colours each status, and makes the labels "speed", "winner" and "Next" bold.
// A cell starts a line or follows two spaces, and ends at a line's end, two spaces or a colon.
std::string coloured(std::string_view text) {
  const auto cells = coloured_cells();
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_of(" :\n", at), text.size());
    const std::string_view word = text.substr(at, end - at);
    const bool starts = at == 0 || text[at - 1] == '\n' || text.substr(0, at).ends_with("  ");
    const bool ends = !text.substr(end).starts_with(' ') || text.substr(end).starts_with("  ");
    const auto cell = starts && ends ? cells.find(word) : cells.end();
    result += cell != cells.end() ? painted(word, cell->second) : std::string(word);
    result += text.substr(end, 1);
    at = end + 1;
  }
  return result;
}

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
