// The launches of a step: their programs, their order and their kernel functions.
#pragma once

#include <span>

#include "planner/planner.hpp"

namespace cldyno {

// All but the arguments. The plan has its first program.
void plan_sequence(const Workload& workload, const Configuration& setup, Draft& draft);

// The kernel function of each launch, whose name it sets. There is a signature for each program.
std::vector<Entry> choose_entries(const Configuration& setup, std::span<const Signature> signatures,
                                  Draft& draft);

// The kernel function of that name, or with no name the only one.
const Entry& choose_entry(const Program& program, const Signature& entries,
                          const std::string& name);

}  // namespace cldyno
