// Who is sampled when, and for how long. Rows take turns within each round, so that a drift in the
// machine's speed hits all alike.
#pragma once

#include "engine/memory_groups.hpp"

namespace cldyno {

class Schedule {
 public:
  // Sets each row's steps and turns, from its estimated speed.
  // Rows that share their worker and their buffers need a warm-up only before much shorter samples.
  Schedule(const Request& request, const Group& rows, bool share_buffers = false);

  [[nodiscard]] std::int64_t rounds() const { return rounds_; }
  // The rows that have a turn in the round.
  [[nodiscard]] Group order(std::int64_t round) const;
  // Without its plan.
  [[nodiscard]] Job job(const Row& row, std::int64_t round) const;

 private:
  Group rows_;
  std::int64_t rounds_ = 0;
  double repeat_seconds_ = 0, warmed_seconds_;
};

}  // namespace cldyno
