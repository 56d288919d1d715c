// Starting another program, and ending it.
#pragma once

#include <sys/types.h>
#include <string>
#include <utility>
#include <vector>

namespace cldyno {

// In a process group of its own, which an interrupt ends. `descriptors` pairs one of ours with the
// number that it gets there. An empty environment means ours. Sets errno and returns 0 on failure.
pid_t spawn_program(const std::string& path, std::vector<std::string> arguments,
                    std::vector<std::string> environment,
                    const std::vector<std::pair<int, int>>& descriptors);

// Kills the group, and returns the status from waitpid. A program that is already dying keeps its
// own.
int end_program(pid_t pid);

}  // namespace cldyno
