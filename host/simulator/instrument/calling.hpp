// The numbers and addresses by which a kernel's code and the simulator understand each other.
#pragma once

#include <cstdint>

namespace cldyno {

// cldyno_ask(query, axis) answers get_global_id() and the like.
enum class ItemQuery {
  global_id,
  local_id,
  group_id,
  global_size,
  local_size,
  group_count,
  axes,
  global_offset,
  enqueued_size,
  sub_group_size,
  count
};

// cldyno_meet(how, value) waits for the other work-items, and returns a MeetingSlot for each. The
// first three bits of `how` are those of CLK_LOCAL_MEM_FENCE and its like. cldyno_fence takes those
// too, and `within_group` if it releases nothing to other work-groups.
struct Meeting {
  static constexpr std::uint32_t local_fence = 1, global_fence = 2, image_fence = 4, sub_group = 8,
                                 non_uniform = 16, barrier = 32, within_group = 64;
  // Not all work-items need call a non-uniform function. A divergent one is made for that.
  static constexpr std::uint32_t divergent = 128;
};
struct MeetingSlot {
  std::uint64_t value, present;
};

// For the checker a pointer holds the number of its array and an offset, so an index that is far
// out of bounds still belongs to its array. Number 0 is the null pointer's.
struct TaggedPointer {
  static constexpr int offset_bits = 48;
  static constexpr std::uint64_t middle = std::uint64_t{1} << (offset_bits - 1);
  static constexpr std::size_t most_arrays = 60000;

  static constexpr std::uint64_t to(std::size_t array) {
    return std::uint64_t{array} << offset_bits | middle;
  }
  static constexpr std::size_t array(std::uint64_t pointer) { return pointer >> offset_bits; }
  static constexpr std::int64_t offset(std::uint64_t pointer) {
    return static_cast<std::int64_t>(pointer - to(array(pointer)));
  }
};

}  // namespace cldyno
