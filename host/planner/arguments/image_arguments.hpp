// Passing a plan's buffers as images.
#pragma once

#include "planner/configuration.hpp"
#include "source/program_code.hpp"

namespace cldyno {

// Gives the buffer a format if it has none, and throws unless the device can take it as this kind
// of image. Whether the device lists the format is for the worker to find.
void fit_image(const Device& device, ImageKind kind, Buffer& buffer);

// Throws if the launches take one buffer as two kinds of memory object.
void check_image_kinds(const Plan& plan);

// If the kernel calls only functions on an image that are undefined for its format, such as
// read_imageui on a normalised one, this returns a format for which they are defined.
std::optional<ImageFormat> suitable_format(const ProgramCode::Uses& uses,
                                           const ImageFormat& format);
// Throws for such an image if all its uses are known, since drivers give garbage or zeros.
void check_image_functions(const Plan& plan);

}  // namespace cldyno
