#include "features/tune/trials.hpp"

#include <array>
#include <cmath>

#include "engine/build/building.hpp"
#include "engine/measure/measurements.hpp"
#include "engine/results/results.hpp"
#include "planner/launch/footprint.hpp"
#include "support/pages.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

constexpr std::size_t trials_per_worker = 200;
constexpr std::size_t max_groups = 8;
constexpr double sample_seconds = 0.005;
// A configuration that is this many times as slow as the best is dropped, after 1, 2, ... turns.
constexpr std::array<double, 4> clear_loss{1.5, 1.2, 1.1, 0};

bool lacks_reference(const Configuration& configuration) {
  const VerifySpec& verify = configuration.workload->verify;
  return !verify.reference && verify.expect.empty() && verify.checker.empty() &&
         verify.function.empty() && configuration.verify != VerifyMode::off &&
         configuration.device.is_opencl();
}

// A hang need not cost the whole timeout. The lower bound leaves time for a driver that compiles at
// the launch.
void shorten_timeout(Execution& execution, double best) {
  const double timeout = std::max(20.0, 100 * best);
  if (timeout < execution.plan().timeout_seconds) execution.launch_timeout_seconds = timeout;
}

// Returns the plan with another configuration as its reference, unless their outputs differ in
// size.
std::optional<Plan> against_peer(Plan plan, const Plan& peer, std::int64_t steps) {
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.written && !buffer.scratch && !contains(plan.outputs, buffer.name))
      plan.outputs.push_back(buffer.name);
  }
  const auto same_count = [](const Buffer& a, const Buffer& b) {
    return count_of(a.file_shape()) == count_of(b.file_shape());
  };
  const auto both_real = [](const Buffer& a, const Buffer& b) {
    return is_real(a.type.scalar) && is_real(b.type.scalar);
  };
  for (const std::string& name : plan.outputs) {
    const Buffer& own = buffer_named(plan.buffers, name);
    const Buffer* other = find_named(peer.buffers, name);
    if (other == nullptr || (other->type.scalar != own.type.scalar && !both_real(own, *other)) ||
        (!same_count(own, *other) && criterion_of(plan, name).match != Match::sum))
      return {};
  }
  plan.reference_buffers = peer.buffers;
  // A peer in another precision gets this configuration's inputs.
  for (Buffer& other : plan.reference_buffers) {
    const Buffer* own = find_named(plan.buffers, other.name);
    if (own != nullptr && own->type.scalar != other.type.scalar && both_real(*own, other) &&
        same_count(*own, other)) {
      const Layout layout = other.layout.shape == own->layout.shape ? other.layout : own->layout;
      other = converted_to(*own, other.type.scalar);
      other.layout = layout;
    }
  }
  plan.reference_buffers = with_margins(std::move(plan.reference_buffers));
  plan.reference_launches = peer.launches;
  for (Launch& launch : plan.reference_launches) launch.program += plan.programs.size();
  append(plan.programs, peer.programs);
  append(plan.sources, peer.sources);
  plan.verifications = {{VerificationRun::Kind::run, steps, with_margins(plan.buffers)}};
  return plan;
}

}  // namespace

double cost_of(const Result& result) {
  if (!result.measurement || result.measurement->samples.empty()) return HUGE_VAL;
  const Measurement& measured = *result.measurement;
  const double seconds = result.placement.end_to_end ? measured.seconds.end_to_end
                                                     : std::ranges::min(measured.samples);
  return seconds / static_cast<double>(measured.steps_timed);
}

double best_cost(const std::vector<Result>& results) {
  double best = HUGE_VAL;
  for (const Result& result : results) best = std::min(best, cost_of(result));
  return best;
}

Trials::Trials(Session& session, const Space& space, const TuneOptions& options, Builders& builders)
    : session_(session),
      space_(space),
      options_(options),
      device_(space.device()),
      compares_peers_(lacks_reference(space.configuration(0))),
      builders_(builders) {}

