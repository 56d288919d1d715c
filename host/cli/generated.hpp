// The files that are generated from the definition of the command line.
#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace cldyno {

std::string man_page(const CLI::App& app);
std::string bash_completion(const CLI::App& app);
// Returns JSON for the Python package. Each command has a row for each of its options: the name,
// the placeholder of its value, and whether it can be repeated.
std::string options_json(const CLI::App& app);

}  // namespace cldyno
