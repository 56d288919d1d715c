// Verifying an execution beyond its own inputs and its first steps. Each run is a job of its own,
// since other inputs may crash the reference.
#include "engine/build/data_flows.hpp"
#include "engine/build/side_effects.hpp"
#include "engine/measure/measurements.hpp"
#include "engine/measure/set_failures.hpp"
#include "planner/launch/footprint.hpp"
#include "source/program_code.hpp"
#include "support/pages.hpp"
#include "support/text.hpp"
#include "verify/inputs/planned_runs.hpp"

namespace cldyno {
namespace {

// The sets may take this share of the time of verifying and sampling, or this long if that is more.
constexpr double budget_share = 0.2;
constexpr double least_budget_seconds = 0.1;
// A run that is longer than this is not repeated in full to reach its last step.
constexpr double longest_reach_seconds = 15;
// A set takes roughly this long to fill, copy and compare each byte of the buffers.
constexpr double seconds_per_byte = 1.2e-9;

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

// A gate's verdict must not depend on the machine's speed.
bool wants_every_set(const Configuration& configuration) {
  return configuration.verify == VerifyMode::all || configuration.workload->verify.strict;
}

void doubt(Execution& execution, const std::string& message) {
  execution.pass(Status::unverified, message, execution.description().threads);
}

class FurtherVerifying {
 public:
  FurtherVerifying(Session& session, Execution& execution, double sampling_seconds)
      : session_(session),
        execution_(execution),
        configuration_(execution.configuration()),
        plan_(execution.runnable_plan()),
        scope_(execution.prepared().symbols.scope),
        by_function_(plan_.reference.empty()),
        thorough_(wants_every_set(configuration_)),
        bytes_(footprint(execution.device(), plan_).device_bytes) {
    const VerifyResult& own = execution.verified;
    step_seconds_ = own.first.step_seconds + own.reference_seconds;
    set_seconds_ = step_seconds_ + bytes_ * seconds_per_byte;
    if (by_function_) {
      set_seconds_ += step_seconds_ * static_cast<double>(plan_.steps - 1) +
                      function_outputs(*configuration_.workload, plan_, plan_.buffers, false,
                                       session.function_outputs)
                          .seconds;
    }
    // The verdict on a small problem must not depend on how busy the machine is.
    thorough_ = thorough_ || set_seconds_ < 2e-3;
    const double verifying = set_seconds_ + step_seconds_ * static_cast<double>(steps_compared());
    budget_ = std::max(least_budget_seconds, budget_share * (verifying + sampling_seconds));
  }

  // `reach_seconds` is how long the kernel may run to get to a late step.
  void run(double reach_seconds) {
    const bool has_steps_left = !by_function_ && steps_compared() < plan_.steps;
    if (has_steps_left) verify_late_step(reach_seconds);
    Notices notices;
    const auto sets = input_sets(
        configuration_, plan_, [&] { return use_by_all(); }, notices);
    session_.note(notices);
    for (const InputSet& set : sets) {
      if (!is_ok()) return;
      if (!set.always && !thorough_ && set_seconds_ > budget_) {
        execution_.coverage.skipped_sets.push_back(set.name);
      } else {
        verify_set(set);
      }
    }
    if (has_steps_left && is_ok()) verify_all_steps(budget_);
    for (const InputSet& set : sets_for_dependence(configuration_, plan_)) {
      if (is_ok()) test_dependence(set);
    }
  }

 private:
  [[nodiscard]] bool is_ok() const { return execution_.status() == Status::ok; }

  [[nodiscard]] std::int64_t steps_compared() const {
    return std::ranges::max(execution_.verified.error_summaries, {}, &ErrorSummary::steps).steps;
  }

  std::optional<BufferUse> use_by(const std::vector<Launch>& launches) {
    return buffer_use(plan_, launches,
                      [&](const Launch& launch) { return flow_of(session_, execution_, launch); });
  }

  [[nodiscard]] const std::vector<Launch>& vouching_launches() const {
    return plan_.reference_launches.empty() ? plan_.launches : plan_.reference_launches;
  }

  // The reference says what the indices may be, however the kernel gets at its tables.
  std::optional<BufferUse> use_by_all() {
    auto launches = plan_.launches;
    append(launches, plan_.reference_launches);
    auto use = use_by(launches);
    if (use) {
      const BufferUse theirs = use_by(vouching_launches()).value_or(BufferUse());
      use->index_limits = theirs.index_limits;
      use->tested = theirs.tested;
    }
    return use;
  }

