#include "worker/server/harness.hpp"

#include "backend/nvidia/power_sensor.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "worker/server/kept_inputs.hpp"
#include "worker/server/read_back.hpp"
#include "worker/server/sensing.hpp"
#include "worker/server/skipped_work.hpp"
#include "worker/server/verdict_text.hpp"
#include "worker/server/verification.hpp"

namespace cldyno {
namespace {

// Larger outputs are checked after only the first and the last sample, since reading them is slow.
constexpr std::int64_t always_checked_bytes = 4 << 20;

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
  if (job.kind == Job::Kind::start || job.kind == Job::Kind::verify)
    stepper_.executor.check_images(plan);
  if (job.kind == Job::Kind::start) start(job, outcome);
  if (job.kind == Job::Kind::verify) verify(job, outcome);
  if (job.kind == Job::Kind::sample) sample(job, outcome);
  if (job.kind == Job::Kind::sustain)
    outcome.draw = monitor_.whole_phase("power", [&] { return sustain_steps(stepper_, job); });
  if (job.kind == Job::Kind::count)
    monitor_.whole_phase("counters", [&] { count_steps(stepper_, job, outcome); });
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

void Harness::verify(const Job& job, Outcome& outcome) {
  const Plan& plan = job.plan;
  judge_.prepare(plan);
  stepper_.inputs.allocate(plan);
  stepper_.inputs.restore(plan.buffers, Inputs::Purpose::first_run);
  if (!plan.checks.empty()) {
    monitor_.whole_phase("verification",
                         [&] { stepper_.inputs.restore(plan.buffers, Inputs::Purpose::check); });
  }
  warm_up(plan, outcome);
  saving_if_wrong(plan, stepper_.reader(), outcome, [&] {
    monitor_.whole_phase("verification", [&] {
      stepper_.check_guards(plan);
      check_inputs_kept(stepper_.reader(), plan, plan.buffers, true, input_hashes_);
    });
  });
  std::string doubt;
  bool proven = false;
  for (const Check& check : plan.checks) {
    // The first check starts from the plan's own inputs, so the warm-up was its first step.
    const Ruling ruling = check_steps(plan, check, &check == plan.checks.data() ? 1 : 0, outcome);
    append(outcome.notices, ruling.notices);
    if (doubt.empty()) doubt = ruling.doubt;
    if (outcome.message.empty()) outcome.message = ruling.blind;
    proven = proven || ruling.blind.empty();
  }
  if (proven || !doubt.empty()) outcome.message = doubt;
  if (job.repeat_seconds > 0) repeat_check(job, outcome);
  if (proven && doubt.empty()) outcome.status = Status::ok;
}

Ruling Harness::check_steps(const Plan& plan, const Check& check, std::int64_t first,
                            Outcome& outcome) {
  if (check.kind != Check::Kind::run || check.steps == 1 || plan.reference_launches.empty() ||
      plan.own_reference)
    return make_check(plan, check, first, outcome);
  const Check one_step{check.kind, 1, check.buffers};
  Ruling ruling;
  try {
    ruling = make_check(plan, check, first, outcome);
  } catch (const Error& error) {
    if (error.code() != Exit::wrong || !outcome.verdicts.back().first_mismatch) throw;
    Plan unsaved = plan;
    unsaved.saves.clear();
    Outcome ignored;
    try {
      make_check(unsaved, one_step, 0, ignored);
    } catch (const Error&) {
      throw Error(error);
    }
    fail(Exit::wrong, "{}; the first step agrees, so the error arises later", error.what());
  }
  if (ruling.blind.empty() && ruling.doubt.empty()) return ruling;
  Ruling start = make_check(plan, one_step, 0, outcome);
  if (!ruling.doubt.empty() || !start.blind.empty()) return ruling;
  start.notices.push_back("only the first step is verified: " + ruling.blind);
  outcome.verdicts.erase(outcome.verdicts.end() - 2);
  return start;
}

Ruling Harness::make_check(const Plan& plan, const Check& check, std::int64_t first,
                           Outcome& outcome) {
  Verdict& verdict = outcome.verdicts.emplace_back();
  verdict.name = name_of(check.kind);
  verdict.steps = check.steps;
  monitor_.whole_phase("verification", [&] {
    if (first == 0) {
      stepper_.rewind(plan, check.buffers, Inputs::Purpose::check);
    }
    if (const std::int64_t steps = check.steps - first; steps > 0) {
      outcome.step_seconds = std::min(outcome.step_seconds,
                                      step_seconds(stepper_.advance(plan, {first, steps}), steps));
    }
    stepper_.run_once(plan, When::after);
  });
  BufferReader outputs = stepper_.reader();
  Ruling ruling;
  std::uint64_t print = 0;
  saving_if_wrong(plan, outputs, outcome, [&] {
    monitor_.whole_phase("verification", [&] {
      stepper_.check_guards(plan);
      check_inputs_kept(outputs, plan, check.buffers, false, input_hashes_);
      print = fingerprint(outputs, plan);
    });
    ruling = judge_.rule(plan, check, occasion_of(check), outputs, print, verdict);
    if (!ruling.error.empty()) fail(Exit::wrong, "{}", ruling.error);
  });
  if (!check.has_own_inputs() && check.steps == plan.steps)
    accepted_[run_key(plan, check.steps)] = print;
  return ruling;
}

void Harness::repeat_check(const Job& job, Outcome& outcome) {
  const Plan& plan = job.plan;
  const std::int64_t steps = plan.checks.empty() ? 1 : plan.checks.front().steps;
  const double stop = now_seconds() + job.repeat_seconds;
  for (std::int64_t repeat = 0; repeat < job.max_repeats && now_seconds() < stop; ++repeat) {
    monitor_.whole_phase("verification", [&] {
      stepper_.rewind(plan, plan.buffers, Inputs::Purpose::sample);
      stepper_.advance(plan, {0, steps});
      stepper_.run_once(plan, When::after);
      stepper_.check_guards(plan);
    });
    BufferReader outputs = stepper_.reader();
    check_again(plan, steps, "repeat", true, outputs, outcome);
  }
}

void Harness::sample(const Job& job, Outcome& outcome) {
  const Plan& plan = job.plan;
  const auto restore = [&] {
    stepper_.inputs.allocate(plan);
    monitor_.whole_phase("restore",
                         [&] { stepper_.inputs.restore(plan.buffers, Inputs::Purpose::sample); });
  };
  if (job.warm_up || !launched_.contains(launch_key(plan))) {
    restore();
    warm_up(plan, outcome);
  }
  // NVML is started beforehand, and read only between samples.
  const auto sensor = job.card.empty() ? std::nullopt : monitor_.phase("power", [&] {
    return std::optional(PowerSensor(job.card));
  });
  const bool small = output_bytes(plan) <= always_checked_bytes;
  const bool ends_checked =
      !plan.checks.empty() && (job.read_back || !accepted_.contains(run_key(plan, job.steps)));
  const double waited = plan.on_host_cores ? seconds_waiting_for_cores() : 0;
  const double used = processor_seconds();
  const double stop = now_seconds() + job.repeat_seconds;
  for (bool last = false; !last;) {
    restore();
    monitor_.phase("restore", [&] { stepper_.run_once(plan, When::before); });
    if (plan.evict_bytes != 0) {
      monitor_.phase("cache eviction", [&] {
        monitor_.transferring(plan.evict_bytes,
                              [&] { stepper_.executor.evict_caches(plan.evict_bytes); });
      });
    }
    outcome.samples.push_back(vetted(timed_run(plan, job.steps), outcome));
    last = now_seconds() >= stop || std::ssize(outcome.samples) >= job.max_repeats;
    if (last && sensor) outcome.clock = sensor->clock();
    if (last && plan.on_host_cores) {
      const double waiting = std::max(0.0, seconds_waiting_for_cores() - waited);
      outcome.contention = waiting / std::max(waiting + processor_seconds() - used, 1e-9);
    }
    inspect_sample(job, small || (last && ends_checked), last, outcome);
  }
  if (job.read_back) {
    monitor_.whole_phase("verification", [&] {
      append(outcome.notices, skipped_work_notices(stepper_, job, outcome.samples.back()));
    });
  }
}

void Harness::inspect_sample(const Job& job, bool checked, bool last, Outcome& outcome) {
  const Plan& plan = job.plan;
  const bool reads_back = last && job.read_back;
  BufferReader outputs = stepper_.reader();
  saving_if_wrong(plan, outputs, outcome, [&] {
    // Configurations share their buffers, so a late out-of-bounds write must be found before the
    // next configuration runs.
    monitor_.phase("verification", [&] {
      if (checked || reads_back) stepper_.run_once(plan, When::after);
      if (last) stepper_.check_guards(plan);
    });
    if (checked) check_again(plan, job.steps, "timed", reads_back, outputs, outcome);
    if (reads_back) read_back(outputs, monitor_, plan, job.finite, outcome);
  });
}

void Harness::check_again(const Plan& plan, std::int64_t steps, const std::string& what,
                          bool ask_checker, BufferReader& outputs, Outcome& outcome) {
  const std::string key = run_key(plan, steps);
  const std::uint64_t print =
      monitor_.whole_phase("verification", [&] { return fingerprint(outputs, plan); });
  const bool seen = accepted_.contains(key);
  if (seen && accepted_.at(key) == print) return;
  std::vector<Check> checks;
  std::ranges::copy_if(plan.checks, std::back_inserter(checks), [&](const Check& check) {
    return !check.has_own_inputs() && check.steps == steps;
  });
  // Only outputs that vary are worth running the reference for another number of steps.
  if (checks.empty() && seen && !plan.reference.empty())
    checks.push_back({Check::Kind::run, steps, with_margins(plan.buffers)});
  const std::string notice =
      "the outputs differ from run to run, and nothing says which is right; `cldyno check` finds "
      "data races, and --reference verifies every run";
  if (checks.empty() && seen && !contains(outcome.notices, notice))
    outcome.notices.push_back(notice);
  if (!checks.empty()) monitor_.phase("verification", [&] { stepper_.check_guards(plan); });
  for (const Check& check : checks) {
    if (check.kind == Check::Kind::checker && !ask_checker) return;
    Verdict verdict{what, steps};
    const Ruling ruling = judge_.rule(
        plan, check, occasion_of(check) + (what == "timed" ? " in a timed sample" : " in a repeat"),
        outputs, print, verdict);
    if (ruling.error.empty()) continue;
    outcome.verdicts.push_back(verdict);
    fail(Exit::wrong, "{}{}", ruling.error,
         seen ? "; the outputs differ from run to run, so look for a data race with `cldyno check`"
              : "");
  }
  accepted_[key] = print;
}

void Harness::saving_if_wrong(const Plan& plan, const BufferReader& outputs, Outcome& outcome,
                              const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.code() == Exit::wrong) save_wrong(outputs, monitor_, plan, outcome);
    throw;
  }
}

Timing Harness::timed_run(const Plan& plan, std::int64_t steps) {
  const bool overlapped = plan.placement.out_of_order;
  Timing timing = monitor_.phase(overlapped ? "kernel and transfers" : "kernel", [&] {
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
