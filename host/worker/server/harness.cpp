#include "worker/server/harness.hpp"

#include <numeric>

#include "backend/nvidia/nvidia.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Larger outputs are judged after only the first and the last sample, since reading them is slow.
constexpr std::int64_t always_judged_bytes = 4 << 20;
// A race may show only now and then, so a verification can be repeated within these limits.
constexpr double verified_repeat_seconds = 2;
constexpr int most_verified_repeats = 100;

// Adds a notice if the driver's event times are not to be believed, and drops impossible waits.
Timing vetted(Timing timing, Outcome& outcome) {
  std::string notice;
  if (timing.host_clock) {
    notice =
        "the driver's event timestamps are unusable, so launches are timed by the host's clock, "
        "which includes the launch overhead; use a larger problem or more --steps to make that "
        "small";
  } else if (timing.queue_wait < 0 || timing.submit_wait < 0) {
    notice =
        "the driver's event timestamps put a launch's start before it was queued, so they are "
        "unusable for queue waits, which are shown as 0";
    timing.queue_wait = timing.submit_wait = 0;
  }
  if (!notice.empty() && !contains(outcome.notices, notice)) outcome.notices.push_back(notice);
  return timing;
}

std::string launch_key(const Plan& plan) {
  std::string key;
  for (const Launch& launch : plan.launches) key += launch_text(plan, launch);
  return key;
}

// Buffers are restored before a sample, but not between its steps. This times a first and a second
// step alone, and returns a notice if the second is far faster. It overwrites the outputs.
std::vector<std::string> skipped_work_notices(Stepper& stepper, const SampleJob& job,
                                              const Timing& sample) {
  constexpr double beyond_caches = 5;  // warm caches explain a smaller speedup
  constexpr double launch_jitter_seconds = 2e-5;
  constexpr double slowest_step_seconds = 0.1;  // slower ones are not worth repeating
  const Plan& plan = job.plan;
  if (job.steps == 1 || !plan.swap.empty() || plan.placement.end_to_end ||
      sample.kernel > slowest_step_seconds * static_cast<double>(job.steps))
    return {};
  double first = HUGE_VAL;
  double second = HUGE_VAL;
  for (int attempt = 0; attempt < 5; ++attempt) {
    stepper.rewind(plan, plan.buffers, Inputs::Purpose::sample);
    first = std::min(first, stepper.advance(plan, {0, 1}).kernel);
    second = std::min(second, stepper.advance(plan, {1, 1}).kernel);
    if (attempt > 0 && first < beyond_caches * second + launch_jitter_seconds) return {};
  }
  return {fmt::format(
      "the second step is {:.0f} times as fast as the first, so the kernel may skip work whose "
      "result is already in its output; --steps 1 times the first step alone",
      first / second)};
}

}  // namespace

void Harness::run(const Job& job, Outcome& outcome) {
  const auto& task = job.task;
  auto& result = outcome.result;
  if (const auto* own = std::get_if<BuildJob>(&task)) result = build(*own);
  if (const auto* own = std::get_if<CompileJob>(&task)) result = compile(*own);
  if (const auto* own = std::get_if<StartJob>(&task)) result = start(*own);
  if (job.plan() == nullptr || std::holds_alternative<StartJob>(task)) return;
  build(*job.plan());
  if (const auto* own = std::get_if<VerifyJob>(&task))
    verify(*own, result.emplace<VerifyResult>(), outcome);
  if (const auto* own = std::get_if<FurtherJob>(&task)) {
    std::vector<ErrorSummary> unused;
    const Judgement judgement = verifier_.answer(*own, result.emplace<FurtherResult>(),
                                                 log_for(own->plan, unused, outcome));
    if (judgement.grade == Grade::wrong) throw Error(Exit::wrong, judgement.message);
    outcome.status = judgement.grade == Grade::proven ? Status::ok : Status::unverified;
  }
  if (const auto* own = std::get_if<SubGroupJob>(&task)) {
    result = SubGroupResult{transformed(own->plan.launches, [&](const Launch& launch) {
      return stepper_.executor.sub_group_size(own->plan, launch);
    })};
  }
  if (const auto* own = std::get_if<SampleJob>(&task))
    sample(*own, result.emplace<SampleResult>(), outcome);
  if (const auto* own = std::get_if<SustainJob>(&task))
    result = monitor_.whole_phase(WorkerPhase::power, [&] { return sustain(*own); });
  if (const auto* own = std::get_if<CountJob>(&task))
    result = monitor_.whole_phase(WorkerPhase::counters, [&] { return count(*own, outcome); });
}

