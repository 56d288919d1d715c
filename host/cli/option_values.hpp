// From the text of one option to its typed value. A mistake is an Error that names the option.
#pragma once

#include "features/analyze/analyze.hpp"
#include "features/record/record.hpp"
#include "features/tune/tune_options.hpp"

namespace cldyno {

// Reads NAME=VALUE,VALUE,... or, for a positional value, VALUE,VALUE,...
NamedValues parse_binding(const std::string& text);
// Reads NAME or NAME=VALUE,VALUE,... The default value is 1.
NamedValues parse_define(const std::string& text);
// Splits at the commas outside brackets and quotes, and expands ranges. A path is never split.
std::vector<Value> parse_values(const std::string& name, const std::string& text);
// Reads the NAME=VALUE of an option such as --type. `example` is a value to show in the message.
std::pair<std::string, std::string> parse_named(const std::string& option, const std::string& text,
                                                std::string_view example);

// Reads a number from 1 to 4096, as --threads takes.
std::int64_t parse_count(const std::string& option, const std::string& text);

DeviceChoice parse_device(const std::string& text);
// `slice` is the text of --slice, which may be empty.
Save parse_save(const std::string& text, const std::string& slice);
// Reads NAME or NAME:TYPE, with a type such as int, float*, const float* or local float*.
Parameter parse_parameter(const std::string& text);
// Reads "90", "90s", "5min", "2h", "200trials" or "all".
Budget parse_budget(const std::string& text);
// Reads a size such as "500M" or "8G".
std::int64_t parse_size(const std::string& option, const std::string& text);
// Reads KERNEL or KERNEL:N, where the kernel may be a pattern or `all`.
CaptureRequest parse_capture(const std::string& text);
// Reads "L2=512K,L3=4M".
CacheSizes parse_caches(const std::string& text);

}  // namespace cldyno
