// Checking one launch: which of its work-groups run, on which threads, and what they have shown.
#pragma once

#include "simulator/checker/group_checker.hpp"

namespace cldyno {

struct LaunchLimits {
  // The whole launch may run until the first of these times. If it would not fit, a part of it runs
  // until the second.
  double whole_deadline = HUGE_VAL, part_deadline = HUGE_VAL;
  double last_deadline = HUGE_VAL;  // for the edges, and for work-groups that have started
  bool few_groups = false;          // only the first work-groups and those at the edges are wanted
};

class LaunchCheck {
 public:
  explicit LaunchCheck(CheckedLaunch& checked);

  void run(const LaunchLimits& limits);
  // Tries the reads of uninitialised memory, and returns whether that was done by the deadline.
  bool try_unset_reads(double deadline);
  // Returns one Fault for each kind, line and array. Their source text is not filled in. Without
  // sound inputs, bad addresses and races in global memory are left out.
  [[nodiscard]] std::vector<Fault> faults(bool has_sound_inputs) const;

  const Grid grid;
  const std::int64_t groups;
  std::int64_t groups_checked = 0;

 private:
  // Runs the work-groups choose(first), choose(first + 1) and so on, until `end` or the deadline.
  // `choose` may give -1 for none. Returns the first number that it has not come to.
  std::int64_t run_range(std::int64_t first, std::int64_t end, double deadline,
                         const std::function<std::int64_t(std::int64_t)>& choose);
  void run_part(std::int64_t first, const LaunchLimits& limits);
  // Returns the read whose value changes what the work-group writes, if there is one.
  std::optional<Sighting> find_harmful_read(std::int64_t group, PoisonTrial trial);
  [[nodiscard]] std::vector<Sighting> all_sightings() const;

  CheckedLaunch& checked_;
  std::deque<GroupChecker> checkers_;  // by thread
  double start_ = 0;
  std::vector<Sighting> harmful_reads_;
};

}  // namespace cldyno
