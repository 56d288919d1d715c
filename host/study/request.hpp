// What the user asked for, as typed. Lists that a comparison sweeps are not yet split.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cldyno {

struct Request {
  bool single = true;  // `run`: one row, and all of its steps

  std::string target;
  std::vector<std::string> values;  // positional ones, and NAME=VALUE
  std::vector<std::string> devices, kernels;
  std::string preset, steps;

  std::string entry, global, local;
  std::vector<std::string> require, defines, include_folders, build_options;
  std::string threads, partition, buffers, queue, chunks;
  std::string denormals = "flush";

  std::string verify = "quick";
  std::vector<std::string> saves;
  std::string slice;

  double timeout_seconds = 60;
  double budget_seconds = 0;  // 0: the command's default
  std::int64_t samples = 0;   // 0: as many as the budget allows
  bool limit = false, cold_caches = false;
};

}  // namespace cldyno