BuildResult Harness::build(const BuildJob& job) {
  if (!job.program) return {};
  const double begin = now_seconds();
  Signature entries =
      monitor_.phase(WorkerPhase::build, [&] { return stepper_.build(*job.program); });
  return {std::move(entries), now_seconds() - begin};
}

double Harness::build(const Plan& plan) {
  const double begin = now_seconds();
  monitor_.phase(WorkerPhase::build, [&] { stepper_.build(plan); });
  return now_seconds() - begin;
}

CompileResult Harness::compile(const CompileJob& job) {
  const auto take = [&] {
    return stepper_.executor.binary(job.build.program.value(), job.launches);
  };
  return {build(job.build), monitor_.phase(WorkerPhase::binary, [&] {
            return monitor_.within(job.build.timeout_seconds, take);
          })};
}

StartResult Harness::start(const StartJob& job) {
  const double build_seconds = build(job.plan);
  stepper_.executor.check_images(job.plan);
  stepper_.inputs.allocate(job.plan);
  stepper_.inputs.restore(job.plan.buffers, Inputs::Purpose::first_run);
  const FirstLaunch first = warm_up(job.plan);
  monitor_.phase(WorkerPhase::warm_up, [&] {
    if (job.steps > 1) stepper_.advance(job.plan, {1, job.steps - 1});
    stepper_.run_once(job.plan, When::after);
  });
  return {first, build_seconds};
}

void Harness::verify(const VerifyJob& job, VerifyResult& result, Outcome& outcome) {
  const Plan& plan = job.plan;
  result.compute_units = stepper_.executor.compute_units();
  stepper_.executor.check_images(plan);
  result.reference_seconds = verifier_.prepare(plan);
  stepper_.inputs.allocate(plan);
  stepper_.inputs.restore(plan.buffers, Inputs::Purpose::first_run);
  if (!plan.verifications.empty()) {
    monitor_.whole_phase(WorkerPhase::verification, [&] {
      stepper_.inputs.restore(plan.buffers, Inputs::Purpose::verification);
    });
  }
  result.first = warm_up(plan);
  const Verifier::Log log = log_for(plan, result.error_summaries, outcome);
  const Judgement judgement = verifier_.verify(plan, log, result.first.step_seconds);
  const double stop = now_seconds() + verified_repeat_seconds;
  for (int done = 0; job.repeats && done < most_verified_repeats && now_seconds() < stop; ++done)
    verifier_.repeat(plan, log);
  outcome.status = judgement.grade == Grade::proven ? Status::ok : Status::unverified;
  outcome.message = judgement.message;
}

