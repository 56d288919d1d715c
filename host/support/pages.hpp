// The host's memory: how much is left, and large zeroed blocks of it, with or without guard zones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

namespace cldyno {

// A guard zone is known bytes on one side of a buffer, which a stray write changes. Each has at
// least this size, which is a multiple of every device's alignment.
constexpr std::size_t guard_bytes = std::size_t{64} << 10;

// An Overrun is the range of changed bytes in one guard zone, as offsets from the buffer's start.
struct Overrun {
  std::int64_t first = 0, last = 0;
};

struct Guards {
  std::span<std::byte> before, after;
  // Each buffer needs its own seed, or a copy from one buffer's guard zone to another's would not
  // show.
  std::size_t seed = 0;

  void fill() const;
  [[nodiscard]] std::optional<Overrun> overrun(std::size_t buffer_bytes) const;
};

// A block is on huge pages where possible.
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
