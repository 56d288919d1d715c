// This process: its clock, its cores, and loops spread over them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

namespace cldyno {

// On a monotonic clock that all processes of the machine share.
double now_seconds();
double process_start_seconds();
std::filesystem::path executable_path();

// The cores that the process was started with.
int usable_cores();
// With OMP_PROC_BIND set, libgomp pins the first thread to one core before main(), and every
// thread and child would inherit that. This undoes it for the calling thread.
void use_all_cores();

// Calls body(begin, end) over [0, count) in pieces of `grain`, on all cores. It uses plain threads
// because OpenMP's idle ones spin, which would slow an OpenCL CPU device in the same process.
void parallel_for(std::int64_t count, std::int64_t grain,
                  const std::function<void(std::int64_t, std::int64_t)>& body);

}  // namespace cldyno
