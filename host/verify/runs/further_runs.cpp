// The runs that follow a plan's own: those of input sets, and of late steps.
#include "verify/runs/verifier.hpp"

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
  std::list<HeldArray> state;
  const VerificationRun made =
      run.kind == VerificationRun::Kind::late ? from_own_state(plan, run, state) : run;
  std::vector<ErrorSummary> summaries;
  Log own{summaries, log.notices, [](auto&) {}};
  if (job.question == Question::agreement) own.on_wrong = log.on_wrong;
  judge_.expect(plan, made);
  Judgement judgement = make_run(plan, made, 0, own);
  result.errors = summaries.front();
  if (job.question == Question::agreement || judgement.grade != Grade::wrong) return judgement;
  result.holds =
      judge_.expects_alike(plan, run, usual_run(plan, run), result.errors.first_mismatch);
  return {Grade::doubtful};
}

VerificationRun Verifier::from_own_state(const Plan& plan, VerificationRun run,
                                         std::list<HeldArray>& state) {
  monitor_.whole_phase(WorkerPhase::verification, [&] {
    stepper_.rewind(plan, plan.buffers, Inputs::Purpose::verification);
    stepper_.advance(plan, {0, run.first});
    for (Buffer& buffer : run.buffers) {
      if (!buffer.on_device ||
          !changes_with_steps(plan.buffers, buffer_named(plan.buffers, buffer.name)))
        continue;
      const Array values = download(stepper_.reader(), buffer, buffer.type.lanes);
      buffer.fill = {{}, state.emplace_back(values).path, values.shape};
    }
  });
  return run;
}

}  // namespace cldyno
