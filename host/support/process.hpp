// This process, with its clock, its cores and its system, and the programs that it starts.
#pragma once

#include <sys/types.h>
#include <filesystem>
#include <string>
#include <utility>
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

// Returns the list that exec takes, which ends in a null pointer.
std::vector<char*> pointers_to(std::vector<std::string>& texts);

// Starts a program in a process group of its own, which an interrupt kills. Each pair in
// `descriptors` is one of our descriptors and the number that it gets in the child. If
// `environment` is empty, the child inherits ours. On failure, it sets errno and returns 0.
pid_t spawn_program(const std::string& path, std::vector<std::string> arguments,
                    std::vector<std::string> environment,
                    const std::vector<std::pair<int, int>>& descriptors);

// Kills the process group, and returns the status from waitpid. A program that was already exiting
// keeps its own status.
int end_program(pid_t pid);

}  // namespace cldyno