  // Returns the set's run. It throws if a fill that follows from the set's has no valid values.
  std::optional<VerificationRun> plan_run(const InputSet& set, bool wider = false) {
    VerificationRun run = run_of_set(set, configuration_, plan_, scope_);
    if (by_function_) return expecting_function(session_, execution_, std::move(run), wider);
    for (const Buffer& buffer : plan_.buffers) {
      if (buffer.type.scalar != Scalar::i32 || !set.fills.contains(buffer.name) ||
          set.question != Question::agreement)
        continue;
      const auto use = use_by(vouching_launches());
      run.may_overflow = run.may_overflow || !use || use->signed_operands.contains(buffer.name);
    }
    return run;
  }

  // The outcome is `unverified` unless the reference could deal with the run's inputs. A launch
  // that does not end may only have got longer loops from them.
  OutcomeOf<FurtherResult> attempt(const std::function<std::optional<VerificationRun>()>& planned,
                                   Question question) {
    try {
      const auto run = planned();
      if (!run) return OutcomeOf<FurtherResult>();
      FurtherJob job{plan_, *run, question};
      const ErrorSummary& usual = execution_.verified.error_summaries.front();
      job.run.usual_error = usual.relative_l2_error;
      job.run.usually_finite = usual.not_finite == 0;
      job.plan.launch_timeout_seconds = 0;
      job.plan.timeout_seconds = std::min(
          plan_.timeout_seconds, 3 + 20 * (execution_.verified.first.seconds + step_seconds_));
      auto outcome = session_.attempt(execution_, job);
      const bool is_kernels_fault =
          (outcome.status == Status::wrong || outcome.status == Status::crashed) &&
          outcome.failed_phase != WorkerPhase::reference &&
          outcome.failed_phase != WorkerPhase::rounding;
      if (outcome.status == Status::timed_out) thorough_ = wants_every_set(configuration_);
      if (!succeeded(outcome.status) && !is_kernels_fault) outcome.status = Status::unverified;
      return outcome;
    } catch (const Error& error) {
      if (error.code() != Exit::usage) throw;
      session_.release_workers();  // the reference may have written out of bounds
      return OutcomeOf<FurtherResult>();
    }
  }

  // Adds the run to the result, and returns whether the kernel failed in it.
  bool record(const OutcomeOf<FurtherResult>& outcome) {
    if (outcome.status != Status::unverified && outcome.errors.compared != 0)
      execution_.verified.error_summaries.push_back(outcome.errors);
    return !succeeded(outcome.status);
  }

  void verify_late_step(double reach_seconds) {
    const double reached = reach_seconds / std::max(execution_.verified.first.step_seconds, 1e-9);
    const auto step =
        static_cast<std::int64_t>(std::min(reached, static_cast<double>(plan_.steps - 1)));
    // The host holds the kernel's state beside the reference's arrays.
    const double needed = footprint(execution_.device(), plan_).host_bytes + bytes_;
    // A step soon after the compared ones is not worth a run of the reference.
    const bool is_late = step + 1 == plan_.steps || step >= steps_compared() + 20;
    if (!is_late || needed > session_.host_memory_bytes()) return;
    VerificationRun run{VerificationRun::Kind::late, 1, with_margins(plan_.buffers), {}, step};
    const auto outcome = attempt([&] { return run; }, Question::agreement);
    // A reference with a state of its own cannot go on from the kernel's, so all steps decide.
    constexpr double patience_seconds = 60;
    if (!succeeded(outcome.status) && !compares_whole_state(plan_))
      return verify_all_steps(patience_seconds);
    if (record(outcome)) execution_.fail(outcome.status, outcome.message);
  }

  void verify_all_steps(double most_seconds) {
    if (steps_compared() == plan_.steps ||
        step_seconds_ * static_cast<double>(plan_.steps) + set_seconds_ > most_seconds)
      return;
    VerificationRun run{VerificationRun::Kind::whole, plan_.steps, with_margins(plan_.buffers)};
    const auto outcome = attempt([&] { return run; }, Question::agreement);
    if (record(outcome)) execution_.fail(outcome.status, outcome.message);
  }

  // A reference that makes indices of real values without a test reads out of bounds on large ones.
  bool breaks_reference(const InputSet& set) {
    const auto use = use_by(vouching_launches());
    return use && std::ranges::any_of(keys_of(set.fills), [&](const std::string& name) {
             return is_real(buffer_named(plan_.buffers, name).type.scalar) &&
                    use->indices.contains(name) && !use->tested.contains(name);
           });
  }

