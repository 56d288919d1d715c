// The groups of options that describe an experiment. Each command takes those that suit it.
#pragma once

#include "cli/experiment_text.hpp"
#include "cli/options.hpp"
#include "engine/comparison.hpp"

namespace cldyno {

void add_target(CLI::App& command, ExperimentText& text, Sweeps sweeps);
void add_problem_options(CLI::App& command, ExperimentText& text, Sweeps sweeps);
void add_build_options(CLI::App& command, ExperimentText& text, Sweeps sweeps);
Options add_verifying_options(CLI::App& command, ExperimentText& text);
void add_no_check(Options group, bool& no_check);
void add_placement_options(CLI::App& command, ExperimentText& text);
void add_work_options(Options group, ExperimentText& text);

// The options that `run`, `compare` and `analyze` have in common.
struct MeasuringOptions {
  // Returns the group of output options, to which the command may add.
  Options add_to(CLI::App& command, Sweeps sweeps);
  // Parses the experiment, and has it keep what the report files will need.
  [[nodiscard]] Experiment experiment(const std::string& command, Sweeps sweeps) const;
  [[nodiscard]] std::unique_ptr<Runner> make_runner() const;

  ExperimentText text;
  ComparisonOptions comparison;
  ReportFiles files;
  bool in_process = false;
};

// Without `words`, a failure is given no command that reproduces it.
SessionOptions session_options(const ExperimentText& text, const ReportFiles& files,
                               const std::vector<std::string>& words);

}  // namespace cldyno
