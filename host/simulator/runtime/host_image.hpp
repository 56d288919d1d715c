// An image in the host's memory, read and written as OpenCL's functions do. Its rows lie one after
// another, although a GPU may store it in tiles.
#pragma once

#include <array>

#include "model/access.hpp"
#include "model/plan.hpp"

namespace cldyno {

class HostImage {
 public:
  HostImage(const Buffer& buffer, ImageKind kind, std::byte* memory);

  // Does what the numbered ImageFunction does, and reports each pixel that it touches. `site` is
  // the first of the call's, and `sampler` is as ImageSampler::bits() gives it.
  void perform(std::uint32_t number, std::uint64_t sampler, const std::byte* coordinates,
               std::byte* value, Recorder& recorder, std::size_t site) const;

 private:
  using Colour = std::array<double, 4>;  // red, green, blue and alpha
  using Place = std::array<double, 3>;   // x first
  using Pixel = std::array<std::int64_t, 3>;

  [[nodiscard]] Colour read(std::uint64_t sampler, Place place, Recorder& recorder,
                            std::size_t site) const;
  void write(Place place, const Colour& colour, Recorder& recorder, std::size_t site) const;
  [[nodiscard]] std::int64_t layers() const { return size_.at(sampled_axes_); }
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
