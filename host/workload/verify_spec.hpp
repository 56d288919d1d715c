// The keys that say how a workload is verified.
#pragma once

#include <filesystem>

#include "model/workload.hpp"
#include "workload/document.hpp"
#include "workload/toml_writer.hpp"

namespace cldyno {

// Reads the table [verify]. Paths in it start from `folder`.
VerifySpec read_verify(const Node& table, const std::vector<std::string>& buffers,
                       const std::filesystem::path& folder);
void write_verify(const VerifySpec& verify, const std::filesystem::path& folder, TomlWriter& toml);
// These read and write only the keys `tolerance`, `ulp`, `rtol`, `atol` and `match`. The names of
// buffers are not checked.
void read_bounds(const Node& table, VerifySpec& verify);
void write_bounds(const VerifySpec& verify, TomlWriter& toml);

// Parses FILE or FILE:ENTRY.
Reference kernel_reference(const std::string& text);
// Parses a program, which may be followed by its arguments. A word that names a file in `folder`
// becomes that file's path.
std::vector<std::string> checker_command(const std::string& text,
                                         const std::filesystem::path& folder);

}  // namespace cldyno
