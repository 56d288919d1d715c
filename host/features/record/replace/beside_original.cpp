#include "features/record/replace/beside_original.hpp"

#include "data/fill.hpp"
#include "engine/results/statistics.hpp"
#include "support/text.hpp"
#include "verify/compare/tolerance.hpp"

namespace cldyno {
namespace {

// Small positive values are in the domain of most kernels, also as counts and indices.
Expression other_values(Scalar type, double magnitude) {
  return Value(is_real(type) ? fmt::format("random({}, {})", Number(magnitude / 2).text(),
                                           Number(magnitude * 1.5).text())
                             : "random(1, 64)",
               {})
      .expression();
}

// An output's other values are as large as its results, so that neither hides the other.
double magnitude_of_results(const Plan& original, const Buffer& buffer) {
  for (const VerificationRun& run : original.verifications) {
    if (find_named(run.expected, buffer.name) == nullptr || !is_real(buffer.type.scalar)) continue;
    const Array results = fill_dense(run.expected, buffer.name, buffer.type.scalar);
    if (const double typical = make_expected(original, run, buffer, results).typical; typical > 0)
      return typical;
  }
  return 1;
}

Plan verified_by_reference(Plan plan) {
  plan.verifications = {{VerificationRun::Kind::run, 1, plan.buffers}};
  return plan;
}

}  // namespace

BesideOriginal::BesideOriginal(Session& session, const Replacement& replacement,
                               const Execution& original, Launch twin)
    : session_(session),
      own_(replacement.execution),
      original_(original),
      plan_(own_.runnable_plan()) {
  const Plan theirs = original.runnable_plan();
  plan_.programs = {plan_.programs.front(), theirs.programs.front()};
  plan_.sources = {plan_.sources.front(), theirs.sources.front()};
  plan_.reference = "the application's kernel";
  plan_.reference_launches = theirs.launches;
  plan_.reference_launches.front().program = 1;
  plan_.reference_types.clear();
  plan_.reference_inputs.clear();
  plan_.own_reference = plan_.reference_may_err = false;
  plan_.checker.clear();
  plan_.verifications.clear();
  plan_.buffers = theirs.buffers;
  const auto& parameters = replacement.entry().parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    Argument& argument = twin.arguments[i];
    if (argument.local_bytes() == 0)
      argument = *find_named(theirs.launches.front().arguments, argument.name);
    if (argument.buffer() != nullptr && !parameters[i].read_only)
      find_named(plan_.buffers, *argument.buffer())->written = true;
  }
  plan_.launches = {twin};
  plan_.outputs.clear();
  for (Buffer& buffer : plan_.buffers) {
    const Buffer* stated = find_named(own_.plan().buffers, buffer.name);
    buffer.scratch = stated != nullptr && stated->scratch;
    if (buffer.written && !buffer.scratch) plan_.outputs.push_back(buffer.name);
  }
}

OutcomeOf<VerifyResult> BesideOriginal::compare() const {
  return session_.attempt(own_, VerifyJob{verified_by_reference(plan_)});
}

Plan BesideOriginal::with_other_values(const std::string& name) const {
  Plan plan = plan_;
  // The values may be the lengths of loops.
  plan.timeout_seconds = std::min(plan.timeout_seconds, 10 + 100 * own_.verified.first.seconds);
  Buffer& buffer = *find_named(plan.buffers, name);
  std::vector<Fill> reals;
  for (const Field& field : buffer.fields) {
    if (is_real(field.type.scalar))
      reals.push_back({.expression = other_values(field.type.scalar, 1), .field = field.name});
  }
  if (reals.empty()) {
    buffer.fill = {
        other_values(buffer.type.scalar, magnitude_of_results(original_.plan(), buffer))};
  } else {
    buffer.fill.fields = reals;
  }
  return plan;
}

std::string BesideOriginal::difference_in(Plan plan) const {
  try {
    const auto outcome = session_.attempt(own_, VerifyJob{verified_by_reference(std::move(plan))});
    const bool is_own_fault =
        !succeeded(outcome.status) && outcome.failed_phase != WorkerPhase::reference;
    return is_own_fault ? outcome.message : "";
  } catch (const Error& error) {
    if (error.code() != Exit::usage) throw;
    session_.release_workers();  // the original wrote out of bounds
    return {};
  }
}

bool BesideOriginal::gives_captured_outputs(Plan plan) const {
  plan.verifications = original_.plan().verifications;
  if (plan.verifications.empty()) return false;
  plan.verifications.front().buffers = plan.buffers;
  plan.reference.clear();
  plan.reference_launches.clear();
  plan.sources.clear();  // a difference is the usual outcome, and needs no estimate of rounding
  return succeeded(session_.attempt(own_, VerifyJob{plan}).status);
}

// An input gets other values only to see whether the replacement follows it. The two need not agree
// on those, since the application's own inputs are the domain, and are checked as it runs.
void BesideOriginal::try_other_values() const {
  for (const Buffer& buffer : plan_.buffers) {
    if (!buffer.on_device || buffer.scratch) continue;
    const Plan plan = with_other_values(buffer.name);
    const bool is_output = contains(original_.plan().outputs, buffer.name);
    if (!is_output && !gives_captured_outputs(plan)) continue;
    const std::string difference = difference_in(plan);
    if (difference.empty()) continue;
    if (is_output)
      fail(Exit::wrong,
           "it differs from the application's kernel when {} starts from other values, as it would "
           "with += in place of =: {}",
           buffer.name, difference);
    fail(Exit::wrong,
         "it ignores {0}, which the application's kernel reads, and whose contents can change from "
         "launch to launch; with other values in {0}, {1}",
         buffer.name, difference);
  }
}

void BesideOriginal::time(ReplacementHistory::Verification& found) const {
  constexpr std::int64_t least_rounds = 3;
  constexpr std::int64_t most_rounds = 10;
  constexpr double usual_seconds = 0.5;
  constexpr double most_seconds = 5;
  std::array<SampleJob, 2> jobs{};
  std::array<Rounds, 2> rounds;
  std::array<std::vector<double>, 2> times;
  for (SampleJob& job : jobs) job = {.plan = plan_, .warm_up = true, .repeat_seconds = 0.004};
  jobs[0].plan.launches = plan_.reference_launches;
  const double start = now_seconds();
  for (std::int64_t round = 0; round < most_rounds; ++round) {
    if (round != 0 && now_seconds() - start > (round < least_rounds ? most_seconds : usual_seconds))
      break;
    for (const std::int64_t turn : {round, round + 1}) {
      const auto side = static_cast<std::size_t>(turn % 2);
      const auto outcome = session_.attempt(own_, jobs.at(side));
      if (!succeeded(outcome.status)) throw Error(exit_of(outcome.status), outcome.message);
      rounds.at(side)[round] =
          times.at(side).emplace_back(median(transformed(outcome.samples, &Timing::kernel)));
    }
  }
  found.seconds_before = median(times[0]);
  found.seconds_after = median(times[1]);
  if (found.seconds_before <= 0 || found.seconds_after <= 0) return;
  const Ratio ratio =
      compare_rounds(rounds[0], rounds[1], found.seconds_before / found.seconds_after);
  if (!ratio.low) return;
  const auto change = ratio.value > 1 ? SpeedVerdict::faster : SpeedVerdict::slower;
  const bool is_close = std::abs(std::log(ratio.value)) < 0.1;
  const auto no_change = is_close ? SpeedVerdict::tie : SpeedVerdict::inconclusive;
  found.verdict = ratio.tie ? no_change : change;
}

}  // namespace cldyno
