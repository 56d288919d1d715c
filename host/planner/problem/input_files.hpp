// Fitting the arrays and the pictures in users' files to a workload's buffers.
#pragma once

#include <string>
#include <vector>

#include "model/workload.hpp"

namespace cldyno {

// Returns the variables that the shapes of the files among `fills` set, except the `fixed` ones.
Bindings sizes_from_files(const Workload& workload, const Bindings& fills, const Bindings& fixed);

// Checks that the file can fill the buffer, and adds notices of what is converted or repeated.
Fill fit_file(const BufferSpec& spec, const Buffer& buffer, const std::string& path,
              std::vector<std::string>& notices);

// Returns whether the buffer takes the file's values as pixels. An image does, and so does a buffer
// of colours or of 16-bit grey that is filled from a PNG.
bool reads_pixels(const BufferSpec& spec, const std::string& path);

// These two are for an image with `rank` axes. Any further axis of the file has the channels.
Shape pixel_shape(const std::string& path, std::size_t rank);
ImageFormat format_in_file(const std::string& path, std::size_t rank);

}  // namespace cldyno
