// Libraries such as CLBlast keep their kernels in C++ raw strings, to #include them in host code.
#pragma once

#include <filesystem>
#include <string>

namespace cldyno {

// Returns the content of the text's raw strings, and the comments around them, on their own lines.
// OpenCL C has no raw strings, so a text without one is returned as it is.
std::string without_raw_string_wrapper(const std::string& text);

// Reads a file that a compiler is to get as source.
std::string read_kernel_source(const std::filesystem::path& path);

}  // namespace cldyno
