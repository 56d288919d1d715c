// What is remembered of the latest accesses to each part of an array.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

#include "support/pages.hpp"

namespace cldyno {

// An agreed write has the same value as one that another thread made at the same time.
enum class Touch : std::uint8_t { none, read, atomic_read, atomic_write, write, agreed_write };

constexpr bool is_atomic_touch(Touch touch) {
  return touch == Touch::atomic_read || touch == Touch::atomic_write;
}
constexpr bool is_writing(Touch touch) { return touch >= Touch::atomic_write; }

// A Stamp describes one access. Its thread's clock tells the work-group, and which meetings had
// taken place. It is one word, so threads can share it without a lock.
struct Stamp {
  static constexpr std::size_t most_threads = 16, copying_item = (1 << 14) - 1;
  static constexpr std::uint32_t last_clock = (1 << 29) - 1;

  [[nodiscard]] Touch touch() const { return static_cast<Touch>(bits & 7); }
  [[nodiscard]] std::uint32_t site() const { return bits >> 3 & 0x3FFF; }
  [[nodiscard]] std::size_t item() const { return bits >> 17 & 0x3FFF; }
  [[nodiscard]] std::uint32_t clock() const { return bits >> 31 & last_clock; }
  [[nodiscard]] std::size_t thread() const { return bits >> 60; }

  static Stamp at(std::size_t thread, std::uint32_t clock, std::size_t item) {
    return {std::uint64_t{thread} << 60 | std::uint64_t{clock} << 31 | item << 17};
  }
  [[nodiscard]] Stamp of(std::uint32_t site, Touch touch) const {
    return {bits | site << 3 | static_cast<std::uint64_t>(touch)};
  }

  std::uint64_t bits = 0;
};

// The shadows of a launch share this much memory. Accesses that would need more are not remembered.
struct ShadowRoom {
  std::atomic<std::int64_t> bytes;
  std::atomic<bool> exhausted = false;
};

class Shadow {
 public:
  static constexpr int page_bits = 14, widest_cell_bits = 6;
  static constexpr std::size_t stamps_per_cell = 3;
  using Slot = std::atomic<std::uint64_t>;

  // A page's cells are as wide as all its accesses allow. Its planes hold each cell's first, second
  // and third stamp, and exist only once a cell needs them.
  struct Page {
    explicit Page(int bits) : cell_bits(bits) {}
    [[nodiscard]] std::size_t index_of(std::int64_t offset) const {
      return static_cast<std::size_t>(offset & ((1 << page_bits) - 1)) >> cell_bits;
    }

    int cell_bits, cell_bytes = 1 << cell_bits;
    std::array<std::atomic<Slot*>, stamps_per_cell> planes{};
  };

  // Without `room` there is no limit.
  Shadow(std::int64_t bytes, ShadowRoom* room);

  // Returns the page of `offset`, with cells that divide both arguments.
  Page& page(std::int64_t offset, std::int64_t bytes) {
    Page* found =
        pages_[static_cast<std::size_t>(offset >> page_bits)].load(std::memory_order_acquire);
    const int bits = std::countr_zero(static_cast<std::uint64_t>(offset | bytes));
    return found != nullptr && found->cell_bits <= bits ? *found : finer_page(offset, bits);
  }
  // Returns the slots that exist for the bytes, or none unless they are exactly one cell.
  [[nodiscard]] std::array<Slot*, stamps_per_cell> cell(std::int64_t offset,
                                                        std::int64_t bytes) const {
    const Page* page =
        pages_[static_cast<std::size_t>(offset >> page_bits)].load(std::memory_order_acquire);
    if (page == nullptr || bytes != page->cell_bytes || (offset & (bytes - 1)) != 0) return {};
    const auto slot = [&, index = page->index_of(offset)](std::size_t number) {
      Slot* plane = page->planes[number].load(std::memory_order_acquire);
      return plane != nullptr ? plane + index : nullptr;
    };
    return {slot(0), slot(1), slot(2)};
  }
  // Returns null if there is no room.
  Slot* add_plane(Page& page, std::size_t number);

 private:
  Page& finer_page(std::int64_t offset, int bits);
  Slot* new_plane(const Page& page);

  ShadowRoom* room_;
  std::vector<std::atomic<Page*>> pages_;
  std::mutex mutex_;  // for the rest
  int cell_bits_ = widest_cell_bits;
  // A page that has been replaced stays, since another thread may be using it.
  std::deque<Page> all_pages_;
  std::vector<Pages> blocks_;    // hold the planes
  std::span<std::byte> unused_;  // of the last block
};

}  // namespace cldyno
