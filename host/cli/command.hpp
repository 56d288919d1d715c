// What every command of the program looks like. To add one, derive from Command in a file of its
// own, keep its logic in features/, and list it in command_line.cpp.
#pragma once

#include <CLI/CLI.hpp>
#include <memory>
#include <string>
#include <vector>

#include "support/error.hpp"

namespace cldyno {

// The command as it was typed, without the program's name. Reports store it, and messages quote it.
using Words = std::vector<std::string>;

// A command keeps its own options as members. It only parses them, calls a feature, and prints.
class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  // Adds the subcommand and its options. This is the one source of the help, the man page and the
  // shell completion.
  virtual CLI::App& define(CLI::App& program) = 0;
  virtual Exit run(const Words& words) = 0;
};

std::unique_ptr<Command> make_devices_command();
std::unique_ptr<Command> make_list_command();
std::unique_ptr<Command> make_copy_command();
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_compare_command();
std::unique_ptr<Command> make_compile_command();
std::unique_ptr<Command> make_tune_command();
std::unique_ptr<Command> make_check_command();
std::unique_ptr<Command> make_peaks_command();
std::unique_ptr<Command> make_analyze_command();
std::unique_ptr<Command> make_record_command();
std::unique_ptr<Command> make_report_command();

std::string man_page(const CLI::App& app);
std::string bash_completion(const CLI::App& app);
// Returns JSON for the Python package. Each command has a row for each of its options: the name,
// the placeholder of its value, and whether it can be repeated.
std::string options_json(const CLI::App& app);

}  // namespace cldyno
