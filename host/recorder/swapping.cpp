#include "recorder/swapping.hpp"

#include <list>

#include "recorder/command_times.hpp"

namespace cldyno::recorder {

// This is what one process knows of the replacements. The lock guards it.
struct Checks {
  struct UnderWay {
    PostedCheck posted;
    Trust* trust;
    std::vector<Mark> marks;
    std::uint64_t bytes;
  };

  Trust& trust_in(const Replacement& replacement) {
    if (!trusts.contains(&replacement)) trusts.emplace(&replacement, replacement.first_trust());
    return trusts.at(&replacement);
  }

  // Moves the checks that have got a verdict to `ended`.
  void take_verdicts(std::list<UnderWay>& ended) {
    const std::uint64_t given = board()->verdicts;
    if (std::exchange(verdicts_seen, given) == given) return;
    for (auto next = under_way.begin(); next != under_way.end();) {
      const auto check = next++;
      const CheckVerdict verdict = check->posted.slot->verdict;
      if (verdict == CheckVerdict::none) continue;
      check->trust->take_verdict(check->marks, verdict);
      bytes -= check->bytes;
      ended.splice(ended.end(), under_way, check);
    }
  }

  [[nodiscard]] bool has_room(std::uint64_t needed) const {
    return needed < too_large && bytes + needed <= settings().capture_bytes;
  }

  std::map<const Replacement*, Trust> trusts;
  std::list<UnderWay> under_way;
  std::uint64_t bytes = 0, verdicts_seen = 0;
  std::uint64_t too_large = UINT64_MAX;  // the disk or the device had no room for this much
};

namespace {

struct Candidate {
  const Replacement* replacement;
  TwinLaunch twin;
  LaunchKind kind;
};

Swap obstacle_to(const Replacement& replacement, const Launch& launch, const LaunchMemory& memory) {
  TrackedProgram& program = *launch.tracked.program;
  if (!replacement.is_for(program))
    return program.units.empty() ? Swap::unknown_source : Swap::other_program;
  if (replacement.device != launch.queue.device_name) return Swap::other_device;
  if (board() == nullptr || !unknown_in_arguments(launch.tracked).empty() ||
      !replacement.knows_memory(launch.tracked.arguments, memory))
    return Swap::failed;
  return board()->replacements.at(replacement.index).is_stopped != 0 ? Swap::stopped : Swap::none;
}

// Returns the replacements that apply to the launch. If none does, `reason` says why.
std::vector<Candidate> candidates_for(const Launch& launch, const LaunchMemory& memory,
                                      Swap& reason) {
  std::vector<Candidate> found;
  const auto& arguments = launch.tracked.arguments;
  for (const Replacement* replacement : launch.tracked.replacements) {
    const Swap obstacle = obstacle_to(*replacement, launch, memory);
    reason = std::max(reason, obstacle != Swap::none ? obstacle : Swap::other_size);
    if (obstacle != Swap::none) continue;
    if (auto twin = replacement->launch_for(arguments, memory, launch.geometry))
      found.push_back({replacement, std::move(*twin),
                       replacement->kind_of(arguments, memory.arguments, launch.geometry)});
  }
  return found;
}

Swap launch_twin(Call& call, CommandChain& chain, Launch& launch, const Candidate& chosen,
                 cl_event* event) {
  ReplacementState& shared = board()->replacements.at(chosen.replacement->index);
  if (shared.is_paused != 0) return Swap::stopped;
  const Geometry& own = chosen.twin.geometry;
  const WaitList waits = chain.launch_waits();
  const std::lock_guard lock(launch.tracked.twin_mutex);
  cl_kernel twin = ready_twin(call.api, launch, *chosen.replacement, chosen.twin);
  if (twin == nullptr ||
      call(call.api.clEnqueueNDRangeKernel, chain.queue, twin, static_cast<cl_uint>(own.axes),
           own.offset.data(), own.global.data(), own.local[0] != 0 ? own.local.data() : nullptr,
           waits.count, waits.events, event) != CL_SUCCESS)
    return Swap::failed;
  shared.was_launched.store(1, std::memory_order_relaxed);
  launch.geometry = own;
  return Swap::replaced;
}

}  // namespace

Swap swap_launch(Call& call, CommandChain& chain, Launch& launch, std::uint64_t number,
                 cl_event* event) {
  const LaunchMemory memory = memory_of(call.api, launch.tracked);
  Swap reason = Swap::none;
  const std::vector<Candidate> candidates = candidates_for(launch, memory, reason);
  if (candidates.empty()) return reason;

  State& process = state();
  const std::uint64_t inputs = inputs_of_launch(number);
  std::list<Checks::UnderWay> ended;  // their files are unmapped outside the lock
  std::optional<Lock> lock(std::in_place);
  if (process.checks == nullptr) process.checks = new Checks;
  Checks& checks = *process.checks;
  checks.take_verdicts(ended);
  const auto trusted = std::ranges::find_if(candidates, [&](const Candidate& candidate) {
    return candidates.size() == 1 ||
           checks.trust_in(*candidate.replacement).has_passed(candidate.kind);
  });
  const Candidate& chosen = trusted != candidates.end() ? *trusted : candidates.front();
  Trust& trust = checks.trust_in(*chosen.replacement);
  const std::uint64_t bytes = room_for_check(memory);
  const auto [step, marks] = trust.decide(chosen.kind, number, inputs, checks.has_room(bytes));
  if (step == Trust::Step::check) checks.bytes += bytes;
  lock.reset();
  if (!ended.empty()) {
    const CheckTimer timer(launch.tracked);
    ended.clear();
  }

  switch (step) {
    case Trust::Step::replace: return launch_twin(call, chain, launch, chosen, event);
    case Trust::Step::wait: return Swap::unchecked;
    case Trust::Step::no_room: return Swap::no_room;
    case Trust::Step::check: break;
  }
  const CheckTimer timer(launch.tracked);
  auto posted =
      enqueue_check(chain, launch, {*chosen.replacement, chosen.twin, memory, marks, number});
  const Lock again;
  const bool is_whole = posted && posted->has_copies;
  if (!is_whole) {
    // While others are under way, it may be those that have taken the room.
    if (checks.under_way.empty()) checks.too_large = bytes;
    trust.cancel(marks);
  }
  if (posted) {
    checks.under_way.push_back({std::move(*posted), &trust, marks, bytes});
    checks.verdicts_seen = 0;  // its verdict may have come already
  } else {
    checks.bytes -= bytes;
  }
  if (!is_whole) return Swap::no_room;
  return checks.under_way.back().posted.slot->is_abandoned != 0 ? Swap::failed : Swap::checked;
}

}  // namespace cldyno::recorder
