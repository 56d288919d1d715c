// How much memory the host has left.
#pragma once

namespace cldyno {

// Returns how much this process could still allocate, within its control group's limit.
double available_memory_bytes();

}  // namespace cldyno
