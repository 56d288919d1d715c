// The runs that follow a plan's own: those of input sets, and of late steps.
#include "verify/runs/verifier.hpp"

#include "data/array_file.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// A fill that names another buffer would follow that one's new values.
bool changes_with_steps(const std::vector<Buffer>& buffers, const Buffer& buffer) {
  if (buffer.written) return true;
  return buffer.fill.path.empty() &&
         std::ranges::any_of(names_in(buffer.fill.expression), [&](const std::string& name) {
           const Buffer* other = find_named(buffers, name);
           return other != nullptr && changes_with_steps(buffers, *other);
         });
}

// Returns whether outputs that agree leave nothing in which the two kernels' states could differ.
bool compares_whole_state(const Plan& plan) {
  const auto is_apart = [&](const Buffer& buffer) {
    return buffer.on_device ? buffer.scratch || criterion_of(plan, buffer.name).match != Match::each
                            : takes_buffer(plan.reference_launches, buffer.name);
  };
  const auto runs_once = [](const Launch& launch) { return launch.when != When::each_step; };
  return std::ranges::none_of(plan.buffers, is_apart) &&
         std::ranges::none_of(plan.launches, runs_once) &&
         std::ranges::none_of(plan.reference_launches, runs_once);
}

// Returns the run from the plan's own inputs that has as many steps as `run`.
VerificationRun usual_run(const Plan& plan, const VerificationRun& run) {
  for (const VerificationRun& own : plan.verifications) {
    if (!run.expected.empty() && own.kind == VerificationRun::Kind::expect) return own;
  }
  return {VerificationRun::Kind::run, run.steps, with_margins(plan.buffers)};
}

}  // namespace

Judgement Verifier::answer(const FurtherJob& job, FurtherResult& result, const Log& log) {
  const Plan& plan = job.plan;
  const VerificationRun& run = job.run;
  if (job.question == Question::pace) {
    result.reference_seconds = judge_.expect(plan, run);
    return {Grade::idle};
  }
  if (job.question == Question::dependence) {
    result.holds = judge_.expects_alike(plan, run, usual_run(plan, run), {});
    return {Grade::idle};
  }
  if (run.kind == VerificationRun::Kind::late) return verify_late(plan, run.first, result, log);
  Judgement judgement =
      make_further_run(plan, run, result, log, job.question == Question::agreement);
  if (job.question == Question::agreement || judgement.grade != Grade::wrong) return judgement;
  result.holds =
      judge_.expects_alike(plan, run, usual_run(plan, run), result.errors.first_mismatch);
  return {Grade::doubtful};
}

Judgement Verifier::make_further_run(const Plan& plan, const VerificationRun& run,
                                     FurtherResult& result, const Log& log, bool saves) {
  std::vector<ErrorSummary> summaries;
  Log own{summaries, log.notices, [](auto&) {}};
  if (saves) own.on_wrong = log.on_wrong;
  judge_.expect(plan, run);
  Judgement judgement = make_run(plan, run, 0, own);
  result.errors = summaries.front();
  return judgement;
}

Judgement Verifier::make_late_run(const Plan& plan, std::int64_t step, FurtherResult& result,
                                  const Log& log, bool saves) {
  VerificationRun run{VerificationRun::Kind::late, 1, with_margins(plan.buffers), {}, step};
  std::list<HeldArray> state;
  monitor_.whole_phase(WorkerPhase::verification, [&] {
    stepper_.rewind(plan, plan.buffers, Inputs::Purpose::verification);
    stepper_.advance(plan, {0, step});
    for (Buffer& buffer : run.buffers) {
      if (!buffer.on_device ||
          !changes_with_steps(plan.buffers, buffer_named(plan.buffers, buffer.name)))
        continue;
      const Array values = download(stepper_.reader(), buffer, buffer.type.lanes);
      buffer.fill = {{}, state.emplace_back(values).path, values.shape};
    }
  });
  return make_further_run(plan, run, result, log, saves);
}

// The reference may keep a state of its own, or lay it out otherwise. It then cannot go on from the
// kernel's state after the first step either, and the late step says nothing.
Judgement Verifier::verify_late(const Plan& plan, std::int64_t step, FurtherResult& result,
                                const Log& log) {
  const Judgement late = make_late_run(plan, step, result, log, false);
  if (late.grade != Grade::wrong) return late;
  FurtherResult early;
  if (!compares_whole_state(plan) &&
      make_late_run(plan, 1, early, log, false).grade == Grade::wrong)
    return {Grade::doubtful};
  return plan.saves.empty() ? late : make_late_run(plan, step, result, log, true);
}

}  // namespace cldyno
