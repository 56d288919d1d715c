// Everything that a command found. It is the only input of the renderers, which derive no figures.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/outcome.hpp"

namespace cldyno {

struct Rates {
  std::optional<double> items_per_second, flops_per_second, bytes_per_second;
};

// What a row that ran to its end was measured to do.
struct Measurement {
  std::int64_t steps_timed = 0;
  Timing seconds;  // medians over the samples
  double step_seconds = 0, first_result_seconds = 0;
  std::vector<double> samples;   // each one's `kernel` seconds
  std::optional<double> spread;  // the samples' robust deviation, as a share of their median
  Rates rates;
  std::optional<double> speedup;         // over the first row that ran
  std::optional<double> share_of_limit;  // of the limit row's bytes a second
  std::int64_t rank = 0;
};

struct Result {
  std::string id, workload, kernel, entry, unit;
  std::string label;  // the values that tell this row from others of the same kernel and device
  Device device;
  std::int64_t threads = 0;
  std::string build_options, preset;
  std::map<std::string, Number> variables;
  std::vector<std::string> headline;          // the variables that state the problem's size
  std::map<std::string, std::string> inputs;  // buffers that the user filled
  std::map<std::string, std::string> params;
  std::map<std::string, std::string> flags;  // options that change the experiment, where given
  Shape global, local;
  std::int64_t steps = 0;

  Status status = Status::unverified;
  Exit exit = Exit::success;
  std::string message;
  std::vector<Verdict> verdicts;
  std::vector<Summary> outputs;
  std::optional<Measurement> measurement;

  std::string source_path, source_hash;
  std::map<std::string, std::string> defines;
  bool flush_denormals = true;
};

struct Report {
  std::string version, started;
  std::vector<std::string> command;
  double wall_seconds = 0;
  std::vector<Phase> phases;
  std::vector<Result> results;
  std::vector<Result> limits;  // the rows that --limit adds
  std::vector<std::string> notices;
};

}  // namespace cldyno
