// Telling a kernel that needs an extension from one that has a mistake.
#pragma once

#include <string>
#include <vector>

namespace cldyno {

// Throws the Error of an unsupported kernel, if an error in the log of its failed build is about an
// extension that the device lacks. `features` are as in Device.
void refuse_missing_extension(const std::string& path, const std::string& log,
                              const std::string& device_name,
                              const std::vector<std::string>& features);

}  // namespace cldyno
