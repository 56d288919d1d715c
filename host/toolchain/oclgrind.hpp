// Running a worker under the Oclgrind simulator, and reading its log.
#pragma once

#include "model/inspection.hpp"
#include "model/program.hpp"

namespace cldyno {

// It repeats a report for every work-item, and stops reporting after this many.
constexpr std::int64_t max_oclgrind_reports = 100000;

// The words to put before the worker's command.
std::vector<std::string> oclgrind_launcher(const std::string& log_path, const Inspection& wanted);

// Oclgrind 21.10 takes lane 11 of every shuffle for uninitialised. False if clang cannot tell.
bool misleads_oclgrind(const Program& program, double timeout_seconds);

// One for each kind of fault and source line, in the order of the lines. They have no source text.
std::vector<Fault> faults_in_log(const std::string& log);

}  // namespace cldyno
