// Messages about an output that differs from what is expected.
#pragma once

#include "worker/server/verification.hpp"

namespace cldyno {

// Returns the words that say which run a check judged, such as "after 3 steps".
std::string occasion_of(const Check& check);

// Says where the first mismatch is, how many there are, how large they are, and where they cluster.
// `form` is the output as it was compared.
std::string describe_mismatches(const Buffer& form, Match match, const Differences& found,
                                const Bound& bound, const std::string& occasion);

// Returns the option that would let the mismatches pass, such as "--rtol 2e-4".
std::string passing_option(const Differences& found);

}  // namespace cldyno
