// Fitting the arrays in users' files to a workload's buffers.
#pragma once

#include <string>
#include <vector>

#include "model/plan.hpp"
#include "model/workload.hpp"

namespace cldyno {

// Returns the variables that the shapes of the files among `fills` set, except the `fixed` ones.
Bindings sizes_from_files(const Workload& workload, const Bindings& fills, const Bindings& fixed);

// Checks that the file can fill the buffer, and adds notices of what is converted or repeated.
Fill fit_file(const BufferSpec& spec, const Buffer& buffer, const std::string& path,
              std::vector<std::string>& notices);

}  // namespace cldyno
