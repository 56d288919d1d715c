// What the user asked for, as typed. Lists that a comparison sweeps are not yet split.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cldyno {

struct Request {
  bool single = true;  // `run`: one row, and all of its steps

  bool narrow = true;  // the best device and its fastest kernel, unless others are named
  std::vector<std::string> words;  // the whole command
  std::string target;
  std::vector<std::string> values;  // positional ones, and NAME=VALUE
  std::vector<std::string> devices, kernels;
  std::string preset, steps;

  std::vector<std::string> entries, globals, locals;  // the last two for all entries, or for each
  std::string swap, items, flops, bytes;
  std::vector<std::string> types;
  std::string workload, arguments, source;
  std::string routes;
  bool no_cache = false, no_tuned = false;
  std::vector<std::string> require, defines, include_folders, build_options;
  std::string threads, partition, buffers, queue, chunks;
  std::string denormals;

  std::string verify = "quick";
  std::string reference, outputs, tolerance, ulp;
  std::vector<std::string> expect;
  std::string write_workload;
  std::string emit, output;
  bool raw = false;
  std::string search_budget, replay;
  std::int64_t seed = 1;
  bool restart = false;
  std::size_t seat = 0;  // among the ranks on this machine, which take the matching devices in turn
  std::vector<std::string> saves;
  std::string slice;

  double timeout_seconds = 60;
  double budget_seconds = 0;  // 0: the command's default
  std::int64_t samples = 0;   // 0: as many as the budget allows
  bool limit = false, cold_caches = false;
  bool draws = false, each_command = false;  // for a page, and for a trace

  std::string simulated_caches;
  double simulation_seconds = 20;
};

}  // namespace cldyno