void Harness::sample(const SampleJob& job, SampleResult& result, Outcome& outcome) {
  const Plan& plan = job.plan;
  const auto restore = [&] {
    stepper_.inputs.allocate(plan);
    monitor_.whole_phase(WorkerPhase::restore,
                         [&] { stepper_.inputs.restore(plan.buffers, Inputs::Purpose::sample); });
  };
  if (job.warm_up || !launched_.contains(launch_key(plan))) {
    restore();
    warm_up(plan);
  }
  const std::vector<double> own_times = times_in_sequence(job);
  // NVML is started beforehand, and read only between samples.
  const auto sensor = job.card.empty() ? std::nullopt : monitor_.phase(WorkerPhase::power, [&] {
    return std::optional(PowerSensor(job.card));
  });
  const bool small = output_bytes(plan) <= always_judged_bytes;
  const bool ends_judged =
      !plan.verifications.empty() && (job.read_back || !verifier_.has_accepted(plan, job.steps));
  const double waited = plan.on_host_cores ? seconds_waiting_for_cores() : 0;
  const double used = processor_seconds();
  const double stop = now_seconds() + job.repeat_seconds;
  for (bool last = false; !last;) {
    restore();
    monitor_.phase(WorkerPhase::restore, [&] { stepper_.run_once(plan, When::before); });
    if (plan.evict_bytes != 0) {
      monitor_.phase(WorkerPhase::cache_eviction, [&] {
        monitor_.transferring(plan.evict_bytes,
                              [&] { stepper_.executor.evict_caches(plan.evict_bytes); });
      });
    }
    result.samples.push_back(
        vetted(timed_run(plan, {.steps = job.steps, .step_seconds = job.step_seconds}), outcome));
    if (Timing& timing = result.samples.back(); !own_times.empty()) {
      timing.launches = own_times;
      timing.busy = std::min(timing.kernel, std::reduce(own_times.begin(), own_times.end()));
    }
    last = now_seconds() >= stop || std::ssize(result.samples) >= job.max_repeats;
    if (last && sensor) result.clock = sensor->clock();
    if (last && plan.on_host_cores) {
      const double waiting = std::max(0.0, seconds_waiting_for_cores() - waited);
      result.contention = waiting / std::max(waiting + processor_seconds() - used, 1e-9);
    }
    inspect_sample(job, small || (last && ends_judged), last, result, outcome);
  }
  if (job.read_back) {
    monitor_.whole_phase(WorkerPhase::verification, [&] {
      append(outcome.notices, skipped_work_notices(stepper_, job, result.samples.back()));
    });
  }
}

// Where a sample has too few events to tell a sequence's launches apart, a short one of its own
// does.
std::vector<double> Harness::times_in_sequence(const SampleJob& job) {
  constexpr double enough_seconds = 2e-3;
  const Plan& plan = job.plan;
  if (std::ranges::count(plan.launches, When::each_step, &Launch::when) < 2 ||
      launches_per_event(plan, job.step_seconds) == 1)
    return {};
  const std::int64_t steps =
      std::min(job.steps,
               static_cast<std::int64_t>(std::clamp(enough_seconds / job.step_seconds, 4.0, 64.0)));
  return monitor_.whole_phase(WorkerPhase::warm_up, [&] {
    stepper_.rewind(plan, plan.buffers, Inputs::Purpose::sample);
    std::vector<double> times = stepper_.advance(plan, {0, steps}).launches;
    for (double& seconds : times)
      seconds *= static_cast<double>(job.steps) / static_cast<double>(steps);
    return times;
  });
}

void Harness::inspect_sample(const SampleJob& job, bool judged, bool last, SampleResult& result,
                             Outcome& outcome) {
  const Plan& plan = job.plan;
  const bool reads_back = last && job.read_back;
  const Verifier::Log log = log_for(plan, result.error_summaries, outcome);
  BufferReader outputs = stepper_.reader();
  reporting_if_wrong(outputs, log, [&] {
    // Configurations share their buffers, so a late out-of-bounds write must be found before the
    // next configuration runs.
    monitor_.phase(WorkerPhase::verification, [&] {
      if (judged || reads_back) stepper_.run_once(plan, When::after);
      if (last) stepper_.check_guards(plan);
    });
    const auto rerun = reads_back ? Verifier::Rerun::last_sample : Verifier::Rerun::sample;
    if (judged) verifier_.judge_again(plan, job.steps, rerun, outputs, log);
    if (reads_back) read_back(outputs, monitor_, job, result, outcome);
  });
}

