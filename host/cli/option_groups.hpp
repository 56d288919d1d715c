// The options that several commands share. CLI11 is slow to compile, so no other folder sees it.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/command_line.hpp"

namespace cldyno {

// Adds options under one heading of the help.
class Options {
 public:
  Options(CLI::App& command, std::string heading)
      : command_(command), heading_(std::move(heading)) {}

  template <class T>
  CLI::Option* value(const std::string& name, const std::string& placeholder, T& target,
                     const std::string& help) {
    // Without this a repeatable option would swallow the positional values after it.
    return command_.add_option(name, target, help)
        ->group(heading_)
        ->option_text(placeholder)
        ->allow_extra_args(false);
  }
  void flag(const std::string& name, bool& target, const std::string& help) {
    command_.add_flag(name, target, help)->group(heading_);
  }

 private:
  CLI::App& command_;
  std::string heading_;
};

CLI::Validator above_zero();
// Checks nothing, since the option takes lists or other values too. Completion offers these words.
CLI::Validator offering(const std::string& words);
void add_target(CLI::App& command, Request& request, bool sweeps);
void add_problem_options(CLI::App& command, Request& request, const std::string& repeatable);
void add_build_options(CLI::App& command, Request& request, const std::string& repeatable);
void add_verifying_options(CLI::App& command, Request& request);
void add_moving_options(CLI::App& command, Request& request);
void add_work_options(Options measuring, Request& request);
void add_html_option(Options output, Invocation& invocation);
void add_report_options(Options output, Invocation& invocation);

}  // namespace cldyno
