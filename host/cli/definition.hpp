// The commands and their options: the one source of the help, the man page and the completion.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/command_line.hpp"

namespace cldyno {

// Parsing with `app` then fills `invocation`.
void define_commands(CLI::App& app, Invocation& invocation);

std::vector<const CLI::App*> commands_of(const CLI::App& app);
// Without those that the help leaves out.
std::vector<const CLI::Option*> shown_options(const CLI::App& command);

}  // namespace cldyno
