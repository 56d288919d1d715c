// The little that cldyno reads in clang's LLVM text.
#pragma once

#include "model/program.hpp"

namespace cldyno {

// Reads the kernels' signatures from their metadata.
Signature signature_in_llvm(const std::string& text);

// Returns whether any vector shuffle or swizzle picks this lane.
bool shuffles_lane(const std::string& text, int lane);

// Returns the values of the named global array of 64-bit integers.
std::vector<std::uint64_t> array_in_llvm(const std::string& text, const std::string& name);

// Returns the size of the __local variables that a kernel declares. Structs are not counted.
std::int64_t local_bytes_in_llvm(const std::string& llvm, const std::string& entry);

}  // namespace cldyno
