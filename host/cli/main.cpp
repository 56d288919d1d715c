// The program is both the command that users type and the worker that it spawns.
#include "cli/console.hpp"
#include "support/caller.hpp"
#include "support/interrupt.hpp"
#include "worker/protocol.hpp"
#include "worker/server/service.hpp"

int main(int argc, char** argv) {
  cldyno::occupy_standard_streams();
  cldyno::handle_interrupts();
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 1 && words.front() == cldyno::worker_command) cldyno::serve_parent();
  cldyno::end_with_caller();
  return static_cast<int>(cldyno::run_command_line(words));
}
