// Standard output carries results. Standard error carries notices, errors and progress.
#pragma once

#include <string>
#include <string_view>

#include "model/runner.hpp"

namespace cldyno {

// A standard stream that is closed would pass its number on to the next file opened.
void occupy_standard_streams();

void print(std::string_view text);
// With colour, if it goes to a terminal and NO_COLOR is not set.
void print_report(std::string_view text);
// To a file, or to standard output for "-".
void deliver(const std::string& path, std::string_view text);

// To standard error, where standard output carries something else.
void print_aside(const std::string& text);
void print_notice(const std::string& notice);
void print_error(const std::string& message);
// One line that rewrites itself, on a terminal only. Any other output removes it.
void show_progress(const std::string& task, const Progress& progress);

}  // namespace cldyno
