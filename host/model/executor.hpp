// The interface to a device that measuring needs. OpenCL and OpenMP implement it, and throw an
// Error on failure.
#pragma once

#include <functional>
#include <span>
#include <utility>

#include "model/outcome.hpp"
#include "support/pages.hpp"

namespace cldyno {

// A Stage is a range of steps, counted from 0, or else the launches that run once.
struct Stage {
  std::int64_t first = 0, steps = 1;
  When when = When::each_step;
  std::int64_t repeats = 1;  // of the whole range
  // If this is known, and a launch is so short that its event would slow it, only some launches get
  // one. Timing::launches is then empty.
  double step_seconds = 0;
};

// Calls launch(step) for each step of the stage. `buffers` maps names to memory of any kind, and
// the two that `swap` names are exchanged after each step. Executors, references and the simulator
// all take their steps through this loop, so they cannot disagree about what a step is.
template <class Buffers, class LaunchStep>
void run_steps(const Stage& stage, const std::vector<std::string>& swap, Buffers& buffers,
               const LaunchStep& launch) {
  for (std::int64_t done = 0; done < stage.steps * stage.repeats; ++done) {
    launch(stage.first + done % stage.steps);
    if (stage.when == When::each_step && !swap.empty())
      std::swap(buffers.at(swap[0]), buffers.at(swap[1]));
  }
}

class Executor {
 public:
  // A buffer is visited in pieces, so that no second copy of it is needed on the host.
  // Each piece holds whole elements, and `offset` is where it starts, in bytes.
  using Visitor = std::function<void(std::int64_t offset, std::span<std::byte> piece)>;
  using StepDone = std::function<void(std::int64_t steps_done)>;

  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  [[nodiscard]] virtual std::int64_t compute_units() const = 0;
  // Builds the program, and returns its kernels' signatures. It stays built for later calls.
  virtual Signature build(const Program& program) = 0;
  // Returns a built program's binary, including any code that the driver would otherwise compile
  // when these launches first run.
  virtual Binary binary(const Program& program, const std::vector<Launch>& launches) = 0;
  // Throws if the device lacks the format of one of the plan's images.
  virtual void check_images(const Plan& /*plan*/) {}
  // Returns the size of a built launch's sub-groups, or 0 if it is not known.
  virtual std::int64_t sub_group_size(const Plan& /*plan*/, const Launch& /*launch*/) { return 0; }
  // Replaces all buffers by the plan's, and commits their memory now.
  virtual void allocate(const Plan& plan) = 0;
  virtual void write(const std::string& buffer, const Visitor& produce) = 0;
  virtual void read(const std::string& buffer, const Visitor& consume) = 0;
  // A device with memory of its own may keep a copy of a buffer's contents there, under a key.
  // Restoring that with restore_copy(), which returns false if there is no copy, is far quicker
  // than an upload. The copies are freed with the buffers.
  virtual void save_copy(const std::string& /*buffer*/, const std::string& /*key*/) {}
  virtual bool restore_copy(const std::string& /*buffer*/, const std::string& /*key*/) {
    return false;
  }

  // Returns the range of the guard zones that has been written since the buffer was allocated.
  virtual std::optional<Overrun> overrun(const std::string& buffer) = 0;

  // Evicts the buffers from the caches by reading `bytes` of other memory.
  virtual void evict_caches(std::int64_t bytes) = 0;
  // Runs the stage's launches and buffer swaps, and waits for them to finish.
  virtual Timing advance(const Plan& plan, const Stage& stage, const StepDone& step_done) = 0;

  // Returns the commands that have run since the last call.
  virtual std::vector<Span> take_commands() = 0;
};

}  // namespace cldyno
