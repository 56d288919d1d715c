// Starting another program, and ending it.
#pragma once

#include <sys/types.h>
#include <string>
#include <utility>
#include <vector>

namespace cldyno {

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
