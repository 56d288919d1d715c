// Reading the options that are the same for every row.
#pragma once

#include <string>
#include <utility>

#include "engine/experiment.hpp"
#include "planner/planner.hpp"

namespace cldyno {

Configuration common_setup(const Request& request);

// Adds what the options say of the problem and of its verification.
void apply_options(const Request& request, Workload& workload);
// Adds --type, and --arguments or --source for a bare payload.
void apply_options(const Request& request, Kernel& kernel);

// NAME=VALUE. Without an equals sign the name is empty.
std::pair<std::string, std::string> split_binding(const std::string& text);
std::int64_t whole_number(const std::string& text, std::int64_t otherwise);

// The value of an option such as --threads, named without its dashes.
std::int64_t parse_count(const std::string& option, const std::string& text);

}  // namespace cldyno
