// Which configuration is sampled when, and for how long. They take turns within each round, so that
// a drift in the machine's speed affects all alike.
#pragma once

#include "engine/execution.hpp"
#include "model/runner.hpp"

namespace cldyno {

using Group = std::vector<Execution*>;

// A worker holds the buffers of one configuration at a time, so configurations need more memory
// together than alone only if they have different workers. Returns the executions that are alive,
// in groups whose workers fit in memory side by side.
std::vector<Group> group_by_memory(std::vector<Execution>& executions, double host_bytes);

struct Sampling {
  enum class Style {
    whole_run,    // each sample takes all the steps, as `run` does
    interleaved,  // samples are short enough for many rounds, as `compare` needs
  };

  Style style = Style::interleaved;
  double budget_seconds = 0;  // of kernel time per configuration; 0 for the style's default
  std::int64_t samples = 0;   // 0 for as many as the budget allows
  // Transfers do not shrink with the steps, so where any are timed, every sample takes all steps.
  bool times_transfers = false;
};

// Returns roughly how long the execution's samples take with the style's defaults.
double usual_seconds(const Sampling& sampling, const Execution& execution);

class Schedule {
 public:
  // Chooses each execution's steps per sample and its number of turns, from its estimated speed.
  // Executions that share their worker and their buffers need a warm-up only before much shorter
  // samples.
  Schedule(const Sampling& sampling, const Group& group, bool share_buffers = false);

  [[nodiscard]] std::int64_t rounds() const { return rounds_; }
  // Returns the executions that have a turn in the round, in their order.
  [[nodiscard]] Group order(std::int64_t round) const;
  // Returns the job of one turn. The caller adds the plan.
  [[nodiscard]] SampleJob job(const Execution& execution, std::int64_t round) const;

  bool reads_back = true;  // the last round summarises and saves the outputs

 private:
  struct Allotment {
    std::int64_t steps = 0, turns = 0;
  };

  Group group_;
  std::map<const Execution*, Allotment> allotments_;
  std::int64_t rounds_ = 0;
  double repeat_seconds_ = 0, warmed_seconds_;
};

}  // namespace cldyno
