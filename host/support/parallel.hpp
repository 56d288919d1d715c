// Loops spread over all cores. They use plain threads that sleep when idle. OpenMP's threads spin,
// which would slow an OpenCL CPU device in the same process.
#pragma once

#include <cstdint>
#include <functional>

namespace cldyno {

// Calls body(begin, end) over [0, count) in pieces of `grain`. Loops don't nest.
void parallel_for(std::int64_t count, std::int64_t grain,
                  const std::function<void(std::int64_t, std::int64_t)>& body);

// Calls body(0), ... body(count - 1), each on a new thread, and throws what the first one throws.
void on_threads(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace cldyno