// Larger batches keep the builders busy, and smaller ones let the search learn sooner.
std::size_t Trials::batch_size(std::size_t done) const {
  if (!device_.is_opencl()) return 1;
  const bool nothing_to_learn = options_.budget == Budget();
  return builders_.count() *
         (nothing_to_learn ? 8 : std::clamp<std::size_t>(done / (4 * builders_.count()), 1, 4));
}

Execution Trials::begin(std::size_t point) {
  return session_.timed("planning",
                        [&] { return begin_execution(session_, space_.configuration(point)); });
}

const Prebuilt& Trials::wait_for(const std::shared_future<Prebuilt>& build) {
  session_.timed("build", [&] {
    while (build.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
      session_.observer.on_progress(session_.stage, {"build"});
  });
  return build.get();
}

void Trials::finish_building(Execution& execution, bool from_source) {
  const bool prebuilt = execution.alive() && device_.is_opencl() && !from_source;
  make_ready(session_, execution, prebuilt ? &wait_for(builders_.compile(execution)) : nullptr);
  if (!execution.alive()) return;
  first_.push_back(execution);
  check_standalone(first_);
  if (first_.size() > 1) first_.pop_back();
}

Execution Trials::ready(std::size_t point, bool from_source) {
  Execution execution = begin(point);
  finish_building(execution, from_source);
  return execution;
}

void Trials::build_together(std::vector<Execution>& executions, double best) {
  std::map<Execution*, std::shared_future<Prebuilt>> launches;
  for (Execution& execution : executions) {
    finish_building(execution, false);
    shorten_timeout(execution, best);
    if (!execution.alive() || !device_.driver_traits.compiles_per_local_size ||
        builders_.count() == 1)
      continue;
    const double bytes =
        footprint(device_, execution.plan()).device_bytes * static_cast<double>(builders_.count());
    if (bytes < available_memory_bytes() / 4)
      launches[&execution] = builders_.launch(execution.runnable_plan());
  }
  for (const auto& [execution, launch] : launches) {
    // A hang need not be waited for twice.
    const Outcome& outcome = wait_for(launch).outcome;
    if (outcome.status == Status::timed_out) execution->fail(outcome.status, outcome.message);
  }
}

// This worker's context is opened while the first builds are under way.
void Trials::open_device(const std::vector<Execution>& executions) {
  const auto first = std::ranges::find_if(executions, &Execution::alive);
  if (first == executions.end()) return;
  session_.attempt(*first, BuildJob{first->plan().placement});
}

void Trials::make(const std::vector<std::size_t>& points, const std::vector<Result>& earlier,
                  const std::function<bool(const Result&)>& finished, bool last) {
  std::vector<Execution> executions;
  for (const std::size_t point : points) {
    const Execution& execution = executions.emplace_back(begin(point));
    if (execution.alive() && device_.is_opencl()) builders_.compile(execution);
  }
  if (device_.type == DeviceType::cpu) {
    build_together(executions, best_cost(earlier));
  } else if (device_.is_opencl()) {
    if (last) builders_.retire();
    if (made_ == 0) open_device(executions);
  }
  bool going = true;
  for (Execution& execution : executions) {
    // A failure that is known already is worth recording, also past the budget.
    if (!going && !execution.alive()) finished(result_of(execution));
    if (!going) continue;
    if (++made_ % trials_per_worker == 0) session_.release_workers();
    if (device_.type != DeviceType::cpu) finish_building(execution, false);
    const double best = best_cost(earlier);
    shorten_timeout(execution, best);
    const std::string agrees_with = verify(execution, earlier);
    if (execution.alive()) sample(execution, best);
    Result result = result_of(execution);
    result.agrees_with = agrees_with;
    going = finished(result);
  }
  if (!going) builders_.cancel();
}

void Trials::sample_again(Result& result, double best) {
  if (!result.measurement) return;
  if (++made_ % trials_per_worker == 0) session_.release_workers();
  Execution execution = ready(space_.find(result.label).value_or(0));
  execution.verified = {{0, result.measurement->step_seconds}, result.error_summaries};
  shorten_timeout(execution, best);
  if (execution.alive()) sample(execution, best);
  Result again = result_of(execution);
  if (!execution.alive()) {
    result = again;
  } else if (again.measurement && cost_of(again) < cost_of(result)) {
    again.measurement->startup_seconds = result.measurement->startup_seconds;
    result.measurement = again.measurement;
  }
}

std::string Trials::verify(Execution& execution, const std::vector<Result>& earlier, bool repeats) {
  std::vector<std::string> groups;
  for (const Result& other : earlier) {
    if (other.measurement && !other.agrees_with.empty() && !contains(groups, other.agrees_with))
      groups.push_back(other.agrees_with);
  }
  groups.resize(std::min(groups.size(), max_groups));
  for (const std::string& label : groups) {
    if (!execution.alive()) return {};
    if (!peers_.contains(label)) peers_.emplace(label, ready(space_.find(label).value_or(0)));
    if (verify_against(execution, peers_.at(label), repeats)) return execution.alive() ? label : "";
  }
  cldyno::verify(session_, execution, repeats);
  return compares_peers_ && execution.alive() ? execution.description().label : "";
}

bool Trials::verify_against(Execution& execution, const Execution& peer, bool repeats) {
  constexpr std::int64_t quick_steps = 10;
  if (!peer.alive()) return false;
  const Plan own = execution.runnable_plan();
  const auto plan = against_peer(own, peer.runnable_plan(),
                                 execution.configuration().verify == VerifyMode::all
                                     ? own.steps
                                     : std::min(own.steps, quick_steps));
  const auto differs = [&](const std::string& how) {
    if (!std::exchange(explained_, true))
      session_.note({fmt::format("{} differs from {}: {}", execution.description().label,
                                 peer.description().label, how)});
    return false;
  };
  if (!plan)
    return differs(
        "an output has another type or length; if only its total counts, give --match NAME=sum");
  VerifyJob job{*plan, repeats};
  job.plan.reference = peer.description().label;
  const auto outcome = session_.attempt(execution, job);
  if (!outcome.error_summaries.empty() && outcome.error_summaries.back().first_mismatch)
    return differs(outcome.message);
  execution.survives(outcome);
  execution.verified = {outcome.first};
  return true;
}

void Trials::sample(Execution& execution, double best) {
  const Plan& plan = execution.plan();
  const double fitting =
      std::ceil(sample_seconds / std::max(execution.verified.first.step_seconds, 1e-9));
  execution.samples.steps =
      plan.placement.end_to_end
          ? plan.steps
          : static_cast<std::int64_t>(std::min(fitting, static_cast<double>(plan.steps)));
  if (plan.evict_bytes != 0) execution.samples.steps = 1;
  // A GPU's times vary far less than those of cores, which other programs share.
  const double turn_seconds = sample_seconds / (device_.type == DeviceType::gpu ? 5 : 1);
  const bool is_short =
      execution.verified.first.step_seconds * static_cast<double>(execution.samples.steps) <
      turn_seconds / 2;
  const std::int64_t forced = options_.samples;
  for (std::int64_t turn = 0; forced == 0 || turn < forced; ++turn) {
    const SampleResult outcome = session_.sample(
        execution, {{}, execution.samples.steps, false, is_short ? turn_seconds : 0});
    if (!execution.alive()) return;
    execution.samples.rounds[turn] = outcome.samples;
    if (forced != 0) continue;
    const double limit = clear_loss.at(static_cast<std::size_t>(turn));
    if (limit == 0 || cost_of(result_of(execution)) > limit * best) return;
  }
}

}  // namespace cldyno
