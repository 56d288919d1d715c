// The buffer for a standalone kernel's pointer argument. Its type comes from the signature, and its
// size from the binding.
#pragma once

#include "planner/configuration.hpp"

namespace cldyno {

// `global` is the size of the first launch that takes the buffer. Each guess adds a notice.
BufferSpec standalone_buffer(const std::string& name, const Parameter& parameter,
                             const Configuration& configuration, const std::vector<Value>& global,
                             std::optional<Scalar> viewed_as, Notices& notices);

}  // namespace cldyno
