// What measuring needs from a device. OpenCL and OpenMP implement it. Failures are Errors.
#pragma once

#include <functional>
#include <span>

#include "model/outcome.hpp"
#include "model/plan.hpp"
#include "model/step_loop.hpp"
#include "support/guard.hpp"

namespace cldyno {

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
  // The program stays built for later calls.
  virtual Signature build(const Program& program) = 0;
  // With all that these launches of it would otherwise have to compile first.
  virtual Binary binary(const Program& program, const std::vector<Launch>& launches) = 0;
  // Replaces all buffers by the plan's, and has the memory supplied.
  virtual void allocate(const Plan& plan) = 0;
  virtual void write(const std::string& buffer, const Visitor& produce) = 0;
  virtual void read(const std::string& buffer, const Visitor& consume) = 0;
  // A device with memory of its own may keep a copy of a buffer's contents there, under a key,
  // which is far quicker to put back than an upload. Copies go with the buffers.
  virtual void keep(const std::string& /*buffer*/, const std::string& /*key*/) {}
  virtual bool put_back(const std::string& /*buffer*/, const std::string& /*key*/) { return false; }

  // What has been written to the guard zones since the buffer was allocated.
  virtual std::optional<Overrun> overrun(const std::string& buffer) = 0;

  // By reading `bytes` of other memory.
  virtual void evict_caches(std::int64_t bytes) = 0;
  // Launches and swaps, and waits for the end.
  virtual Timing advance(const Plan& plan, const Stage& stage, const StepDone& step_done) = 0;

  // The commands that have run since the last call.
  virtual std::vector<Span> take_commands() = 0;
};

}  // namespace cldyno
