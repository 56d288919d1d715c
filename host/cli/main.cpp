#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "support/interrupt.hpp"
#include "worker/protocol.hpp"
#include "worker/server/child.hpp"

namespace cldyno {
namespace {

Exit dispatch(const Invocation& invocation) {
  if (invocation.command.empty()) return Exit::success;
  if (invocation.command == "devices") return devices_command(invocation);
  if (invocation.command == "list") return list_command(invocation);
  if (invocation.command == "copy") return copy_command(invocation);
  if (invocation.command == "compile") return compile_command(invocation);
  if (invocation.command == "check") return check_command(invocation);
  if (invocation.command == "tune") return tune_command(invocation);
  if (invocation.command == "peaks") return peaks_command(invocation);
  if (invocation.command == "analyze") return analyze_command(invocation);
  if (invocation.command == "report") return report_command(invocation);
  return compare_command(invocation);
}

Exit run_program(int argc, char** argv) {
  occupy_standard_streams();
  handle_interrupts();
  if (argc == 2 && std::string_view(argv[1]) == worker_command) serve_parent();
  try {
    return dispatch(parse_command_line(argc, argv));
  } catch (const Error& error) {
    print_error(error.what());
    return error.code();
  } catch (const std::bad_alloc&) {
    print_error("the host ran out of memory; use smaller sizes or free some memory");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return Exit::environment;
}

}  // namespace
}  // namespace cldyno

int main(int argc, char** argv) { return static_cast<int>(cldyno::run_program(argc, argv)); }
