// An image in the host's memory, read and written as OpenCL's functions do. Its rows lie one after
// another, although a GPU may store it in tiles.
#pragma once

#include <array>

#include "model/access.hpp"
#include "model/plan.hpp"

namespace cldyno {

class HostImage {
 public:
  using Colour = std::array<double, 4>;  // red, green, blue and alpha
  using Place = std::array<double, 3>;   // x first

  // A call of an image function has a site for each size of pixel: 1, 2, 4, 8 and 16 bytes.
  static constexpr std::size_t sites_per_call = 5;

  HostImage(const Buffer& buffer, ImageKind kind, std::byte* memory);

  // These report each pixel that they touch. `site` is the first of the call's, and `sampler` is as
  // ImageSampler::bits() gives it.
  [[nodiscard]] Colour read(std::uint64_t sampler, Place place, Recorder& recorder,
                            std::size_t site) const;
  void write(Place place, const Colour& colour, Recorder& recorder, std::size_t site) const;

  [[nodiscard]] std::int64_t size(std::size_t axis) const { return size_.at(axis); }
  [[nodiscard]] std::int64_t layers() const { return size_.at(sampled_axes_); }

 private:
  using Pixel = std::array<std::int64_t, 3>;

  // Returns null for a pixel outside the image.
  std::byte* touch(const Pixel& pixel, Recorder& recorder, std::size_t site) const;
  [[nodiscard]] Colour decode(const std::byte* pixel) const;

  std::byte* memory_;
  ElementType type_;
  std::size_t pixel_bytes_;
  Pixel size_{1, 1, 1};
  std::size_t sampled_axes_;        // an array's layer comes after them
  std::vector<std::size_t> slots_;  // each channel's place in a Colour
  std::vector<Field> packed_;
  double unit_;  // the stored value that stands for 1
  bool normalised_, grey_;
};

}  // namespace cldyno
