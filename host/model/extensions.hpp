// Telling a kernel that needs an extension, or a later language, from one that has a mistake.
#pragma once

#include "model/program.hpp"

namespace cldyno {

// Throws the Error of an unsupported kernel, if an error in the log of its failed build is about an
// extension that the device lacks. `features` are as in Device.
void refuse_missing_extension(const std::string& path, const std::string& log,
                              const std::string& device_name,
                              const std::vector<std::string>& features);

// Throws the Error of a failed build, if the program names no version of OpenCL C and an error in
// its log is about a function of a later one than 1.2. `language` is the -cl-std to advise.
void refuse_old_language(const Program& program, const std::string& log,
                         const std::string& language, const std::vector<std::string>& features);

}  // namespace cldyno
