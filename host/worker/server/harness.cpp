#include "worker/server/harness.hpp"

#include "support/hash.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "worker/server/read_back.hpp"
#include "worker/server/verdict_text.hpp"

namespace cldyno {
namespace {

// Returns the time that one step adds to a sample.
double step_seconds(const Timing& timing, std::int64_t steps) {
  return std::max(timing.kernel, timing.end_to_end) / static_cast<double>(steps);
}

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

}  // namespace

void Harness::run(const Job& job, Outcome& outcome) {
  const Plan& plan = job.plan;
  const double begin = now_seconds();
  outcome.entries = monitor_.phase("build", [&] { return stepper_.build(plan); });
  outcome.compute_units = stepper_.executor.compute_units();
  outcome.build_seconds = now_seconds() - begin;
  if (job.kind == Job::Kind::compile) {
    outcome.binary = monitor_.phase("binary", [&] {
      return monitor_.within(plan.timeout_seconds, [&] {
        return stepper_.executor.binary(plan.programs.front(), plan.launches);
      });
    });
  }
  if (job.kind == Job::Kind::start) start(job, outcome);
  if (job.kind == Job::Kind::verify) verify(plan, outcome);
  if (job.kind == Job::Kind::sample) sample(job, outcome);
}

void Harness::start(const Job& job, Outcome& outcome) {
  stepper_.inputs.allocate(job.plan);
  stepper_.inputs.restore(job.plan.buffers, Inputs::Purpose::first_run);
  warm_up(job.plan, outcome);
  monitor_.phase("warm-up", [&] {
    if (job.steps > 1) stepper_.advance(job.plan, {1, job.steps - 1});
    stepper_.run_once(job.plan, When::after);
  });
}

void Harness::verify(const Plan& plan, Outcome& outcome) {
  compute_expected(plan);
  stepper_.inputs.allocate(plan);
  stepper_.inputs.restore(plan.buffers, Inputs::Purpose::first_run);
  if (!plan.checks.empty()) {
    monitor_.whole_phase("verification",
                         [&] { stepper_.inputs.restore(plan.buffers, Inputs::Purpose::check); });
  }
  warm_up(plan, outcome);
  monitor_.whole_phase("verification", [&] {
    stepper_.check_guards(plan);
    check_inputs_kept(stepper_.executor, plan, plan.buffers, true);
    for (std::size_t i = 0; i < plan.checks.size(); ++i) make_check(plan, i, outcome);
  });
  if (!plan.checks.empty()) outcome.status = Status::ok;
}

void Harness::make_check(const Plan& plan, std::size_t index, Outcome& outcome) {
  const Check& check = plan.checks[index];
  Verdict& verdict = outcome.verdicts.emplace_back();
  verdict.name = check.name;
  verdict.steps = check.steps;
  // The first check starts from the plan's own inputs, so the warm-up was its first step.
  const std::int64_t first = index == 0 ? 1 : 0;
  if (first == 0) {
    stepper_.inputs.restore(check.buffers, Inputs::Purpose::check);
    stepper_.run_once(plan, When::before);
  }
  if (const std::int64_t steps = check.steps - first; steps > 0) {
    outcome.step_seconds =
        std::min(outcome.step_seconds, step_seconds(stepper_.advance(plan, {first, steps}), steps));
  }
  stepper_.run_once(plan, When::after);
  stepper_.check_guards(plan);
  for (const auto& [name, expected] : expected_[index])
    compare_output(stepper_.executor, plan, buffer_named(check.buffers, name), expected, verdict);
  if (verdict.first_mismatch)
    fail(Exit::wrong, "{}", describe_mismatch(plan, verdict, *verdict.first_mismatch));
  check_inputs_kept(stepper_.executor, plan, check.buffers, false);
  append(outcome.notices, coverage_notices(plan, verdict));
}

void Harness::sample(const Job& job, Outcome& outcome) {
  const Plan& plan = job.plan;
  stepper_.inputs.allocate(plan);
  const auto restore = [&] {
    monitor_.whole_phase("restore",
                         [&] { stepper_.inputs.restore(plan.buffers, Inputs::Purpose::sample); });
  };
  if (job.warm_up || !launched_.contains(launch_key(plan))) {
    restore();
    warm_up(plan, outcome);
  }
  const double stop = now_seconds() + job.repeat_seconds;
  do {
    restore();
    monitor_.phase("restore", [&] { stepper_.run_once(plan, When::before); });
    if (plan.evict_bytes != 0)
      monitor_.phase("cache eviction", [&] {
        monitor_.transferring(plan.evict_bytes,
                              [&] { stepper_.executor.evict_caches(plan.evict_bytes); });
      });
    outcome.samples.push_back(vetted(timed_run(plan, job.steps), outcome));
  } while (now_seconds() < stop && std::ssize(outcome.samples) < job.max_repeats);
  // Configurations share their buffers, so a late out-of-bounds write must be found before the next
  // configuration runs.
  monitor_.phase("verification", [&] {
    if (job.read_back) stepper_.run_once(plan, When::after);
    stepper_.check_guards(plan);
  });
  if (job.read_back) read_back(stepper_.executor, monitor_, plan, job.finite, outcome);
}

Timing Harness::timed_run(const Plan& plan, std::int64_t steps) {
  const bool overlapped = plan.placement.out_of_order;
  const Timing timing = monitor_.phase(overlapped ? "kernel and transfers" : "kernel", [&] {
    const double start = now_seconds();
    const double used = processor_seconds();
    Timing own = stepper_.advance(plan, {0, steps});
    own.cores = (processor_seconds() - used) / (now_seconds() - start);
    return own;
  });
  if (overlapped) return timing;
  monitor_.reassign("kernel", "upload", timing.upload);
  monitor_.reassign("kernel", "queue wait", timing.queue_wait - timing.upload);
  monitor_.reassign("kernel", "download", timing.download);
  return timing;
}

Arrays Harness::reference_result(const Plan& plan, const Check& check) {
  if (!check.expected.empty()) return load_expected(check);
  if (plan.reference_launches.empty())
    return reference_(plan, check, monitor_.progress(check.steps));
  if (!plan.placement.end_to_end) return run_kernel_reference(stepper_, plan, check);
  Stepper resident(resident_(), monitor_);
  return run_kernel_reference(resident, plan, check);
}

void Harness::compute_expected(const Plan& plan) {
  if (plan.checks.empty()) return;
  const std::string key = reference_key(plan);
  if (key == expected_key_) return;
  // The reference's arrays and the device's buffers are never in memory together.
  stepper_.inputs.release();
  expected_key_.clear();
  expected_.clear();
  monitor_.whole_phase("reference", [&] {
    for (const Check& check : plan.checks) {
      Outputs& outputs = expected_.emplace_back();
      for (const auto& [name, exact] : reference_result(plan, check))
        outputs[name] = make_expected(plan, check, buffer_named(check.buffers, name), exact);
    }
  });
  expected_key_ = key;
}

void Harness::warm_up(const Plan& plan, Outcome& outcome) {
  const double begin = now_seconds();
  const Timing timing = monitor_.phase("warm-up", [&] {
    stepper_.run_once(plan, When::before);
    return stepper_.advance(plan, {});
  });
  // Transfers that overlap the launches cannot be subtracted.
  const double transfers = plan.placement.out_of_order ? 0 : timing.upload + timing.download;
  outcome.first_launch_seconds = now_seconds() - begin - transfers;
  outcome.step_seconds = step_seconds(timing, 1);
  if (launched_.insert(launch_key(plan)).second && plan.placement.opencl)
    monitor_.reassign("warm-up", "lazy compile", outcome.first_launch_seconds - timing.kernel);
}

}  // namespace cldyno
