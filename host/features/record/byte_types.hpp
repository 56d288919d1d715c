// Recognising the reals that a library passes through a pointer to bytes. Compared as bytes, they
// would leave no room for another device's rounding.
#pragma once

#include <string_view>

#include "model/element.hpp"
#include "source/program_code.hpp"

namespace cldyno {

// Returns float or double if the code names that type, and the values that a launch wrote are
// plausible in it and in no other alignment. `before` is empty for an input, all of which counts.
std::optional<Scalar> reals_in_bytes(std::string_view before, std::string_view after,
                                     const ProgramCode& code);

}  // namespace cldyno
