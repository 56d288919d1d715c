#include "verify/runs/verifier.hpp"

#include <cstring>

#include "data/fill.hpp"
#include "support/text.hpp"

namespace cldyno {

void reporting_if_wrong(const BufferReader& outputs, const Verifier::Log& log,
                        const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.code() == Exit::wrong) log.on_wrong(outputs);
    throw;
  }
}

Judgement Verifier::verify(const Plan& plan, const Log& log, double& step_seconds) {
  check_memory(plan, plan.buffers, true, log);
  step_seconds_ = step_seconds;
  std::vector<Judgement> parts;
  for (const VerificationRun& run : plan.verifications) {
    // The first run starts from the plan's own inputs, so its first step has been taken.
    const Judgement& part = parts.emplace_back(make_runs(plan, run, parts.empty() ? 1 : 0, log));
    if (part.grade == Grade::wrong) throw Error(Exit::wrong, part.message);
    append(log.notices, part.notices);
  }
  step_seconds = step_seconds_;
  return parts.empty() ? Judgement{Grade::idle} : overall(parts);
}

Judgement Verifier::make_runs(const Plan& plan, const VerificationRun& run, std::int64_t first,
                              const Log& log) {
  Judgement whole = make_run(plan, run, first, log);
  if (whole.grade == Grade::proven || run.kind != VerificationRun::Kind::run || run.steps == 1 ||
      plan.reference_launches.empty() || plan.own_reference)
    return whole;
  const VerificationRun one_step{run.kind, 1, run.buffers};
  if (whole.grade == Grade::wrong) {
    std::vector<ErrorSummary> unreported;
    try {
      if (make_run(plan, one_step, 0, {unreported, log.notices, [](auto&) {}}).grade !=
          Grade::wrong)
        whole.message += "; the first step agrees, so the error arises later";
    } catch (const Error&) {
      // The first failure stands, without the hint.
    }
    return whole;
  }
  Judgement start = make_run(plan, one_step, 0, log);
  if (start.grade == Grade::wrong) return start;
  if (whole.grade == Grade::doubtful || start.grade < Grade::proven) return whole;
  start.notices.push_back("only the first step is verified: " + whole.message);
  log.error_summaries.erase(log.error_summaries.end() - 2);
  return start;
}

Judgement Verifier::make_run(const Plan& plan, const VerificationRun& run, std::int64_t first,
                             const Log& log) {
  ErrorSummary& errors = log.error_summaries.emplace_back(
      ErrorSummary{.kind = run.kind, .steps = run.steps, .first = run.first, .set = run.set});
  monitor_.whole_phase(WorkerPhase::verification, [&] {
    if (first == 0) stepper_.rewind(plan, run.buffers, Inputs::Purpose::verification, run.first);
    if (const std::int64_t steps = run.steps - first; steps > 0) {
      const Timing timing = stepper_.advance(plan, {run.first + first, steps});
      step_seconds_ = std::min(step_seconds_, timing.per_step(steps));
    }
    stepper_.run_once(plan, When::after);
  });
  check_memory(plan, run.buffers, false, log);
  BufferReader outputs = stepper_.reader();
  const std::uint64_t print =
      monitor_.whole_phase(WorkerPhase::verification, [&] { return fingerprint(outputs, plan); });
  Judgement judgement = judge_.judge(plan, run, occasion_of(run), outputs, print, errors);
  if (judgement.grade == Grade::wrong) {
    log.on_wrong(outputs);
  } else if (!run.has_own_inputs() && run.steps == plan.steps) {
    accepted_[run_key(plan, run.steps)] = print;
  }
  return judgement;
}

void Verifier::repeat(const Plan& plan, const Log& log) {
  const std::int64_t steps = plan.verifications.empty() ? 1 : plan.verifications.front().steps;
  monitor_.whole_phase(WorkerPhase::verification, [&] {
    stepper_.rewind(plan, plan.buffers, Inputs::Purpose::sample);
    stepper_.advance(plan, {0, steps});
    stepper_.run_once(plan, When::after);
    stepper_.check_guards(plan);
  });
  BufferReader outputs = stepper_.reader();
  judge_again(plan, steps, Rerun::repeat, outputs, log);
}

