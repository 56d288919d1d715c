// Checking that a kernel has left its inputs as they were.
#pragma once

#include <map>
#include "worker/server/buffer_reader.hpp"

namespace cldyno {

// Throws if the kernel has changed a buffer that is neither an output nor swapped. With
// `declared_const` it checks the buffers that the kernel declares read-only, which a cast can still
// change. Otherwise it checks the others. `hashes` remembers each input by its content key, since a
// hash takes less time than filling the input again.
void check_inputs_kept(const BufferReader& read, const Plan& plan,
                       const std::vector<Buffer>& buffers, bool declared_const,
                       std::map<std::string, std::uint64_t>& hashes);

}  // namespace cldyno
