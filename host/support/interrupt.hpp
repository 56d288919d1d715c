// Ctrl-C and other requests to stop: end the workers, remove what is half written, and exit.
#pragma once

#include <sys/types.h>

#include <string>

namespace cldyno {

void handle_interrupts();
// Gives the signals that handle_interrupts() changed the dispositions that the process started
// with, so that a child can inherit those.
void restore_signals();

// Registers a child to be stopped on an interrupt. It must lead a process group of its own.
void stop_on_interrupt(pid_t child);
void forget_child(pid_t child);
// Registers a file to be removed on an interrupt, in place of the last one. An empty path clears
// it.
void remove_on_interrupt(const std::string& path);
// Registers a folder to be removed with its contents on an interrupt, in place of the last one.
void remove_folder_on_interrupt(const std::string& path);

}  // namespace cldyno
