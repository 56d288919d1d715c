// The buffer for a bare kernel's pointer argument: its type from the signature, and its size from
// the binding.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

// `global` is that of the first launch that takes it. What had to be assumed gets a notice.
BufferSpec bare_buffer(const std::string& name, const Parameter& parameter,
                       const Configuration& setup, const std::vector<Formula>& global,
                       std::vector<std::string>& notices);

}  // namespace cldyno
