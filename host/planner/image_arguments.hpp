// Passing a plan's buffers as images.
#pragma once

#include "planner/configuration.hpp"

namespace cldyno {

// Gives the buffer a format if it has none, and throws unless the device can take it as this kind
// of image. Whether the device lists the format is for the worker to find.
void fit_image(const Device& device, ImageKind kind, Buffer& buffer);

// Throws if the launches take one buffer as two kinds of memory object.
void check_image_kinds(const Plan& plan);

// Warns of each image that the source reads or writes only with functions that its format does not
// allow, since drivers then give garbage.
Notices unsuitable_image_formats(const Plan& plan);

}  // namespace cldyno
