// What is remembered of the latest accesses to each part of an array.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

namespace cldyno {

// An agreed write has the same value as one that another thread made at the same time.
enum class Touch : std::uint8_t { none, read, atomic_read, atomic_write, write, agreed_write };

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

    int cell_bits;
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
  std::deque<std::vector<Slot>> all_planes_;
};

}  // namespace cldyno
