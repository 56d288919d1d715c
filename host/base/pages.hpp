// Large blocks of zeroed host memory, on huge pages where the system offers them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace cldyno {

class Pages {
 public:
  Pages() = default;
  // Blocks with different `stagger` start in different cache sets. Arrays that are streamed side
  // by side from equally aligned addresses would evict each other.
  explicit Pages(std::size_t bytes, std::size_t stagger = 0);

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(bytes_.data());
  }
  // Makes the system supply the memory now, from all cores, and not during a timed launch.
  void touch() const;

 private:
  std::shared_ptr<void> mapping_;
  std::span<std::byte> bytes_;
};

// Reads `bytes` of other memory on all cores, which leaves nothing else in their caches.
void evict_host_caches(std::int64_t bytes);

// What this process could still allocate, within its control group's limit.
double available_memory_bytes();

}  // namespace cldyno
