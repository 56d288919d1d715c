// Helpers for declaring options with CLI11, and for reading the declarations back.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/outputs.hpp"

namespace cldyno {

// Adds options under one heading of the help. Those under an empty heading are not shown.
class Options {
 public:
  Options(CLI::App& command, std::string heading)
      : command_(command), heading_(std::move(heading)) {}

  template <class T>
  CLI::Option* value(const std::string& name, const std::string& placeholder, T& target,
                     const std::string& help) {
    // Without allow_extra_args, a repeatable option would swallow the positional values after it.
    return command_.add_option(name, target, help)
        ->group(heading_)
        ->option_text(placeholder)
        ->allow_extra_args(false);
  }

  // Adds an option whose value is a number above 0.
  template <class T>
  void amount(const std::string& name, const std::string& placeholder, T& target,
              const std::string& help) {
    value(name, placeholder, target, help)->transform(above_zero());
  }

  void flag(const std::string& name, bool& target, const std::string& help) {
    command_.add_flag(name, target, help)->group(heading_);
  }

  void html(ReportFiles& files);
  void phases(ReportFiles& files);
  void exported_winners(ReportFiles& files);
  // Adds --json, --csv, --html, --markdown and --trace.
  void report_files(ReportFiles& files);

 private:
  static CLI::Validator above_zero();

  CLI::App& command_;
  std::string heading_;
};

// Shell completion offers these words. Nothing is checked, since the option also takes lists.
CLI::Validator offering(const std::string& words);

// Moves the options that most uses of a command need to the top of its help, if that is long.
void put_common_options_first(CLI::App& command);

std::vector<const CLI::App*> commands_of(const CLI::App& app);
// Returns the options that the help shows.
std::vector<const CLI::Option*> shown_options(const CLI::App& command);

}  // namespace cldyno
