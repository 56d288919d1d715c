// Standard output carries results. Standard error carries notices, errors and progress.
#pragma once

#include <string>
#include <string_view>

#include "engine/session.hpp"

namespace cldyno {

// `words` are the arguments after the program's name. Errors are printed, and not thrown.
Exit run_command_line(const std::vector<std::string>& words);

// Opens /dev/null in place of each closed standard stream, which would otherwise pass its number on
// to the next file opened.
void occupy_standard_streams();

// All that is printed has its control characters spelt out, since it quotes users' text.
void print(std::string_view text);
// Prints in colour, if standard output is a terminal and NO_COLOR is not set.
void print_report(std::string_view text);
// Writes to a file, or to standard output if the path is "-".
void deliver(const std::string& path, std::string_view bytes);

// Prints to standard error, for when standard output carries something else.
void print_aside(const std::string& text);
void print_notice(const std::string& notice);
void print_error(const std::string& message);
// Returns an observer that prints notices, and shows the progress on a terminal. The progress is
// one line that rewrites itself, and any other output removes it.
Observer console_observer();

}  // namespace cldyno
