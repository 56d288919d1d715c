// Where a command's report goes: the terminal, and the files that options name.
#pragma once

#include "model/report.hpp"

namespace cldyno {

// An empty path is not written, and "-" is standard output.
struct ReportFiles {
  std::string json, csv, html, trace, t4, markdown;
  std::string winners;  // its extension gives its format
  bool phases = false;  // the text says where the time went

  [[nodiscard]] bool take_standard_output() const;
};

// The files that a command writes besides its report.
struct OtherOutputs {
  std::vector<Save> saves{};
  std::string workload{}, code{};
};

// Call this before any file is read, so that reading one of these fails. It throws if two outputs
// are one file, or if one would replace a source file.
void claim_outputs(const ReportFiles& files, const OtherOutputs& others = {});

class Outputs {
 public:
  // Throws now if a file could not be written at the end. `words` are the command as typed.
  Outputs(const ReportFiles& files, std::vector<std::string> words,
          const OtherOutputs& others = {});

  [[nodiscard]] bool any_file() const { return !destinations_.empty(); }
  // Writes an incomplete report, to those files that can be written again.
  void save(Report report) const;
  // Prints the text and the reasons for failures, and then writes the files.
  enum class Text { standard_output, none };
  void finish(Report report, Text text = Text::standard_output) const;

  // Writes the winners of the report's searches, if that was asked for and there are any.
  void export_winners(const Report& report) const;

 private:
  // Adds the version, the time and the command, unless the report is a saved one that has its own.
  void stamp(Report& report) const;

  struct Destination {
    std::string path;
    std::string (*render)(const Report&);
  };

  std::vector<std::string> words_;
  std::vector<Destination> destinations_;
  std::string winners_;
  std::string started_;
  bool phases_;
};

// Prints the result of a command that has only text, and writes it as a page for --html.
void show_text(const ReportFiles& files, const std::string& title, const std::string& text);

// Returns the command as a shell would take it.
std::string shell_command(const std::vector<std::string>& words);

}  // namespace cldyno
