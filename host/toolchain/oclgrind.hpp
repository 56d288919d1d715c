// Running a worker under the Oclgrind simulator, and reading its log.
#pragma once

#include "model/inspection.hpp"
#include "model/program.hpp"

namespace cldyno {

constexpr const char* oclgrind_remedy =
    "install the package oclgrind, or build Oclgrind from source where there is none, as on Debian "
    "13";

// Oclgrind repeats a report for every work-item, and is told to stop after this many.
constexpr std::int64_t max_oclgrind_reports = 100000;

// Returns the command-line words to put before the worker's command.
std::vector<std::string> oclgrind_launcher(const std::string& log_path, const Inspection& wanted);

// Returns whether the program would get false reports: Oclgrind 21.10 treats lane 11 of every
// shuffle as uninitialised. The result is false if clang cannot tell.
bool misleads_oclgrind(const Program& program, double timeout_seconds);

// Returns one Fault per source line and kind, in line order. Their source text is not filled in.
std::vector<Fault> faults_in_log(const std::string& log);

}  // namespace cldyno
