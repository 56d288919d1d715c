#include "features/tune/trials.hpp"

#include <array>
#include <cmath>

#include "engine/building.hpp"
#include "engine/comparison.hpp"
#include "engine/results.hpp"
#include "planner/footprint.hpp"
#include "support/pages.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Each builder holds a context, which on a GPU costs some hundred MB.
constexpr int max_lanes = 8;
constexpr std::size_t trials_per_worker = 200;
constexpr std::size_t max_groups = 8;
constexpr double sample_seconds = 0.005;
// A configuration that is this many times as slow as the best is dropped, after 1, 2, ... turns.
constexpr std::array<double, 4> clear_loss{1.5, 1.2, 1.1, 0};

std::size_t lanes_for(const Device& device) {
  // The timing of a GPU needs a core that no builder disturbs.
  return static_cast<std::size_t>(
      std::clamp(usable_cores() - (device.type == DeviceType::cpu ? 0 : 1), 1, max_lanes));
}

bool lacks_reference(const Row& row) {
  const VerifySpec& verify = row.workload->verify;
  return !verify.reference && verify.expect.empty() && row.setup.verify != VerifyMode::off &&
         row.setup.device.is_opencl();
}

double best_cost(const std::vector<Result>& results) {
  double best = HUGE_VAL;
  for (const Result& result : results) best = std::min(best, cost_of(result));
  return best;
}

// A hang need not cost the whole timeout. The least leaves room for PoCL's compile at the launch.
void limit_patience(Row& row, double best) {
  const double patience = std::max(20.0, 100 * best);
  if (patience < row.draft.plan.timeout_seconds) row.draft.plan.patience_seconds = patience;
}

// The plan with another configuration as its reference; none if their outputs differ in size.
std::optional<Plan> against_peer(Plan plan, const Plan& peer, std::int64_t steps) {
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.written && !buffer.scratch && !contains(plan.outputs, buffer.name))
      plan.outputs.push_back(buffer.name);
  }
  for (const std::string& name : plan.outputs) {
    const Buffer& own = buffer_named(plan.buffers, name);
    const Buffer* other = find_named(peer.buffers, name);
    if (other == nullptr || other->type.scalar != own.type.scalar ||
        count_of(other->file_shape()) != count_of(own.file_shape()))
      return {};
  }
  plan.reference_buffers = peer.buffers;
  plan.reference_launches = peer.launches;
  for (Launch& launch : plan.reference_launches) launch.program += plan.programs.size();
  append(plan.programs, peer.programs);
  plan.checks = {{"run", steps, plan.buffers}};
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

Trials::Trials(Session& session, const Space& space, const RunnerFactory& make_runner)
    : session_(session),
      space_(space),
      device_(space.row(0).setup.device),
      compares_peers_(lacks_reference(space.row(0))),
      lanes_(device_.is_opencl() ? lanes_for(device_) : 1),
      builders_(make_runner, lanes_) {}

// Larger batches keep the builders busy, and smaller ones let the search learn sooner.
std::size_t Trials::batch_size(std::size_t done) const {
  if (!device_.is_opencl()) return 1;
  const bool nothing_to_learn = session_.request.search_budget == "all";
  return lanes_ * (nothing_to_learn ? 8 : std::clamp<std::size_t>(done / (4 * lanes_), 1, 4));
}

Row Trials::resolved_row(std::size_t point) {
  Row row = space_.row(point);
  session_.timed("planning", [&] {
    session_.resolving(row, [&] { resolve_program(*row.workload, row.setup, row.draft); });
  });
  return row;
}

