// The command line, parsed into plain values.
#pragma once

#include <string>
#include <vector>

#include "engine/experiment.hpp"

namespace cldyno {

struct Invocation {
  std::string command;  // empty if help, the version or a generated file was asked for, and has
                        // been printed

  Request request;
  std::string json_path, csv_path, html_path, trace_path, t4_path;
  std::vector<std::string> reports;  // to read
  std::string folder;                // to copy to
  bool names_only = false;
  bool fail_on_slowdown = false;
  double threshold_percent = 5;
  bool in_process = false;
  std::vector<std::string> ignored;
};

Invocation parse_command_line(int argc, char** argv);

}  // namespace cldyno
