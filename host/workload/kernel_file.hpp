// A kernel's description: the header of a .cl file, or an OpenMP entry of a workload.
#pragma once

#include <filesystem>

#include "workload/document.hpp"
#include "workload/toml_writer.hpp"

namespace cldyno {

ElementType element_type(const Formula& name);

// From source text, with or without a header.
Kernel parse_kernel(const std::string& source, const std::string& path);
// Source, a .clb file, or a bare payload.
Kernel load_kernel(const std::string& path);
Kernel read_openmp_kernel(const Node& table);

Kernel read_header(const Node& table, const std::filesystem::path& folder);
// Into the table `name`, as write_launch does.
void write_header(const Kernel& kernel, const std::string& name,
                  const std::filesystem::path& folder, TomlWriter& toml);

}  // namespace cldyno
