// An image in the host's memory, read and written as OpenCL's functions do. Its rows lie one after
// another, although a GPU may store it in tiles.
#pragma once

#include <array>
#include <span>

#include "model/plan.hpp"

namespace cldyno {

// An observer makes the accesses, through pointers of its own kind.
class PixelMemory {
 public:
  virtual ~PixelMemory() = default;
  virtual const std::byte* read_pixel(std::uint64_t pointer, std::size_t bytes) = 0;
  virtual void write_pixel(std::uint64_t pointer, std::span<const std::byte> value) = 0;
  // Notes an access outside the image that no sampler defines. `pixel` has x first.
  virtual void miss_pixel(std::uint64_t /*image*/, const std::array<std::int64_t, 3>& /*pixel*/,
                          bool /*writes*/) {}
};

class HostImage {
 public:
  HostImage(const Buffer& buffer, ImageKind kind, std::uint64_t pointer);

  // Does what the numbered ImageFunction does. `sampler` is as ImageSampler::bits() gives it.
  void perform(std::uint32_t number, std::uint64_t sampler, const std::byte* coordinates,
               std::byte* value, PixelMemory& memory) const;

 private:
  using Colour = std::array<double, 4>;  // red, green, blue and alpha
  using Place = std::array<double, 3>;   // x first
  using Pixel = std::array<std::int64_t, 3>;

  [[nodiscard]] Colour read(std::uint64_t sampler, Place place, PixelMemory& memory) const;
  void write(Place place, const Colour& colour, PixelMemory& memory) const;
  [[nodiscard]] std::int64_t layers() const { return size_.at(sampled_axes_); }
  // Returns 0 for a pixel outside the image.
  [[nodiscard]] std::uint64_t pointer_to(const Pixel& pixel) const;
  [[nodiscard]] Colour decode(const std::byte* pixel) const;

  std::uint64_t pointer_;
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