  void verify_set(const InputSet& set) {
    const double start = now_seconds();
    auto outcome = attempt([&] { return plan_run(set); }, set.question);
    // A set that looks wrong takes builds and reruns, which say nothing of the next one's cost.
    const Phase* rounding = find_named(outcome.phases, name_of(WorkerPhase::rounding));
    set_seconds_ = now_seconds() - start - (rounding != nullptr ? rounding->seconds : 0);
    if (!set.always) budget_ -= set_seconds_;
    if (set.question == Question::reliance) return judge_reliance(set, outcome);
    const auto agrees_in_wider_types = [&] {
      return by_function_ &&
             attempt([&] { return plan_run(set, true); }, set.question).status == Status::ok;
    };
    if (!succeeded(outcome.status) && (agrees_in_wider_types() || breaks_reference(set)))
      outcome.status = Status::unverified;
    if (outcome.status == Status::unverified)
      execution_.coverage.inconclusive_sets.push_back(set.name);
    if (!record(outcome)) return;
    if (set.only_doubts) return doubt(execution_, set_failure_text(set, outcome, session_.options));
    execution_.fail(Status::wrong, set_failure_text(set, outcome, session_.options));
  }

  // The kernel may crash on other initial values, as when a counter gives it an index.
  void judge_reliance(const InputSet& set, const OutcomeOf<FurtherResult>& outcome) {
    if (outcome.status == Status::ok) {
      record(outcome);
      return;
    }
    if (succeeded(outcome.status) && !outcome.holds)
      return execution_.coverage.inconclusive_sets.push_back(set.name);
    const auto& mismatch = outcome.errors.first_mismatch;
    execution_.coverage.relies_on = set.fills.contains(mismatch ? mismatch->buffer : "")
                                        ? std::vector{mismatch->buffer}
                                        : keys_of(set.fills);
    session_.note({fmt::format(
        "{} relies on the initial values of {}, and the reference does not; its caller must set "
        "them before every launch, or it must write every value",
        execution_.description().kernel, join(execution_.coverage.relies_on))});
  }

  [[nodiscard]] bool reference_reads(const std::string& name) {
    const std::string& function = configuration_.workload->verify.function;
    if (by_function_) return mentions(function.substr(function.find('(')), name);
    if (plan_.reference_launches.empty()) return true;
    const auto use = use_by(plan_.reference_launches);
    return use ? use->read.contains(name) : takes_buffer(plan_.reference_launches, name);
  }

  void test_dependence(const InputSet& set) {
    const auto outcome = attempt([&] { return plan_run(set); }, set.question);
    if (!outcome.holds || !reference_reads(set.name)) return;
    doubt(
        execution_,
        fmt::format("with these inputs the expected outputs do not depend on {0}, so a kernel that "
                    "ignores {0} would pass too; replace the zeros among the inputs and scalars",
                    set.name));
  }

  Session& session_;
  Execution& execution_;
  const Configuration& configuration_;
  const Plan plan_;
  Scope scope_;
  bool by_function_;  // the reference is a Python function
  bool thorough_;     // every set runs
  double bytes_;
  double step_seconds_ = 0;  // of the kernel and the reference together
  double set_seconds_ = 0, budget_ = 0;
};

// Returns the program's writable program-scope variables, which nothing can reset between samples.
std::vector<std::string> state_outside_buffers(const Execution& execution) {
  const Program& program = execution.plan().programs.front();
  if (program.source.empty() || ProgramCode(program).writable_variables().empty()) return {};
  return side_effects_of(execution).variables;
}

}  // namespace

void verify_further(Session& session, Execution& execution, const Sampling& sampling) {
  if (execution.is_limit || execution.status() != Status::ok ||
      execution.verified.error_summaries.empty())
    return;
  const Plan& plan = execution.plan();
  if (!plan.reference.empty() || !execution.configuration().workload->verify.function.empty()) {
    const double seconds = usual_seconds(sampling, execution);
    FurtherVerifying(session, execution, seconds)
        .run(sampling.style == Sampling::Style::whole_run
                 ? longest_reach_seconds
                 : std::max(least_budget_seconds, budget_share * seconds));
  }
  if (execution.status() != Status::ok) return;
  if (const auto variables = state_outside_buffers(execution); !variables.empty()) {
    doubt(
        execution,
        fmt::format("the program-scope variable {} keeps its value between samples, so the kernel "
                    "could return a remembered answer; pass it in a buffer, or make it `constant`",
                    variables.front()));
  }
}

}  // namespace cldyno
