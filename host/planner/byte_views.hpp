// Libraries pass floats through uchar* and void*. An .npy file's type says what they really are.
#pragma once

#include "planner/configuration.hpp"

namespace cldyno {

// Returns the types that the files of a standalone kernel imply for its byte pointers, by name.
// `code` is all that the compiler reads.
std::map<std::string, Scalar> implied_types(const Configuration& configuration,
                                            const std::vector<Parameter>& parameters,
                                            const std::string& code, Notices& notices);

}  // namespace cldyno
