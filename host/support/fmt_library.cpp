// The compiled part of fmt. The system's libfmt would load the system's libstdc++, which keeps some
// drivers from loading. So only this file sees fmt's definitions. It emits those that others call.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

[[gnu::used]] std::string (*const emit_vformat)(fmt::string_view, fmt::format_args) = fmt::vformat;
[[gnu::used]] void (*const emit_vprint)(fmt::string_view, fmt::format_args) = fmt::vprint;
