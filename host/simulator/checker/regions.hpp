// The memory that a checked kernel sees: an array for each variable and each argument.
#pragma once

#include "model/executor.hpp"
#include "simulator/checker/shadow.hpp"
#include "simulator/runtime/group_runner.hpp"

namespace cldyno {

// A LazyBuffer fills each part when it is first used, so a few work-groups of a large problem cost
// little.
class LazyBuffer {
 public:
  // Without `fill` its owner writes it.
  explicit LazyBuffer(std::int64_t bytes, Executor::Visitor fill = {});
  static LazyBuffer of(const Plan& plan, const Buffer& buffer);

  [[nodiscard]] std::span<std::byte> bytes() const { return pages_.bytes(); }
  // This is false for bytes that span two parts.
  [[nodiscard]] bool is_filled(std::int64_t offset, std::int64_t count) const {
    return offset >> part_bits == (offset + count - 1) >> part_bits &&
           is_part_filled(offset >> part_bits);
  }
  void fill(std::int64_t offset, std::int64_t count);

 private:
  static constexpr int part_bits = 16;
  [[nodiscard]] bool is_part_filled(std::int64_t part) const {
    return filled_[static_cast<std::size_t>(part)].load(std::memory_order_acquire);
  }

  Pages pages_;
  Executor::Visitor fill_;
  std::vector<std::atomic<bool>> filled_;
};

// A CheckedArray is one array of a TaggedPointer, as one thread sees it.
struct CheckedArray {
  std::int64_t bytes = 0;
  AddressSpace space = AddressSpace::global;
  bool read_only = false, is_image = false;
  // Its bytes start this far into `buffer` and `shadow`, or else into its work-item's frame.
  std::int64_t start = 0;
  LazyBuffer* buffer = nullptr;
  Shadow* shadow = nullptr;  // none if it cannot race
  std::string name{};
  Shape extents{};  // outermost first; none if it is no array

  // A cell may drop a stamp, or lose it to another thread. So each thread also keeps its latest
  // plain reads and writes.
  struct Recent {
    std::int64_t offset = -1;
    Stamp stamp;
  };
  [[nodiscard]] Recent& recent(Touch touch, std::int64_t offset) const {
    return recents[touch == Touch::write ? 1 : 0][static_cast<std::size_t>(offset) / 4 % 32];
  }
  mutable std::array<std::array<Recent, 32>, 2> recents{};
};

// A LaunchArrays holds what all the threads of a launch share.
class LaunchArrays {
 public:
  using Buffers = std::map<std::string, LazyBuffer>;

  // `variables` keeps the program-scope ones from launch to launch. `room` limits the shadows of
  // global memory, which has none without it.
  LaunchArrays(const HostCode& code, const Plan& plan, const Launch& launch, Buffers& buffers,
               std::map<std::size_t, LazyBuffer>& variables, ShadowRoom* room);

  [[nodiscard]] std::uint64_t pointer_for(const Argument& argument) const;

  // The local ones have no buffer and no shadow, since each thread has its own.
  std::vector<CheckedArray> regions;
  std::int64_t frame_bytes = 0;  // of a work-item's private variables

 private:
  void add_argument(const Plan& plan, const Launch& launch, const Argument& argument,
                    Buffers& buffers);
  Shadow* shadow_of(const LazyBuffer& buffer);

  const Argument* arguments_;
  std::size_t first_argument_ = 0;
  ShadowRoom* room_;
  std::map<const LazyBuffer*, Shadow> shadows_;
};

}  // namespace cldyno
