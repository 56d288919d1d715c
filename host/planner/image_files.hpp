// Reading a file as pixels: for an image, or from a PNG for a buffer of colours or of 16-bit grey.
#pragma once

#include "model/workload.hpp"

namespace cldyno {

// Returns whether the buffer takes the file's values as pixels.
bool reads_pixels(const BufferSpec& spec, const std::string& path);

// These two are for an image with `rank` axes. Any further axis of the file has the channels.
Shape pixel_shape(const std::string& path, std::size_t rank);
ImageFormat format_in_file(const std::string& path, std::size_t rank);

// This is fit_file() for a buffer that reads_pixels().
Fill fit_pixels(const Buffer& buffer, const std::string& path, std::vector<std::string>& notices);

}  // namespace cldyno
