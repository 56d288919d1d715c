// This process: its clock, its cores and its system.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cldyno {

// Returns the time on a monotonic clock that all processes of the machine share.
double now_seconds();
double process_start_seconds();
// Returns the processor time that all threads of this process have used.
double processor_seconds();
// Returns how long the threads of this process have waited for a core, or 0 if that is not known.
double seconds_waiting_for_cores();
// Returns the current time in the form "2026-01-31T12:00:00Z".
std::string utc_now();

std::filesystem::path executable_path();
// Returns one of cldyno's own libraries, or an empty path. It is beside the program in a build
// folder, and under lib/ when installed.
std::filesystem::path own_library(const std::string& name);
// Returns this distribution's name for one of Debian's packages.
std::string package_name(const std::string& debian_name,
                         const std::string& os_release = "/etc/os-release");

// Returns the number of cores in the affinity mask that the process started with.
int usable_cores();
std::vector<int> usable_core_ids();
// Sleeps for `seconds`, and returns the fraction of that time in which those cores were not idle.
double load_of_cores(double seconds);
// With OMP_PROC_BIND set, libgomp pins the first thread to one core before main(), and every
// thread and child would inherit that. This undoes it for the calling thread.
void use_all_cores();

}  // namespace cldyno
