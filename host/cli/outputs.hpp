// Where a command's report goes: the terminal, and the files that options name.
#pragma once

#include <memory>

#include "cli/command_line.hpp"
#include "model/report.hpp"
#include "model/runner.hpp"

namespace cldyno {

class Outputs {
 public:
  // Throws now if a file could not be written at the end.
  explicit Outputs(const Invocation& invocation);

  [[nodiscard]] bool any_file() const { return !destinations_.empty(); }
  // An incomplete report, to the files that can be written again.
  void save(Report report) const;
  // The text, then why rows failed, then the files.
  void finish(Report report) const;

 private:
  // A saved report keeps the version, the time and the command of its own run.
  void stamp(Report& report) const;

  struct Destination {
    std::string path;
    std::string (*render)(const Report&);
  };

  const Invocation& invocation_;
  std::vector<Destination> destinations_;
  std::string started_;
};

// For a command whose result is only text: prints it, and writes it for --html.
void show_text(const Invocation& invocation, const std::string& text);

// Throws if two outputs are one file, or if one would replace a file that the command reads.
void check_distinct(const Invocation& invocation);

std::unique_ptr<Runner> make_runner(const Invocation& invocation);

}  // namespace cldyno
