#include "measure/bench.hpp"

#include "base/process.hpp"
#include "fills/fill.hpp"
#include "measure/read_back.hpp"

namespace cldyno {
namespace {

constexpr std::size_t max_repeats = 25;

std::string reference_key(const Plan& plan) {
  std::string key = fmt::format("{} {} {} {}", plan.reference, plan.ulp != 0,
                                fmt::join(plan.outputs, ","), fmt::join(plan.swap, ","));
  for (const auto& [name, value] : plan.variables) key += fmt::format(" {}={}", name, value.text());
  for (const Check& check : plan.checks) {
    key += fmt::format("\n{}", check.steps);
    for (const Buffer& buffer : check.buffers) key += " " + content_key(check.buffers, buffer.name);
  }
  return key;
}

// What a step adds to a sample's length.
double step_seconds(const Timing& timing, std::int64_t steps) {
  return std::max(timing.kernel, timing.round_trip) / static_cast<double>(steps);
}

auto launch_key(const Plan& plan) {
  return std::tuple(plan.program, plan.launch.entry, plan.launch.global, plan.launch.local);
}

}  // namespace

void Bench::run(const Job& job, Outcome& outcome) {
  const double start = now_seconds();
  outcome.entries = monitor_.phase("build", [&] {
    return monitor_.within(job.plan.timeout_seconds,
                           [&] { return executor_.build(job.plan.program); });
  });
  outcome.compute_units = executor_.compute_units();
  outcome.build_seconds = now_seconds() - start;
  if (job.kind == Job::Kind::verify) verify(job.plan, outcome);
  if (job.kind == Job::Kind::sample) sample(job, outcome);
}

void Bench::verify(const Plan& plan, Outcome& outcome) {
  compute_expected(plan);
  inputs_.allocate(plan);
  inputs_.restore(plan.buffers, Inputs::Purpose::first_run);
  if (!plan.checks.empty()) {
    monitor_.whole_phase("verification",
                         [&] { inputs_.restore(plan.buffers, Inputs::Purpose::check); });
  }
  warm_up(plan, outcome);
  for (std::size_t i = 0; i < plan.checks.size(); ++i) {
    const Check& check = plan.checks[i];
    Verdict& verdict = outcome.verdicts.emplace_back();
    verdict.name = check.name;
    verdict.steps = check.steps;
    monitor_.whole_phase("verification", [&] {
      // The first check starts from the plan's own inputs, so the warm-up was its first step.
      if (i > 0) inputs_.restore(check.buffers, Inputs::Purpose::check);
      const std::int64_t steps = check.steps - static_cast<std::int64_t>(i == 0);
      if (steps > 0)
        outcome.step_seconds =
            std::min(outcome.step_seconds, step_seconds(advance(plan, steps), steps));
      for (const auto& [name, expected] : expected_[i]) {
        compare_output(executor_, plan, buffer_named(check.buffers, name), expected, verdict);
      }
      if (verdict.first_mismatch)
        fail(Exit::wrong, "{}", describe_mismatch(verdict, *verdict.first_mismatch));
      check_inputs_kept(executor_, plan, check);
    });
  }
  if (!plan.checks.empty()) outcome.status = Status::ok;
}

void Bench::sample(const Job& job, Outcome& outcome) {
  const Plan& plan = job.plan;
  inputs_.allocate(plan);
  const auto reset = [&] {
    monitor_.whole_phase("restore",
                         [&] { inputs_.restore(plan.buffers, Inputs::Purpose::sample); });
  };
  if (job.warm_up || !launched_.contains(launch_key(plan))) {
    reset();
    warm_up(plan, outcome);
  }
  const double stop = now_seconds() + job.repeat_seconds;
  do {
    reset();
    if (plan.evict_bytes != 0)
      monitor_.phase("cache eviction", [&] { executor_.evict_caches(plan.evict_bytes); });
    outcome.samples.push_back(timed_run(plan, job.steps));
  } while (now_seconds() < stop && outcome.samples.size() < max_repeats);
  if (job.read_back) read_back(executor_, monitor_, plan, outcome);
}

Timing Bench::timed_run(const Plan& plan, std::int64_t steps) {
  const bool overlapped = plan.placement.out_of_order;
  const Timing timing = monitor_.phase(overlapped ? "kernel and transfers" : "kernel",
                                       [&] { return advance(plan, steps); });
  if (overlapped) return timing;
  monitor_.reassign("kernel", "upload", timing.upload);
  monitor_.reassign("kernel", "queue wait", timing.queue_wait - timing.upload);
  monitor_.reassign("kernel", "download", timing.download);
  return timing;
}

void Bench::compute_expected(const Plan& plan) {
  if (plan.checks.empty()) return;
  const std::string key = reference_key(plan);
  if (key == expected_key_) return;
  // The reference's arrays and the device's buffers are never in memory together.
  inputs_.release();
  expected_key_.clear();
  expected_.clear();
  monitor_.phase("reference", [&] {
    for (const Check& check : plan.checks) {
      Outputs& outputs = expected_.emplace_back();
      for (const auto& [name, exact] : reference_(plan, check, monitor_.progress(check.steps))) {
        outputs[name] = make_expected(plan, check, buffer_named(check.buffers, name), exact);
      }
    }
  });
  expected_key_ = key;
}

Timing Bench::advance(const Plan& plan, std::int64_t steps) {
  inputs_.forget_written(plan.buffers);
  return monitor_.within(plan.timeout_seconds,
                         [&] { return executor_.advance(plan, steps, monitor_.progress(steps)); });
}

void Bench::warm_up(const Plan& plan, Outcome& outcome) {
  const double start = now_seconds();
  const Timing timing = monitor_.phase("warm-up", [&] { return advance(plan, 1); });
  outcome.first_launch_seconds = now_seconds() - start - timing.upload - timing.download;
  outcome.step_seconds = step_seconds(timing, 1);
  if (launched_.insert(launch_key(plan)).second && plan.placement.opencl) {
    monitor_.reassign("warm-up", "lazy compile", outcome.first_launch_seconds - timing.kernel);
  }
}

}  // namespace cldyno
