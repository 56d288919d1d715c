// A buffer's values from a file, whatever the file's type, byte order and order of axes.
#pragma once

#include "data/fill_source.hpp"

namespace cldyno {

Source file_source(const Buffer& buffer);

// Writes one lane of a run to every `stride`th scalar at `target`, bit for bit.
using Copy =
    std::function<void(const Run& run, std::int64_t lane, std::byte* target, std::int64_t stride)>;
// Returns an exact Copy if the buffer is filled from a file of its own type, and otherwise an empty
// function. Going through doubles would lose the low bits of 64-bit integers.
Copy file_copy(const Buffer& buffer);

}  // namespace cldyno
