// The buffers and images for a standalone kernel's arguments. Their types come from the signature
// and the files, and their sizes from the bindings.
#pragma once

#include "planner/configuration.hpp"
#include "source/program_code.hpp"

namespace cldyno {

// `global` is the size of the first launch that takes the buffer. Each guess adds a notice.
BufferSpec standalone_buffer(const std::string& name, const Parameter& parameter,
                             const Configuration& configuration, const std::vector<Value>& global,
                             std::optional<Scalar> viewed_as, Notices& notices);

// Returns the format that --image or its file gives to an image, if either does.
std::optional<ImageFormat> given_format(const std::string& name, const Parameter& parameter,
                                        const Configuration& configuration);

// `global` is its launch's size, and `usual` the first format that any image is given.
BufferSpec standalone_image(const std::string& name, const Parameter& parameter,
                            const Configuration& configuration, const std::vector<Value>& global,
                            const std::optional<ImageFormat>& usual, Notices& notices);

// Libraries pass floats through uchar* and void*. An .npy file's type says what they really are.
// Returns the types that the files of a standalone kernel imply for its byte pointers, by name.
std::map<std::string, Scalar> implied_types(const Configuration& configuration,
                                            const std::vector<Parameter>& parameters,
                                            const ProgramCode& code, Notices& notices);

}  // namespace cldyno