const Prebuilt& Trials::wait_for(const std::shared_future<Prebuilt>& build) {
  session_.timed("build", [&] {
    while (build.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
      session_.observer.on_progress(session_.stage, {"build"});
  });
  return build.get();
}

void Trials::finish_building(Row& row, bool from_source) {
  if (row.alive() && device_.is_opencl() && !from_source)
    row.prebuilt = wait_for(builders_.compile(row));
  build_row(session_, row);
  if (!row.alive()) return;
  first_.push_back(row);
  check_bare_rows(first_);
  first_.resize(1);
}

Row Trials::ready_row(std::size_t point, bool from_source) {
  Row row = resolved_row(point);
  finish_building(row, from_source);
  return row;
}

void Trials::build_together(std::vector<Row>& rows, double best) {
  std::map<Row*, std::shared_future<Prebuilt>> launches;
  for (Row& row : rows) {
    finish_building(row, false);
    limit_patience(row, best);
    if (!row.alive() || !device_.driver_traits.compiles_per_local_size || lanes_ == 1) continue;
    const double bytes =
        footprint(device_, row.draft.plan).device_bytes * static_cast<double>(lanes_);
    if (bytes < available_memory_bytes() / 4) launches[&row] = builders_.launch(plan_of(row));
  }
  for (const auto& [row, launch] : launches) {
    // A hang need not be waited for twice.
    const Outcome& outcome = wait_for(launch).outcome;
    if (outcome.status == Status::timed_out) end_row(*row, outcome.status, outcome.message);
  }
}

void Trials::make(const std::vector<std::size_t>& points, const std::vector<Result>& earlier,
                  const std::function<bool(const Result&)>& finished) {
  std::vector<Row> rows;
  for (const std::size_t point : points) {
    const Row& row = rows.emplace_back(resolved_row(point));
    if (row.alive() && device_.is_opencl()) builders_.compile(row);
  }
  if (device_.type == DeviceType::cpu) build_together(rows, best_cost(earlier));
  bool going = true;
  for (Row& row : rows) {
    // A failure that is known already is worth recording, also past the budget.
    if (!going && !row.alive()) finished(row.draft.result);
    if (!going) continue;
    if (++made_ % trials_per_worker == 0)
      session_.timed("shut-down", [&] { session_.runner.release(); });
    if (device_.type != DeviceType::cpu) finish_building(row, false);
    const double best = best_cost(earlier);
    limit_patience(row, best);
    verify(row, earlier);
    if (row.alive()) sample(row, best);
    row.draft.result.measurement = measure_row(row);
    going = finished(row.draft.result);
  }
}

void Trials::verify(Row& row, const std::vector<Result>& earlier) {
  Result& result = row.draft.result;
  std::vector<std::string> groups;
  for (const Result& other : earlier) {
    if (other.measurement && !other.agrees_with.empty() && !contains(groups, other.agrees_with))
      groups.push_back(other.agrees_with);
  }
  groups.resize(std::min(groups.size(), max_groups));
  for (const std::string& label : groups) {
    if (!row.alive()) return;
    if (!peers_.contains(label)) peers_[label] = ready_row(space_.find(label).value_or(0));
    if (!verify_against(row, peers_[label])) continue;
    if (row.alive()) result.agrees_with = label;
    return;
  }
  verify_row(session_, row);
  if (compares_peers_ && row.alive()) result.agrees_with = result.label;
}

bool Trials::verify_against(Row& row, const Row& peer) {
  constexpr std::int64_t quick_steps = 10;
  const Plan own = plan_of(row);
  const auto plan = against_peer(
      own, plan_of(peer),
      row.setup.verify == VerifyMode::all ? own.steps : std::min(own.steps, quick_steps));
  if (!plan || !peer.alive()) return false;
  Job job{Job::Kind::verify, *plan};
  job.plan.reference = peer.draft.result.label;
  const Outcome outcome = session_.attempt(row, job);
  if (!outcome.verdicts.empty() && outcome.verdicts.back().first_mismatch) return false;
  if (!succeeded(outcome.status)) end_row(row, outcome.status, outcome.message);
  row.startup_seconds += outcome.first_launch_seconds;
  row.step_seconds = outcome.step_seconds;
  return true;
}

void Trials::sample(Row& row, double best) {
  const Plan& plan = row.draft.plan;
  const double fitting = std::ceil(sample_seconds / std::max(row.step_seconds, 1e-9));
  row.steps = plan.placement.end_to_end
                  ? plan.steps
                  : static_cast<std::int64_t>(std::min(fitting, static_cast<double>(plan.steps)));
  if (plan.evict_bytes != 0) row.steps = 1;
  const bool is_short = row.step_seconds * static_cast<double>(row.steps) < sample_seconds / 2;
  const std::int64_t forced = session_.request.samples;
  for (std::int64_t turn = 0; forced == 0 || turn < forced; ++turn) {
    const Outcome outcome = session_.perform(
        row, {Job::Kind::sample, {}, row.steps, false, is_short ? sample_seconds : 0});
    if (!row.alive()) return;
    row.rounds[turn] = outcome.samples;
    row.draft.result.measurement = measure_row(row);
    if (forced != 0) continue;
    const double limit = clear_loss.at(static_cast<std::size_t>(turn));
    if (limit == 0 || cost_of(row.draft.result) > limit * best) return;
  }
}

}  // namespace cldyno
