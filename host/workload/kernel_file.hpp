// A kernel's description: the header of a .cl file, or an OpenMP entry of a workload.
#pragma once

#include <filesystem>

#include "model/workload.hpp"
#include "workload/document.hpp"
#include "workload/toml_writer.hpp"

namespace cldyno {

ElementType element_type(const TypeChoice& choice);
TypeChoice read_type(const Node& name);
ImageFormat read_image_format(const Node& text);
// These read and write the keys `type` and `image` of a table.
void read_formats(const Node& table, Kernel& kernel);
void write_formats(const Kernel& kernel, TomlWriter& toml);

// The source need not have a header.
Kernel parse_kernel(const std::string& source, const std::string& path);
// Loads source, a .clb file, or a raw payload.
Kernel load_kernel(const std::string& path);
Kernel read_openmp_kernel(const Node& table);

Kernel read_header(const Node& table, const std::filesystem::path& folder);
// Starts the table `name`, and writes the header into it.
void write_header(const Kernel& kernel, const std::string& name,
                  const std::filesystem::path& folder, TomlWriter& toml);

}  // namespace cldyno