Verifier::Log Harness::log_for(const Plan& plan, std::vector<ErrorSummary>& errors,
                               Outcome& outcome) {
  return {errors, outcome.notices,
          [&](const BufferReader& outputs) { save_wrong(outputs, monitor_, plan, outcome); }};
}

// Restoring the inputs between the repeats would leave the card idle for much of the time.
SustainResult Harness::sustain(const SustainJob& job) {
  stepper_.rewind(job.plan, job.plan.buffers, Inputs::Purpose::sample);
  const double needed = std::ceil(job.seconds / job.step_seconds);
  Stage stage{0, std::min<std::int64_t>(job.steps, std::llround(needed))};
  stage.repeats = std::llround(std::ceil(needed / static_cast<double>(stage.steps)));
  stage.step_seconds = job.step_seconds;
  Timing timing;
  const auto watts =
      PowerSensor(job.card).watts_during([&] { timing = stepper_.advance(job.plan, stage); });
  // A kernel that finds its work done from the repeat before is not the one that was timed.
  const double step_seconds = timing.kernel / static_cast<double>(stage.steps * stage.repeats);
  if (!watts || step_seconds < job.step_seconds / 2) return {};
  return {Draw{*watts, *watts * step_seconds}};
}

CountResult Harness::count(const CountJob& job, Outcome& outcome) {
  const auto steps = [&] { stepper_.advance(job.plan, {0, job.steps}); };
  const auto prepare = [&] {
    stepper_.rewind(job.plan, job.plan.buffers, Inputs::Purpose::sample);
    if (job.plan.evict_bytes != 0) stepper_.executor.evict_caches(job.plan.evict_bytes);
  };
  // The first launch loads the code, which is not to be counted.
  prepare();
  steps();
  try {
    return {count_on_card(
        job.card, {prepare, steps, job.steps, job.step_seconds * static_cast<double>(job.steps),
                   job.warps_per_core})};
  } catch (const Error& error) {
    if (error.code() != Exit::environment) throw;
    outcome.message = error.what();
    return {};
  }
}

Timing Harness::timed_run(const Plan& plan, const Stage& stage) {
  const bool overlapped = plan.placement.out_of_order;
  const WorkerPhase phase = overlapped ? WorkerPhase::kernel_and_transfers : WorkerPhase::kernel;
  Timing timing = monitor_.phase(phase, [&] {
    const double start = now_seconds();
    const double used = processor_seconds();
    Timing own = stepper_.advance(plan, stage);
    own.cores = (processor_seconds() - used) / (now_seconds() - start);
    return own;
  });
  monitor_.reassign(phase, WorkerPhase::restore, timing.staging);
  if (overlapped) return timing;
  monitor_.reassign(WorkerPhase::kernel, WorkerPhase::upload, timing.upload);
  monitor_.reassign(WorkerPhase::kernel, WorkerPhase::queue_wait,
                    timing.queue_wait - timing.upload);
  monitor_.reassign(WorkerPhase::kernel, WorkerPhase::download, timing.download);
  monitor_.reassign(WorkerPhase::kernel, WorkerPhase::conversion, timing.conversion);
  return timing;
}

FirstLaunch Harness::warm_up(const Plan& plan) {
  const double begin = now_seconds();
  const Timing timing = monitor_.phase(WorkerPhase::warm_up, [&] {
    stepper_.run_once(plan, When::before);
    return stepper_.advance(plan, {});
  });
  // Transfers that overlap the launches cannot be subtracted.
  const double transfers =
      plan.placement.out_of_order ? 0 : timing.upload + timing.download + timing.conversion;
  const FirstLaunch first{now_seconds() - begin - transfers - timing.staging, timing.per_step(1)};
  if (launched_.insert(launch_key(plan)).second && plan.placement.opencl)
    monitor_.reassign(WorkerPhase::warm_up, WorkerPhase::lazy_compile,
                      first.seconds - timing.kernel);
  return first;
}

}  // namespace cldyno
