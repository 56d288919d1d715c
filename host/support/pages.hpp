// The host's memory: how much is left, and large zeroed blocks of it, on huge pages where possible.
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

  // Allocates a kernel's buffer, already touched and between guard zones. The addresses beyond
  // those are unmapped, so that a wild index crashes. Blocks with different `number` start in
  // different cache sets, since arrays streamed side by side from equally aligned addresses would
  // evict each other.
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
  // Maps at least `bytes`, with `margin_bytes` of inaccessible addresses on each side.
  std::span<std::byte> map(std::size_t bytes, std::size_t margin_bytes);

  std::shared_ptr<void> mapping_;
  std::span<std::byte> bytes_;
  Guards guards_;
};

// Reads `bytes` of other memory on all cores, which leaves nothing else in their caches.
void evict_host_caches(std::int64_t bytes);

// Returns how much this process could still allocate, within its control group's limit.
double available_memory_bytes();

}  // namespace cldyno
