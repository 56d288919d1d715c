// The little that cldyno reads in clang's LLVM text.
#pragma once

#include "model/program.hpp"

namespace cldyno {

// From the kernels' metadata.
Signature signature_in_llvm(const std::string& text);

// Whether any shuffle or swizzle of vectors picks this lane.
bool shuffles_lane(const std::string& text, int lane);

// A global array of 64-bit integers.
std::vector<std::uint64_t> array_in_llvm(const std::string& text, const std::string& name);

}  // namespace cldyno
