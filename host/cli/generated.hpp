// The files that are generated from the definition of the command line.
#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace cldyno {

std::string man_page(const CLI::App& app);
std::string bash_completion(const CLI::App& app);

}  // namespace cldyno
