// Ctrl-C and other requests to stop: end the workers, remove what is half written, and exit.
#pragma once

#include <sys/types.h>

#include <string>

namespace cldyno {

void handle_interrupts();

// `child` leads a process group of its own.
void stop_on_interrupt(pid_t child);
void forget_child(pid_t child);
// One file at a time; an empty path clears it.
void remove_on_interrupt(const std::string& path);
// One folder, with all that it holds.
void remove_folder_on_interrupt(const std::string& path);

}  // namespace cldyno
