// What a step is: the launches, then the swap. Executors, references and the simulator all take
// their steps through this loop, so they cannot disagree about it.
#pragma once

#include <utility>

#include "model/plan.hpp"

namespace cldyno {

// A Stage is a range of steps, counted from 0, or else the launches that run once.
struct Stage {
  std::int64_t first = 0, steps = 1;
  When when = When::each_step;
  std::int64_t repeats = 1;  // of the whole range
};

// Calls launch(step) for each step of the stage. `buffers` maps names to memory of any kind, and
// the two that `swap` names are exchanged after each step.
template <class Buffers, class LaunchStep>
void run_steps(const Stage& stage, const std::vector<std::string>& swap, Buffers& buffers,
               const LaunchStep& launch) {
  for (std::int64_t done = 0; done < stage.steps * stage.repeats; ++done) {
    launch(stage.first + done % stage.steps);
    if (stage.when == When::each_step && !swap.empty())
      std::swap(buffers.at(swap[0]), buffers.at(swap[1]));
  }
}

}  // namespace cldyno
