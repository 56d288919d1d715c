#include "simulator/checking.hpp"

#include "simulator/checker/launch_check.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/clang.hpp"

namespace cldyno {
namespace {

// It takes two steps, so that both buffers of a swap are used both ways.
constexpr std::int64_t checked_steps = 2;
// However small the budget, the first work-groups and the edges get this long.
constexpr double least_seconds = 0.5;
constexpr double further_trial_seconds = 0.1;

// A kernel's code with the program-scope variables that it has changed.
struct LoadedProgram {
  HostCode code;
  bool optimised;
  std::map<std::size_t, LazyBuffer> variables{};
};

// Adds the faults that are not there yet, in the order of their lines.
void add_faults(std::vector<Fault> more, std::vector<Fault>& faults) {
  const auto key = [](const Fault& fault) {
    return std::tie(fault.place.file, fault.place.line, fault.kind, fault.array);
  };
  for (Fault& fault : more) {
    const auto place = std::ranges::lower_bound(faults, key(fault), {}, key);
    if (place != faults.end() && key(*place) == key(fault)) {
      place->reports += fault.reports;
    } else {
      faults.insert(place, std::move(fault));
    }
  }
}

class HostChecker final : public Checker {
 public:
  explicit HostChecker(const double& timeout_seconds) : timeout_seconds_(timeout_seconds) {}

  Inspection check(const CheckJob& job) override {
    const Plan& plan = job.plan;
    for (const Launch& launch : plan.launches)
      loaded(plan, launch, !job.few_groups).variables.clear();
    if (job.only_compiles) return {};
    Progress progress{job};
    for (const Buffer& buffer : plan.buffers) {
      if (buffer.on_device) progress.buffers.emplace(buffer.name, LazyBuffer::of(plan, buffer));
    }
    progress.deadline = now_seconds() + job.seconds;
    progress.last_deadline =
        std::max(progress.deadline, now_seconds() + (job.few_groups ? 0 : least_seconds));
    check_stage(progress, {0, 1, When::before});
    const double start = now_seconds();
    check_stage(progress, {0, 1});
    Inspection& found = progress.found;
    found.step_seconds = now_seconds() - start;
    found.steps_checked = 1;
    if (plan.steps > 1 && found.groups_checked == found.groups &&
        now_seconds() + 1.5 * found.step_seconds < progress.deadline) {
      check_stage(progress, {1, checked_steps - 1});
      found.steps_checked = checked_steps;
    }
    check_stage(progress, {plan.steps, 1, When::after});
    return found;
  }

  [[nodiscard]] std::int64_t compute_units() const override { return usable_cores(); }

  Signature build(const Program& program) override {
    if (program.route != Route::source)
      fail(Exit::device, "the simulator needs the source of {}", program.path);
    auto known = signatures_.find(program);
    if (known == signatures_.end())
      known = signatures_.emplace(program, find_signature(program, timeout_seconds_)).first;
    return known->second;
  }

  Binary binary(const Program& /*program*/, const std::vector<Launch>& /*launches*/) override {
    fail(Exit::device, "the simulator makes no binary; choose an OpenCL device");
  }

  void allocate(const Plan& plan) override {
    buffers_.clear();
    for (const Buffer& buffer : plan.buffers) {
      if (buffer.on_device) buffers_.emplace(buffer.name, buffer.bytes());
    }
  }
  void write(const std::string& buffer, const Visitor& produce) override {
    produce(0, buffers_.at(buffer).bytes());
  }
  void read(const std::string& buffer, const Visitor& consume) override {
    consume(0, buffers_.at(buffer).bytes());
  }
  std::optional<Overrun> overrun(const std::string& /*buffer*/) override { return std::nullopt; }
  void evict_caches(std::int64_t /*bytes*/) override {}
  std::vector<Span> take_commands() override { return {}; }

  Timing advance(const Plan& plan, const Stage& stage, const StepDone& step_done) override {
    const double start = now_seconds();
    run_steps(stage, plan.swap, buffers_, [&](std::int64_t step) {
      for (const Launch& launch : plan.launches) {
        if (launch.when != stage.when) continue;
        LoadedProgram& program = loaded(plan, launch, true);
        const LaunchArrays memory(program.code, plan, launch, buffers_, program.variables, nullptr);
        CheckedLaunch checked{program.code, plan, launch, step, memory};
        LaunchCheck(checked).run({});
      }
      step_done(step - stage.first + 1);
    });
    Timing timing;
    timing.kernel = timing.busy = now_seconds() - start;
    return timing;
  }

