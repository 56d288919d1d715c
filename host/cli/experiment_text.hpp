// The text of the options that describe an experiment, and the one place that parses it.
#pragma once

#include "engine/expand/experiment.hpp"

namespace cldyno {

// CLI11 fills this. It never leaves the command line's folder.
struct ExperimentText {
  std::string target, workload;
  std::vector<std::string> values;  // positional ones, and NAME=VALUE
  std::vector<std::string> devices, kernels;
  std::string preset, steps, swap, items, flops, bytes;
  std::vector<std::string> types, images;

  std::vector<std::string> defines, include_folders, preludes, build_options, require;
  std::vector<std::string> entries, globals, locals,
      offsets;  // the last three for all entries, or for each
  std::string denormals, routes, arguments, source;
  std::string threads, partitions, buffers, queues, chunks;

  std::string verify = "quick";
  std::string reference, outputs, tolerance, ulp, checker;
  std::vector<std::string> expect, rtol, atol, match, saves;
  std::string slice;

  double timeout_seconds = 60;
  bool no_cache = false, no_check = false, no_tuned = false, nearest_tuned = false,
       cold_caches = false, strict = false;
};

// How many configurations a command takes.
enum class Sweeps {
  no,       // exactly one, as `run` does
  defines,  // one for each size, and -D may have lists, as for `tune`
  yes,
};

// `command` is the command's name, for messages.
Experiment parse_experiment(const ExperimentText& text, const std::string& command, Sweeps sweeps);

}  // namespace cldyno
