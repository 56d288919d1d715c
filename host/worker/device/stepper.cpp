#include "worker/device/stepper.hpp"

#include "support/text.hpp"

namespace cldyno {
namespace {

std::string describe_overrun(const Plan& plan, const Buffer& buffer, const Overrun& overrun) {
  const std::int64_t bytes = buffer.item_bytes();
  const auto element = [&](std::int64_t byte) {
    return (byte < 0 ? byte - bytes + 1 : byte) / bytes;
  };
  const std::int64_t first = element(overrun.first);
  const std::int64_t last = element(overrun.last);
  return fmt::format(
      "a write {} {}{}: at {} (byte offset {}), and it has {} elements; test the index against the "
      "size, or see `cldyno check`",
      first < 0 ? "before the start of" : "past the end of", buffer.name,
      contains(plan.swap, buffer.name) ? ", or of the buffer that it is swapped with" : "",
      first == last ? fmt::format("element {}", first)
                    : fmt::format("elements {} to {}", first, last),
      first * bytes, buffer.bytes() / bytes);
}

}  // namespace

Signature Stepper::build(const Program& program) {
  return monitor_.within(monitor_.timeout_seconds, [&] { return executor.build(program); });
}

void Stepper::build(const Plan& plan) {
  for (const Launch& launch : plan.launches) build(plan.programs.at(launch.program));
}

Timing Stepper::advance(const Plan& plan, const Stage& stage) {
  inputs.forget_written(plan.buffers);
  return monitor_.within(
      plan.launch_timeout_seconds != 0 ? plan.launch_timeout_seconds : plan.timeout_seconds, [&] {
        return executor.advance(plan, stage, monitor_.progress(stage.steps * stage.repeats));
      });
}

void Stepper::run_once(const Plan& plan, When when) {
  if (std::ranges::count(plan.launches, when, &Launch::when) == 0) return;
  advance(plan, {when == When::before ? 0 : plan.steps, 1, when});
}

void Stepper::check_guards(const Plan& plan) {
  for (const Buffer& buffer : plan.buffers) {
    if (!buffer.on_device) continue;
    if (const auto overrun =
            monitor_.transferring(0, [&] { return executor.overrun(buffer.name); }))
      fail(Exit::wrong, "{}", describe_overrun(plan, buffer, *overrun));
  }
}

void Stepper::rewind(const Plan& plan, const std::vector<Buffer>& buffers, Inputs::Purpose purpose,
                     std::int64_t first) {
  inputs.allocate(plan);
  inputs.restore(buffers, purpose);
  if (first == 0) run_once(plan, When::before);
}

}  // namespace cldyno
