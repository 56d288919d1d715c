// Running a launch's work-groups on one host thread. Work-items run one after another, each as far
// as its next meeting: a barrier, or a function of its work-group or sub-group.
#pragma once

#include <array>
#include <deque>

#include "simulator/instrument/calling.hpp"
#include "simulator/instrument/host_code.hpp"
#include "simulator/runtime/fibres.hpp"
#include "simulator/runtime/host_image.hpp"
#include "support/pages.hpp"

namespace cldyno {

// A Grid divides a launch into work-groups, which are numbered with x fastest. The last on an axis
// may be smaller. Each shape has three axes.
struct Grid {
  explicit Grid(const Launch& launch);

  [[nodiscard]] Shape position_of(std::int64_t group) const;
  [[nodiscard]] Shape size_of(std::int64_t group) const;
  // Returns a work-item's global id, with the launch's number of axes.
  [[nodiscard]] Shape global_id(std::int64_t group, std::int64_t item) const;

  std::size_t axes;
  Shape global, local, offset, groups;
};

// What a work-item waits for.
struct Wait {
  enum class State : std::uint8_t { ready, waiting, finished };

  State state = State::ready;
  std::uint32_t how = 0, site = 0;  // `how` has the bits of Meeting
  std::uint64_t value = 0;
};

// A Party is the work-items [first, end), and the one among them whose meeting now takes place.
struct Party {
  std::size_t first, end, leader;
};

class GroupObserver : public PixelMemory {
 public:
  // This comes before each work-item's turn, even if it has nothing to do in that round.
  virtual void turn_to(std::size_t item) = 0;
  // This comes before the party goes on. `waits` has all the work-items of the work-group.
  virtual void meet(const Party& /*party*/, std::span<const Wait> /*waits*/) {}
  [[nodiscard]] virtual AddressSpace space_of(std::uint64_t pointer) const = 0;
};

class GroupRunner {
 public:
  // This returns the pointer that the kernel gets for a buffer or for local memory.
  using Pointers = std::function<std::uint64_t(const Argument&)>;

  GroupRunner(const HostKernel& kernel, const Plan& plan, const Launch& launch, std::int64_t step,
              const Pointers& pointers);
  // Returns false if the observer has abandoned the work-group.
  bool run(std::int64_t group, GroupObserver& watcher);
  [[noreturn]] void abandon();

  // The instrumented code uses the rest.
  MeetingSlot* meet(std::uint32_t how, std::uint64_t value);
  // The fourth axis stands for any that is out of range.
  std::array<std::uint64_t, 4>& answers(ItemQuery query) {
    return answers_[static_cast<std::size_t>(query)];
  }

  const Grid grid;
  const std::size_t sub_group_size;
  GroupObserver* observer = nullptr;
  std::size_t item = 0;    // its number in the work-group
  std::uint32_t site = 0;  // of the built-in function that is being called

 private:
  [[noreturn]] static void run_fibre();
  // These set `item` and its answers. The second returns false after the last.
  void first_item();
  bool next_item();
  // Passes the thread to the next work-item that can go on, or back to run().
  void pass_on();
  bool release_sub_groups();
  bool release_group();
  void release(const Party& party);

  HostKernel kernel_;
  std::vector<std::uint64_t> arguments_;
  std::deque<HostImage> images_;
  std::deque<std::vector<std::uint8_t>> values_;
  std::array<std::array<std::uint64_t, 4>, static_cast<std::size_t>(ItemQuery::count)> answers_{};
  Fibres fibres_;  // without meetings, one runs all the work-items
  std::vector<Wait> waits_;
  std::vector<MeetingSlot> slots_;
  std::size_t running_ = 0;  // fibre
  bool abandoned_ = false, has_sub_groups_ = false;
};

// The runner that is at work on this thread.
extern thread_local constinit GroupRunner* current_runner;

}  // namespace cldyno
