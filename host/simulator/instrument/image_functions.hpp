// OpenCL C's image functions, for a kernel that runs on the host. The language cannot look inside
// an image, so they are written in LLVM, and hand their arguments to a HostImage.
#pragma once

#include "model/access.hpp"
#include "model/element.hpp"
#include "toolchain/llvm/llvm_module.hpp"

namespace cldyno {

// A call of an image function has a site for each size of pixel: 1, 2, 4, 8 and 16 bytes.
constexpr std::size_t sites_per_image_call = 5;

enum class ImageVerb { read, write, size, layers };

// An ImageFunction travels as a number. The value is a pixel's colour, or the sizes from one axis
// on.
struct ImageFunction {
  ImageVerb verb = ImageVerb::read;
  Scalar value = Scalar::i32, coordinate = Scalar::i32;
  std::size_t first_axis = 0;

  [[nodiscard]] std::uint32_t number() const {
    return static_cast<std::uint32_t>(verb) | static_cast<std::uint32_t>(value) << 8 |
           static_cast<std::uint32_t>(coordinate) << 16 |
           static_cast<std::uint32_t>(first_axis) << 24;
  }
  static ImageFunction numbered(std::uint32_t number) {
    return {static_cast<ImageVerb>(number & 255), static_cast<Scalar>(number >> 8 & 255),
            static_cast<Scalar>(number >> 16 & 255), number >> 24};
  }
};

constexpr const char* sampler_maker = "__translate_sampler_initializer";
inline bool is_image_function(const std::string& symbol) {
  return symbol.find("ocl_image") != std::string::npos || symbol == sampler_maker;
}
// Returns whether the function loads or stores pixels, and nothing for any other.
std::optional<AccessKind> image_access(const std::string& symbol);

// Returns the definition for a declared image function, and nothing for any other.
std::optional<std::string> image_definition(const LlvmFunction& declared);

}  // namespace cldyno
