// Launching a replacement in place of the application's kernel. The replacement is a twin: a second
// kernel object that gets the same arguments, so the application's own objects stay as they are.
#pragma once

#include "recorder/tracked_programs.hpp"
#include "recorder/tracked_queues.hpp"

namespace cldyno::recorder {

// Returns the replacement that applies to this launch. If none does, `reason` says why.
const Entries* find_replacement(const Api& api, const TrackedQueue& queue,
                                const TrackedKernel& kernel, const Geometry& geometry,
                                Swap& reason);

// Returns the twin with the kernel's present arguments, or null if the driver refuses it. The
// caller holds the kernel's `twin_mutex`.
cl_kernel ready_twin(const Api& api, const TrackedQueue& queue, cl_kernel original,
                     TrackedKernel& kernel, const Entries& replacement);

}  // namespace cldyno::recorder
