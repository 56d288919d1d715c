// Libraries pass floats through uchar* and void*. An .npy file's type says what they really are.
#pragma once

#include "planner/configuration.hpp"
#include "source/program_code.hpp"

namespace cldyno {

// Returns the types that the files of a standalone kernel imply for its byte pointers, by name.
std::map<std::string, Scalar> implied_types(const Configuration& configuration,
                                            const std::vector<Parameter>& parameters,
                                            const ProgramCode& code, Notices& notices);

}  // namespace cldyno
