// The commands. Each only wires other folders together.
#pragma once

#include "cli/command_line.hpp"
#include "support/error.hpp"

namespace cldyno {

Exit devices_command(const Invocation& invocation);
Exit list_command(const Invocation& invocation);
Exit copy_command(const Invocation& invocation);
// `run` is a `compare` of one row.
Exit compare_command(const Invocation& invocation);
Exit compile_command(Invocation invocation);
Exit check_command(const Invocation& invocation);
Exit tune_command(const Invocation& invocation);
Exit peaks_command(const Invocation& invocation);
Exit analyze_command(const Invocation& invocation);
Exit report_command(const Invocation& invocation);

}  // namespace cldyno
