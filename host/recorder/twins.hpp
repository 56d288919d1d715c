// The kernel objects of the recorder's own. A replacement is a twin: a second kernel object that
// gets the same arguments, so the application's own objects stay as they are.
#pragma once

#include <span>

#include "recorder/replacement_rules.hpp"

namespace cldyno::recorder {

// A Launch is one that the application has asked for.
struct Launch {
  cl_kernel kernel;
  TrackedKernel& tracked;
  TrackedQueue& queue;
  Geometry geometry;
};

// In both of these, `copies` may give memory in the place of each argument's own. They return null
// if the driver refuses.

// Returns the twin with the launch's arguments. The caller holds the kernel's `twin_mutex`.
cl_kernel ready_twin(const Api& api, const Launch& launch, const Replacement& replacement,
                     const TwinLaunch& twin, std::span<const cl_mem> copies = {});
// Returns another object for the application's own kernel.
Owned<cl_kernel> second_original(const Api& api, const Launch& launch,
                                 std::span<const cl_mem> copies);

}  // namespace cldyno::recorder
