// Guard zones: known bytes on both sides of a buffer, which a stray write changes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace cldyno {

// Each guard zone has at least this size, which is a multiple of every device's alignment.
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

}  // namespace cldyno