 private:
  struct Progress {
    const CheckJob& job;
    double deadline = 0, last_deadline = 0;
    LaunchArrays::Buffers buffers{};
    Inspection found{};
    // The buffers that a launch has written only in part. Their values may not agree with each
    // other, so a later launch can make false indices of them.
    std::set<std::string> unfinished{};
  };

  LoadedProgram& loaded(const Plan& plan, const Launch& launch, bool optimised) {
    Program program = plan.programs.at(launch.program);
    program.signature.clear();
    auto known = programs_.find(program);
    if (known == programs_.end() || !known->second.code.has(launch.entry) ||
        (optimised && !known->second.optimised)) {
      HostCode code = HostCode::for_checker(program, entries_of(plan.launches, launch.program),
                                            optimised, timeout_seconds_);
      known = programs_.insert_or_assign(program, LoadedProgram{std::move(code), optimised}).first;
    }
    return known->second;
  }

  void check_stage(Progress& progress, const Stage& stage) {
    const Plan& plan = progress.job.plan;
    run_steps(stage, plan.swap, progress.buffers, [&](std::int64_t step) {
      for (const Launch& launch : plan.launches) {
        if (launch.when == stage.when) check_launch(progress, launch, step);
      }
    });
  }

  // A launch that fits may take most of the time that is left. One that does not gets its share.
  static LaunchLimits limits_for(const Progress& progress, const Launch& launch) {
    const auto& launches = progress.job.plan.launches;
    const auto later =
        static_cast<double>(std::ranges::count_if(launches, [&](const Launch& other) {
          return std::pair(other.when, &other) > std::pair(launch.when, &launch);
        }));
    const double now = now_seconds();
    const double most = std::max(0.5, 1 - 0.1 * later);
    return {std::lerp(now, progress.deadline, most),
            std::lerp(now, progress.deadline, 0.9 / (later + 1)),
            std::lerp(now, progress.last_deadline, most), progress.job.few_groups && later == 0};
  }

  void check_launch(Progress& progress, const Launch& launch, std::int64_t step) {
    const Plan& plan = progress.job.plan;
    LoadedProgram& program = loaded(plan, launch, false);
    ShadowRoom room{std::int64_t{100} << 20};
    for (const auto& [name, buffer] : progress.buffers)
      room.bytes += 3 * std::ssize(buffer.bytes());
    const LaunchArrays memory(program.code, plan, launch, progress.buffers, program.variables,
                              &room);
    CheckedLaunch checked{program.code, plan, launch, step, memory};
    LaunchCheck check(checked);
    bool is_sound = true;
    bool is_worth_running = now_seconds() < progress.last_deadline;
    for (const std::string& name : progress.unfinished) {
      if (!takes_buffer({launch}, name)) continue;
      is_sound = false;
      is_worth_running = is_worth_running && is_real(buffer_named(plan.buffers, name).type.scalar);
    }
    if (is_worth_running) check.run(limits_for(progress, launch));

    Inspection& found = progress.found;
    if (!check.try_unset_reads(progress.last_deadline + further_trial_seconds))
      found.uninitialised_checked = false;
    add_faults(check.faults(is_sound), found.faults);
    found.races_checked = found.races_checked && is_sound && !room.exhausted;
    if (check.groups_checked < check.groups && found.part.empty())
      found.part = "from the start and the edges";
    if (!is_worth_running || !is_sound)
      found.part +=
          fmt::format("; {} {}, since {}", launch.entry,
                      is_worth_running ? "is checked only in part" : "is not checked",
                      is_sound ? "no time was left" : "its inputs were only partly computed");
    if (launch.when != When::each_step || step == 0) {
      found.groups += check.groups;
      found.groups_checked += check.groups_checked;
    }
    if (check.groups_checked == check.groups && is_sound) return;
    for (const auto& [name, buffer] : progress.buffers) {
      const auto is_written = [own = &buffer](const CheckedArray& region) {
        return region.buffer == own && !region.read_only;
      };
      if (std::ranges::any_of(memory.regions, is_written)) progress.unfinished.insert(name);
    }
  }

  const double& timeout_seconds_;
  std::map<Program, Signature> signatures_;
  std::map<Program, LoadedProgram> programs_;
  LaunchArrays::Buffers buffers_;
};

}  // namespace

std::unique_ptr<Checker> make_checker(const double& timeout_seconds) {
  return std::make_unique<HostChecker>(timeout_seconds);
}

}  // namespace cldyno