void Verifier::judge_again(const Plan& plan, std::int64_t steps, Rerun rerun, BufferReader& outputs,
                           const Log& log) {
  const std::string key = run_key(plan, steps);
  const std::uint64_t print =
      monitor_.whole_phase(WorkerPhase::verification, [&] { return fingerprint(outputs, plan); });
  const bool seen = accepted_.contains(key);
  if (seen && accepted_.at(key) == print) return;
  std::vector<VerificationRun> runs;
  std::ranges::copy_if(
      plan.verifications, std::back_inserter(runs),
      [&](const VerificationRun& run) { return !run.has_own_inputs() && run.steps == steps; });
  // Only outputs that vary are worth running the reference for another number of steps.
  if (runs.empty() && seen && !plan.reference.empty())
    runs.push_back({VerificationRun::Kind::run, steps, with_margins(plan.buffers)});
  const std::string notice =
      "the outputs differ from run to run, and nothing says which is right; `cldyno check` finds "
      "data races, and --reference verifies every run";
  if (runs.empty() && seen && !contains(log.notices, notice)) log.notices.push_back(notice);
  if (!runs.empty())
    monitor_.phase(WorkerPhase::verification, [&] { stepper_.check_guards(plan); });
  const bool timed = rerun != Rerun::repeat;
  for (const VerificationRun& run : runs) {
    if (run.kind == VerificationRun::Kind::checker && rerun == Rerun::sample) return;
    ErrorSummary errors{timed ? VerificationRun::Kind::timed : VerificationRun::Kind::repeat,
                        steps};
    const Judgement judgement =
        judge_.judge(plan, run, occasion_of(run) + (timed ? " in a timed sample" : " in a repeat"),
                     outputs, print, errors);
    if (judgement.grade != Grade::wrong) continue;
    log.error_summaries.push_back(errors);
    fail(Exit::wrong, "{}{}", judgement.message,
         seen ? "; the outputs differ from run to run, so look for a data race with `cldyno check`"
              : "");
  }
  accepted_[key] = print;
}

// Throws if the kernel has written outside its buffers, or to an input.
void Verifier::check_memory(const Plan& plan, const std::vector<Buffer>& buffers,
                            bool declared_const, const Log& log) {
  reporting_if_wrong(stepper_.reader(), log, [&] {
    monitor_.whole_phase(WorkerPhase::verification, [&] {
      stepper_.check_guards(plan);
      check_inputs_kept(plan, buffers, declared_const);
    });
  });
}

// With `declared_const` this checks the buffers that the kernel declares read-only, which a cast
// can still change. Otherwise it checks the others that are neither outputs nor swapped.
void Verifier::check_inputs_kept(const Plan& plan, const std::vector<Buffer>& buffers,
                                 bool declared_const) {
  const BufferReader read = stepper_.reader();
  Pages initial;
  for (const Buffer& buffer : buffers) {
    if (!buffer.on_device || buffer.written == declared_const || buffer.write_only ||
        buffer.scratch || contains(plan.outputs, buffer.name) || contains(plan.swap, buffer.name))
      continue;
    const std::string key = content_key(buffers, buffer.name);
    std::uint64_t sum = 0;
    if (input_hashes_.contains(key)) {
      read(buffer, [&](std::int64_t offset, std::span<std::byte> piece) {
        sum += piece_hash(offset, piece);
      });
      if (std::exchange(sum, 0) == input_hashes_.at(key)) continue;
    }
    const Executor::Visitor fill = filler(buffers, buffer.name);
    read(buffer, [&](std::int64_t offset, std::span<std::byte> piece) {
      sum += piece_hash(offset, piece);
      if (initial.bytes().size() < piece.size()) initial = Pages(piece.size());
      fill(offset, initial.bytes().first(piece.size()));
      if (std::memcmp(piece.data(), initial.bytes().data(), piece.size()) == 0) return;
      const auto changed = std::ranges::mismatch(piece, initial.bytes()).in1;
      const std::int64_t slot = (offset + (changed - piece.begin())) / size_of(buffer.type.scalar);
      const auto [element, lane] = std::lldiv(slot, buffer.type.slots());
      fail(Exit::wrong, "the kernel changed {}[{}], which is an input; {}", buffer.name,
           join(buffer.position_of(element * buffer.type.lanes + lane), ", "),
           declared_const ? "look for a cast that drops its const" : "declare it const");
    });
    input_hashes_[key] = sum;
  }
}

}  // namespace cldyno
