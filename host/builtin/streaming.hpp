// The loop of every kernel that streams through its arrays.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cstdint>

#include "builtin/memory.hpp"

namespace cldyno {

// Each thread calls body(begin, end) once, on a contiguous part of [0, count) that starts at a
// multiple of `multiple`. The body is compiled for the CPU's widest vectors.
template <class Memory, class Body>
void stream(std::int64_t count, std::int64_t multiple, const Body& body) {
#pragma omp parallel
  {
    const std::int64_t per_thread = (count / omp_get_num_threads() / multiple + 1) * multiple;
    const std::int64_t begin = std::min(count, per_thread * omp_get_thread_num());
    Memory::with_vectors([&](auto) { body(begin, std::min(count, begin + per_thread)); });
  }
}

}  // namespace cldyno
