// A smaller launch that stands for a large one: the work-groups at both ends of every axis. Macros
// give its work-items the ids that they have in the whole, so the kernel needs no change.
#pragma once

#include "model/plan.hpp"

namespace cldyno {

// With at most `width` groups on an axis. Each launch gets a program of its own.
Plan edge_groups_of(const Plan& whole, std::int64_t width);

// Summed over the launches.
std::int64_t group_count(const Plan& plan);

// A work-item's global id in the whole launch, from that in the smaller one.
Shape whole_id(const Launch& whole, std::int64_t width, Shape id);

}  // namespace cldyno
