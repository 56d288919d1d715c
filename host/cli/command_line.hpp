// The command line, parsed into plain values.
#pragma once

#include <string>
#include <vector>

#include "study/request.hpp"

namespace cldyno {

struct Invocation {
  std::string command;  // empty if help or the version was asked for, and has been printed
  std::vector<std::string> words;
  Request request;
  std::string json_path, csv_path;
  bool in_process = false;
};

Invocation parse_command_line(int argc, char** argv);

}  // namespace cldyno
