// Which earlier accesses are ordered before those of the running work-item. Two accesses that are
// not ordered can race.
#pragma once

#include "simulator/checker/shadow.hpp"
#include "simulator/runtime/group_runner.hpp"

namespace cldyno {

// Local and global memory are fenced apart. Images count as global.
enum class Fenced : std::uint8_t { local, global };

// A work-group publishes its accesses by a fence and then an atomic write. They are ordered before
// those of any work-item that has made an atomic access since. Which atomic variable it was is not
// followed, so this errs on the side of silence.
class Publications {
 public:
  // The work-group that started at the clock `start` publishes what it did before `until`.
  void add(std::size_t thread, std::uint32_t start, std::uint32_t until);
  [[nodiscard]] bool covers(Stamp stamp) const;

 private:
  mutable std::mutex mutex_;
  std::array<std::map<std::uint32_t, std::uint32_t>, Stamp::most_threads> by_thread_;
};

// An Ordering follows the work-groups of one thread. Its clock goes on at each group, meeting and
// fence.
class Ordering {
 public:
  Ordering(std::size_t thread, const GroupRunner& runner, Publications& publications);

  void start_group(std::int64_t group);
  void turn_to(std::size_t item) { now_ = Stamp::at(thread_, clock_, item); }
  void fence(std::uint32_t flags);
  void barrier(const Party& party, std::uint32_t how);
  void note_atomic(Fenced memory, bool writes);

  // Returns the running work-item's stamp, which has no site and no touch.
  [[nodiscard]] Stamp now() const { return now_; }
  [[nodiscard]] bool is_running_out() const { return clock_ > Stamp::last_clock - (1 << 20); }
  [[nodiscard]] bool in_group(Stamp stamp) const {
    return stamp.thread() == thread_ && stamp.clock() >= group_start_;
  }
  // This is for a stamp of the same thread.
  [[nodiscard]] bool is_before_barrier(Stamp stamp, Fenced memory) const {
    return stamp.clock() < barriers_[index(memory)];
  }
  // This is order by a barrier of the work-group, or within one work-item.
  [[nodiscard]] bool is_plainly_ordered(Stamp stamp, Fenced memory) const {
    return in_group(stamp) && (is_before_barrier(stamp, memory) || stamp.item() == now_.item());
  }
  [[nodiscard]] bool is_ordered(Stamp stamp, Fenced memory) const {
    return is_plainly_ordered(stamp, memory) ||
           (has_finer_order_ && is_finely_ordered(stamp, memory));
  }
  // Returns whether the work-group has passed any barrier since that access of its own.
  [[nodiscard]] bool has_met_since(Stamp stamp) const {
    return in_group(stamp) && stamp.clock() < last_barrier_;
  }
  [[nodiscard]] std::int64_t group_at(std::uint32_t clock) const;

 private:
  using Clocks = std::array<std::uint32_t, 2>;  // by Fenced

  // Consecutive work-groups that take equally many ticks share an entry.
  struct GroupRun {
    std::uint32_t clock, ticks;
    std::int64_t group, count;
  };

  static std::size_t index(Fenced memory) { return static_cast<std::size_t>(memory); }
  void advance(Clocks& clocks, std::uint32_t flags) const;
  [[nodiscard]] bool is_finely_ordered(Stamp stamp, Fenced memory) const;

  std::size_t thread_, sub_group_size_;
  Publications& publications_;
  std::uint32_t clock_ = 0, group_start_ = 0, last_barrier_ = 0;
  std::uint32_t fenced_flags_ = 0;  // of the fences since the last barrier
  Stamp now_;
  Clocks barriers_{}, fences_{}, published_{};
  Clocks wide_fences_{};  // those that reach other work-groups
  std::uint32_t widely_published_ = 0;
  bool has_finer_order_ = false;  // the work-group has used atomics or barriers of sub-groups
  std::vector<Clocks> sub_group_barriers_;
  std::vector<std::uint8_t>
      acquired_;  // by work-item: whether it has made a local or a global atomic
  std::vector<GroupRun> runs_;
};

}  // namespace cldyno
