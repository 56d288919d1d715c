// OpenCL C's image functions, for a kernel that runs on the host. The language cannot look inside
// an image, so they are written in LLVM, and hand their arguments to a HostImage.
#pragma once

#include "simulator/host_image.hpp"
#include "toolchain/llvm/llvm_module.hpp"

namespace cldyno {

inline bool is_image_function(const std::string& symbol) {
  return symbol.find("ocl_image") != std::string::npos;
}
// Returns whether the function loads or stores pixels, and nothing for any other.
std::optional<AccessKind> image_access(const std::string& symbol);

// Returns the definition for a declared image function, and nothing for any other.
std::optional<std::string> image_definition(const LlvmFunction& declared);

// An ImageCall is what those definitions pass to cldyno_image().
struct ImageCall {
  std::uint32_t function;
  const HostImage* image;
  std::uint64_t sampler;
  const std::byte* coordinates;
  std::byte* value;
};
void perform(const ImageCall& call, Recorder& recorder, std::size_t site);

}  // namespace cldyno
