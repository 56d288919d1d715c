// Images and samplers. On the host an image is a dense array of its stored values, so it is filled,
// compared and saved like any buffer.
#pragma once

#include "model/field.hpp"

namespace cldyno {

// These are image1d_t, image1d_buffer_t, image1d_array_t, image2d_t, image2d_array_t and image3d_t.
enum class ImageKind { none, line, line_buffer, line_array, plane, plane_array, volume };

ImageKind image_kind_of(std::string_view type);
std::string name_of(ImageKind kind);
// Returns how many axes the image has. An array's layers are one of them.
std::size_t rank_of(ImageKind kind);

// The names are OpenCL's, in lower case and without CL_.
struct ImageFormat {
  // Reads text such as "rgba,unorm_int8".
  static ImageFormat parse(const std::string& text);
  // Returns the format in which such elements are usually held. Integers of 8 and 16 bits are
  // normalised.
  static ImageFormat usual_for(ElementType type);
  // The codes are the values of OpenCL's constants, such as CL_RGBA. Not every pair has a format.
  static std::optional<ImageFormat> with_codes(std::uint64_t order, std::uint64_t type);

  [[nodiscard]] std::uint32_t order_code() const;
  [[nodiscard]] std::uint32_t type_code() const;
  [[nodiscard]] std::string text() const { return order + "," + type; }
  [[nodiscard]] ElementType element() const;
  // Returns a letter for each channel, in the order of memory, such as "bgra".
  [[nodiscard]] std::string channels() const;
  [[nodiscard]] bool is_normalised() const { return type.find("norm") != std::string::npos; }
  // Returns the channels of a format that packs a pixel into one integer, and else nothing.
  [[nodiscard]] std::vector<Field> packed_channels() const;

  std::string order = "rgba", type = "float";

  bool operator==(const ImageFormat&) const = default;
};

// Returns the largest value of an integer type, which stands for 1 in a normalised format.
double full_scale(Scalar scalar);

struct ImageSampler {
  enum class Addressing { none, clamp_to_edge, clamp, repeat, mirrored_repeat };

  // Reads text such as "linear+clamp+normalized", and throws for what the specification forbids.
  static ImageSampler parse(const std::string& text);

  // Returns the value that the sampler has in OpenCL C, which is a sum of CLK_ constants.
  [[nodiscard]] std::uint32_t bits() const;

  Addressing addressing = Addressing::clamp_to_edge;
  bool linear = false, normalised = false;
};

}  // namespace cldyno
