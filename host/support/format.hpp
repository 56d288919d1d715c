// Declares fmt::format, through the lightest header of fmt that has it.
#pragma once

#include <fmt/core.h>
#if FMT_VERSION >= 110000
#include <fmt/format.h>
#endif
