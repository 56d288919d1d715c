// The image that a standalone kernel's argument gets.
#pragma once

#include "planner/configuration.hpp"

namespace cldyno {

// Returns the format that --image or its file gives to an image, if either does.
std::optional<ImageFormat> given_format(const std::string& name, const Parameter& parameter,
                                        const Configuration& configuration);

// `global` is its launch's size, and `usual` the first format that any image is given.
BufferSpec standalone_image(const std::string& name, const Parameter& parameter,
                            const Configuration& configuration, const std::vector<Value>& global,
                            const std::optional<ImageFormat>& usual, Notices& notices);

}  // namespace cldyno
