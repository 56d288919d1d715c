// The host's cores as a device, on which the built-in OpenMP kernels run.
#pragma once

#include <map>
#include <memory>

#include "model/executor.hpp"
#include "support/pages.hpp"

namespace cldyno {

Device describe_host();

// With 0 threads, the executor uses all cores.
std::unique_ptr<Executor> make_openmp_executor(std::int64_t threads);

// Allocates the plan's device buffers. Timed and instrumented runs both get them here, so that they
// see the same alignment.
std::map<std::string, Pages> host_buffers(const Plan& plan);

}  // namespace cldyno
