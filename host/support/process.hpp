// This process: its clock and its cores.
#pragma once

#include <filesystem>
#include <string>

namespace cldyno {

// On a monotonic clock that all processes of the machine share.
double now_seconds();
double process_start_seconds();
// Of all its threads.
double processor_seconds();
// "2026-01-31T12:00:00Z"
std::string utc_now();

std::filesystem::path executable_path();

// The cores that the process was started with.
int usable_cores();
// With OMP_PROC_BIND set, libgomp pins the first thread to one core before main(), and every
// thread and child would inherit that. This undoes it for the calling thread.
void use_all_cores();

}  // namespace cldyno
