// Where guarded code enters the checker. Most loads and stores are seen to be harmless here, in a
// few instructions.
#include "simulator/checker/group_checker.hpp"

#include <cstring>

namespace cldyno {
namespace {

GroupChecker& current_checker() { return static_cast<GroupChecker&>(*current_runner->observer); }

// Most accesses have a size for which a call of memcpy would cost more than the copy.
void copy_bytes(std::byte* to, const std::byte* from, std::int64_t bytes) {
  if (bytes == 4) {
    std::memcpy(to, from, 4);
  } else {
    std::memmove(to, from, static_cast<std::size_t>(bytes));
  }
}

using CellSlots = std::array<Shadow::Slot*, Shadow::stamps_per_cell>;

Stamp stamp_in(const Shadow::Slot* slot) {
  return {slot != nullptr ? slot->load(std::memory_order_relaxed) : 0};
}

// Each of these three remembers a harmless access and returns true, or leaves it to the full check.

// The last write is ordered, and only plain reads have come since. The two slots for reads keep
// different work-items.
bool is_quick_local_read(const CellSlots& slots, const Ordering& ordering, Stamp own) {
  const Stamp write = stamp_in(slots[0]);
  const Stamp read = stamp_in(slots[1]);
  if (write.touch() < Touch::atomic_write || !ordering.is_plainly_ordered(write, Fenced::local) ||
      read.touch() > Touch::read || stamp_in(slots[2]).touch() > Touch::read)
    return false;
  Shadow::Slot* slot = ordering.is_before_barrier(read, Fenced::local) || read.item() == own.item()
                           ? slots[1]
                           : slots[2];
  if (slot != nullptr) slot->store(own.bits, std::memory_order_relaxed);
  return slot != nullptr;
}

// Nothing has touched the place, or two other work-groups have only read it.
bool is_quick_global_read(const CellSlots& slots, const Ordering& ordering, Stamp own) {
  if (slots[0] == nullptr || slots[2] != nullptr) return false;
  const Stamp first = stamp_in(slots[0]);
  const Stamp second = stamp_in(slots[1]);
  if ((first.bits | second.bits) == 0) {
    slots[0]->store(own.bits, std::memory_order_relaxed);
    return true;
  }
  return first.touch() == Touch::read && second.touch() == Touch::read &&
         !ordering.in_group(first) && !ordering.in_group(second) &&
         (first.thread() != second.thread() || first.thread() == own.thread());
}

// All earlier accesses are ordered. The caller makes the write, and then stores its stamp.
bool is_quick_write(const CellSlots& slots, const Ordering& ordering, Fenced memory) {
  const auto is_harmless = [&](const Shadow::Slot* slot) {
    const Stamp stamp = stamp_in(slot);
    return ordering.in_group(stamp) ? ordering.is_plainly_ordered(stamp, memory)
                                    : stamp.bits == 0 || memory == Fenced::local;
  };
  if (slots[0] == nullptr || !is_harmless(slots[0]) || !is_harmless(slots[1]) ||
      !is_harmless(slots[2]))
    return false;
  if (slots[1] != nullptr) slots[1]->store(0, std::memory_order_relaxed);
  if (slots[2] != nullptr) slots[2]->store(0, std::memory_order_relaxed);
  return true;
}

}  // namespace

inline std::byte* GroupChecker::plain_place(const CheckedArray& region, std::int64_t offset,
                                            std::int64_t bytes, std::int64_t alignment) const {
  const std::int64_t at = region.start + offset;
  if (offset < 0 || offset + bytes > region.bytes || (at & (alignment - 1)) != 0) return nullptr;
  if (region.space == AddressSpace::private_memory) return frame_ + at;
  return region.space == AddressSpace::local ||
                 (trial_ == nullptr && region.buffer->is_filled(at, bytes))
             ? region.buffer->bytes().data() + at
             : nullptr;
}

inline const std::byte* GroupChecker::load(std::uint32_t site, std::uint64_t pointer,
                                           std::int64_t bytes, std::int64_t alignment) {
  const CheckedArray& region = regions_[region_of(pointer)];
  const std::int64_t offset = TaggedPointer::offset(pointer);
  const std::byte* memory = plain_place(region, offset, bytes, alignment);
  bool is_done = memory != nullptr;
  if (is_done && region.shadow != nullptr) {
    const CellSlots slots = region.shadow->cell(region.start + offset, bytes);
    const Stamp own = ordering.now().of(site != 0 ? site : runner.site, Touch::read);
    is_done = region.space == AddressSpace::local ? is_quick_local_read(slots, ordering, own)
                                                  : is_quick_global_read(slots, ordering, own);
    region.recent(Touch::read, offset) = {offset, own};
  } else if (is_done && region.space == AddressSpace::private_memory) {
    is_done = bytes == 4 && std::memcmp(memory + frame_bytes_, "\1\1\1\1", 4) == 0;
  }
  return is_done ? memory : load_slowly(site, pointer, bytes, alignment);
}

inline void GroupChecker::store(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
                                std::int64_t alignment, const std::byte* value) {
  const CheckedArray& region = regions_[region_of(pointer)];
  const std::int64_t offset = TaggedPointer::offset(pointer);
  std::byte* memory = region.read_only ? nullptr : plain_place(region, offset, bytes, alignment);
  if (memory != nullptr && region.space == AddressSpace::private_memory && bytes == 4) {
    std::memcpy(memory, value, 4);
    std::memset(memory + frame_bytes_, 1, 4);
    return;
  }
  const CellSlots slots = memory != nullptr && region.shadow != nullptr
                              ? region.shadow->cell(region.start + offset, bytes)
                              : CellSlots();
  if (!is_quick_write(slots, ordering,
                      region.space == AddressSpace::local ? Fenced::local : Fenced::global))
    return store_slowly(site, pointer, bytes, alignment, value);
  copy_bytes(memory, value, bytes);
  const Stamp own = ordering.now().of(site != 0 ? site : runner.site, Touch::write);
  slots[0]->store(own.bits, std::memory_order_release);
  region.recent(Touch::write, offset) = {offset, own};
}

// The program exports these to the guarded code.
extern "C" {
[[gnu::flatten]] const std::byte* cldyno_load(std::uint32_t site, std::uint64_t pointer,
                                              std::int64_t bytes, std::int64_t alignment) {
  return current_checker().load(site, pointer, bytes, alignment);
}
[[gnu::flatten]] void cldyno_store(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
                                   std::int64_t alignment, const std::byte* value) {
  current_checker().store(site, pointer, bytes, alignment, value);
}
std::byte* cldyno_atomic(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
                         Atomicity atomicity, const std::byte* compared) {
  return current_checker().atomic(site, pointer, bytes, atomicity, compared);
}
void cldyno_copy(std::uint32_t site, std::uint64_t to, std::uint64_t from, std::int64_t bytes) {
  current_checker().copy(site, to, from, bytes);
}
void cldyno_fill(std::uint32_t site, std::uint64_t pointer, std::uint32_t value,
                 std::int64_t bytes) {
  current_checker().fill(site, pointer, static_cast<std::uint8_t>(value), bytes);
}
void cldyno_subscript(std::uint32_t site, std::uint64_t pointer, std::int64_t index,
                      std::int64_t length) {
  current_checker().miss_subscript(site, pointer, index, length);
}
void cldyno_declare(std::uint64_t variable) { current_checker().declare(variable); }
void cldyno_pass(std::uint32_t site, std::uint64_t variable, std::uint64_t given) {
  current_checker().pass(site, variable, given);
}
void cldyno_path(std::int64_t step) { current_checker().paths[current_runner->item] += step; }
void cldyno_loop() { current_checker().loop(); }
void cldyno_fence(std::uint32_t flags) { current_checker().ordering.fence(flags); }
std::uint64_t cldyno_copy_later(std::uint64_t to, std::uint64_t from, std::uint64_t count,
                                std::uint64_t to_stride, std::uint64_t from_stride,
                                std::uint64_t bytes, std::uint64_t event) {
  return current_checker().copies.ask(
      {to, from, count, to_stride, from_stride, bytes, event, current_runner->site},
      current_runner->item);
}
void cldyno_await(std::uint64_t event) {
  current_checker().copies.await(event, current_runner->site, current_runner->item);
}
}

}  // namespace cldyno
