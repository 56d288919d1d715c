// A smaller launch that stands for a large one: the work-groups at both ends of every axis. Macros
// give its work-items the ids that they have in the whole, so the kernel needs no change.
#pragma once

#include "model/plan.hpp"

namespace cldyno {

// Returns the plan with at most `width` work-groups on each axis. Each launch gets its own program.
Plan edge_groups_of(const Plan& whole, std::int64_t width);

// Counts the work-groups of all launches.
std::int64_t group_count(const Plan& plan);

// Converts a work-item's global id in the smaller launch to its id in the whole one.
Shape whole_id(const Launch& whole, std::int64_t width, Shape id);

}  // namespace cldyno
