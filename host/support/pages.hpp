// Large blocks of zeroed host memory, on huge pages where the system offers them.
#pragma once

#include <cstddef>

#include <cstdint>
#include <memory>
#include <span>
#include "support/guard.hpp"

namespace cldyno {

class Pages {
 public:
  Pages() = default;
  explicit Pages(std::size_t bytes);

  // For a kernel's buffer: touched, between guard zones, and beyond those far from all other
  // memory, so that a wild index crashes. Blocks with different `number` start in different cache
  // sets, since arrays streamed side by side from equally aligned addresses would evict each other.
  static Pages guarded(std::size_t bytes, std::size_t number);
  [[nodiscard]] std::optional<Overrun> overrun() const { return guards_.overrun(bytes_.size()); }

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(bytes_.data());
  }
  // Makes the system supply the memory now, from all cores, and not during a timed launch.
  void touch() const;

 private:
  // Returns at least `bytes`, with `moat_bytes` on each side that cannot be used.
  std::span<std::byte> map(std::size_t bytes, std::size_t moat_bytes);

  std::shared_ptr<void> mapping_;
  std::span<std::byte> bytes_;
  Guards guards_;
};

// Reads `bytes` of other memory on all cores, which leaves nothing else in their caches.
void evict_host_caches(std::int64_t bytes);

// What this process could still allocate, within its control group's limit.
double available_memory_bytes();

}  // namespace cldyno
