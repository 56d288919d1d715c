// OpenCL C's image functions, for a kernel that runs on the host. The language cannot look inside
// an image, so they are written in LLVM, and hand their arguments to a HostImage.
#pragma once

#include "simulator/host_image.hpp"

namespace cldyno {

inline bool is_image_function(const std::string& symbol) {
  return symbol.find("ocl_image") != std::string::npos;
}
// Returns whether the function loads or stores pixels, and nothing for any other.
std::optional<AccessKind> image_access(const std::string& symbol);

// Returns the definition for a line that declares an image function, and any other line as it is.
std::string with_image_function_defined(const std::string& line);
constexpr std::string_view image_declarations =
    "declare void @cldyno_image_site(i32)\ndeclare void @cldyno_image(i32, i64, i64, i64, i64)\n";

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
