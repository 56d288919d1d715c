// A kernel file as the reference. It is resolved like the kernel under test, in that one's place.
#pragma once

#include "planner/planner.hpp"

namespace cldyno {

bool names_kernel_file(const Formula& reference);

// Does nothing for another kind of reference. Adds its programs to the plan's.
void draft_reference(const Workload& workload, const Configuration& setup, Draft& draft);

// Its kernel function for each of its launches.
std::vector<Entry> choose_reference_entries(const std::vector<Signature>& signatures, Draft& draft);

void bind_reference(const std::vector<Signature>& signatures, Draft& draft);

}  // namespace cldyno
