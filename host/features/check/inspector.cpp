// Running as much of one configuration in the Oclgrind simulator as a budget allows.
#include "features/check/check.hpp"

#include <cmath>
#include <limits>

#include "engine/build/dialect.hpp"
#include "planner/launch/footprint.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "toolchain/oclgrind.hpp"

namespace cldyno {
namespace {

// Where the driver may choose, the simulator takes groups of one.
std::int64_t local_size(const Launch& launch, std::size_t axis) {
  return axis < launch.local.size() ? launch.local[axis] : 1;
}

std::int64_t groups_on(const Launch& launch, std::size_t axis) {
  return axis < launch.global.size() ? launch.global[axis] / local_size(launch, axis) : 1;
}

std::int64_t left_out(const Launch& launch, std::size_t axis, std::int64_t width) {
  return std::max<std::int64_t>(0, groups_on(launch, axis) - width);
}

std::string renumbering(const Launch& launch, std::int64_t width) {
  return fmt::format(
      "size_t cldyno_gap(uint d) {{ return d == 0 ? {} : d == 1 ? {} : d == 2 ? {} : 0; }}\n"
      "size_t cldyno_group(uint d) {{ return get_group_id(d) + (get_group_id(d) < {} ? 0 : "
      "cldyno_gap(d)); }}\n"
      "size_t cldyno_groups(uint d) {{ return get_num_groups(d) + cldyno_gap(d); }}\n"
      "size_t cldyno_id(uint d) {{ return cldyno_group(d) * get_local_size(d) + get_local_id(d); "
      "}}\n"
      "size_t cldyno_global_id(uint d) {{ return get_global_offset(d) + cldyno_id(d); }}\n"
      "size_t cldyno_size(uint d) {{ return cldyno_groups(d) * get_local_size(d); }}\n"
      "#define get_group_id cldyno_group\n#define get_num_groups cldyno_groups\n"
      "#define get_global_id cldyno_global_id\n#define get_global_size cldyno_size\n"
      "#define get_global_linear_id() ((cldyno_id(2) * cldyno_size(1) + cldyno_id(1)) * "
      "cldyno_size(0) + cldyno_id(0))\n",
      left_out(launch, 0, width), left_out(launch, 1, width), left_out(launch, 2, width),
      width / 2);
}

// A smaller launch stands for a large one. Macros give its work-items the ids that they have in the
// whole, so the kernel needs no change. Returns the plan with at most `width` work-groups on each
// axis. Each launch gets its own program.
Plan edge_groups_of(const Plan& whole, std::int64_t width) {
  Plan plan = whole;
  plan.programs.clear();
  for (Launch& launch : plan.launches) {
    Program& program = plan.programs.emplace_back(whole.programs[launch.program]);
    launch.program = plan.programs.size() - 1;
    const Launch original = launch;
    launch.local.resize(launch.global.size(), 1);
    for (std::size_t axis = 0; axis < launch.global.size(); ++axis)
      launch.global[axis] -= left_out(original, axis, width) * launch.local[axis];
    if (launch.global == original.global) continue;
    program.prelude = renumbering(original, width) + program.prelude;
    launch.piece.clear();
  }
  return plan;
}

// Counts the work-groups of all launches.
std::int64_t group_count(const Plan& plan) {
  std::int64_t count = 0;
  for (const Launch& launch : plan.launches)
    count += groups_on(launch, 0) * groups_on(launch, 1) * groups_on(launch, 2);
  return count;
}

// Converts a work-item's global id in the smaller launch to its id in the whole one.
Shape whole_id(const Launch& whole, std::int64_t width, Shape id) {
  id.resize(std::min(id.size(), whole.global.size()));
  for (std::size_t axis = 0; axis < id.size(); ++axis) {
    const std::int64_t offset = whole.offset.empty() ? 0 : whole.offset[axis];
    if ((id[axis] - offset) / local_size(whole, axis) >= width / 2)
      id[axis] += left_out(whole, axis, width) * local_size(whole, axis);
  }
  return id;
}

constexpr double small_launch_items = 16384;
// It takes two steps, so that both buffers of a swap are used both ways.
constexpr std::int64_t checked_steps = 2;

class Inspector {
 public:
  Inspector(Session& session, Execution& execution)
      : session_(session), execution_(execution), whole_(plan_for_oclgrind(session, execution)) {
    found_.groups = group_count(whole_);
    found_.steps_checked = std::min(checked_steps, whole_.steps);
    found_.races_checked = can_find_races(execution);
    // Oclgrind takes whatever an image function returns for an uninitialised value.
    found_.uninitialised_checked = std::ranges::all_of(whole_.buffers, [&](const Buffer& buffer) {
      return image_kind(whole_, buffer.name) == ImageKind::none;
    });
  }

  // A work-item's cost is unknown, so the part starts small and grows while there is time.
  std::optional<Inspection> run(double budget) {
    if (item_count() <= small_launch_items) {
      launch_seconds_ = budget;
      simulate(std::numeric_limits<std::int64_t>::max());
      launch_seconds_ = 0;
    }
    // Many races slow the simulator down, so a try that ran out of time does not count against the
    // parts. It would leave the most faulty kernels the least checked.
    const double deadline = now_seconds() + budget;
    for (std::int64_t width = 2;
         width != 0 && execution_.alive() && found_.groups_checked < found_.groups;) {
      const double seconds = simulate(width);

      // Much of a small part's time is fixed, so a wider one usually costs less than in proportion.
      const double fitting = (deadline - now_seconds()) / seconds;
      width = reports_ < max_oclgrind_reports && fitting > 1 ? wider(width, 4 * fitting) : 0;
      launch_seconds_ = budget;
    }
    if (!execution_.alive() && found_.faults.empty()) return std::nullopt;
    conclude();
    return found_;
  }

 private:
  [[nodiscard]] double item_count() const {
    double items = 0;
    for (const Launch& launch : whole_.launches)
      items += static_cast<double>(count_of(launch.global));
    return items;
  }

  // Returns the widest part with at most `growth` times the groups, or 0. It is reached in strides,
  // since a small part is a poor guide to the time of a large one.
  [[nodiscard]] std::int64_t wider(std::int64_t width, double growth) const {
    const double most = static_cast<double>(found_.groups_checked) * std::min(growth, 256.0);
    std::int64_t best = 0;
    for (std::int64_t groups = found_.groups_checked; groups < found_.groups;) {
      groups = group_count(edge_groups_of(whole_, width *= 2));
      if (static_cast<double>(groups) > most) break;
      best = width;
    }
    return best;
  }

  // Returns the seconds that the launches took.
  double simulate(std::int64_t width) {
    const TemporaryFolder folder;
    StartJob job{edge_groups_of(whole_, width), found_.steps_checked};
    if (launch_seconds_ != 0)
      job.plan.timeout_seconds = std::min(job.plan.timeout_seconds, launch_seconds_);
    const auto outcome = session_.attempt(
        execution_, job, "simulation", {.launcher = oclgrind_launcher(folder.path("log"), found_)});
    if (outcome.status == Status::crashed && found_.uninitialised_checked)
      return without_uninitialised(width,
                                   "crashed, as it does on swizzles such as (float4)(a.xyz, b)");
    // This width was only a try, so the findings of the last narrower part stand.
    if (outcome.status == Status::timed_out && launch_seconds_ != 0) return HUGE_VAL;
    if (!succeeded(outcome.status))
      execution_.fail(outcome.status, "in the simulator, " + outcome.message);
    // An empty log means that there are no faults, so it must have been possible to write one.
    if (!has_room(folder.path(), 1 << 20))
      fail(Exit::environment,
           "the simulator's log has no room in {}; set TMPDIR to a folder that has", folder.path());
    if (!std::filesystem::exists(folder.path("log"))) return 0;
    const std::string log(map_file(folder.path("log")).bytes);
    if (const auto fatal = log.find("FATAL ERROR"); fatal != std::string::npos) {
      execution_.fail(Status::unsupported,
                      "the simulator cannot run this kernel; check a simpler variant of it:\n" +
                          log.substr(fatal, 400));
      return 0;
    }
    found_.faults = faults_in_log(log);
    if (may_be_false_alarms())
      return without_uninitialised(width,
                                   "errs on swizzles that pick lane 11, such as .hi of a float16");
    found_.groups_checked = group_count(job.plan);
    found_.part = found_.groups_checked < found_.groups
                      ? fmt::format("the first and last {} on each axis", width / 2)
                      : "";
    reports_ = 0;
    for (Fault& fault : found_.faults) {
      reports_ += fault.reports;
      locate(fault, width);
    }
    found_.step_seconds = outcome.first.step_seconds;
    return std::max(outcome.first.step_seconds * static_cast<double>(found_.steps_checked), 1e-3);
  }

  [[nodiscard]] bool may_be_false_alarms() const {
    return found_.uninitialised_checked &&
           contains(found_.faults, FaultKind::uninitialised, &Fault::kind) &&
           std::ranges::any_of(whole_.programs, [&](const Program& program) {
             return misleads_oclgrind(program, whole_.timeout_seconds);
           });
  }

  double without_uninitialised(std::int64_t width, const std::string& reason) {
    found_.uninitialised_checked = false;
    found_.faults.clear();
    session_.note(
        {"the simulator's search for uninitialised values " + reason + ", so it is left out"});
    return simulate(width);
  }

  void locate(Fault& fault, std::int64_t width) const {
    const auto launch = std::ranges::find(whole_.launches, fault.entry, &Launch::entry);
    if (launch == whole_.launches.end()) return;
    fault.item = whole_id(*launch, width, fault.item);
    fault.other_item = whole_id(*launch, width, fault.other_item);
    const Program& program = whole_.programs[launch->program];
    quote(fault.place, program);
    if (fault.other) quote(*fault.other, program);
  }

  static void quote(SourceLine& place, const Program& program) {
    // The compiler may have shortened the path, or reached a folder by another name.
    std::vector<std::filesystem::path> candidates{place.file};
    if (place.file.empty() || program.path.ends_with(place.file)) candidates = {program.path};
    for (const std::string& folder : program.include_folders)
      candidates.push_back(
          std::filesystem::proximate(folder / std::filesystem::path(place.file).filename()));
    const auto file = std::ranges::find_if(
        candidates, [](const auto& path) { return std::filesystem::is_regular_file(path); });
    if (file == candidates.end()) return;
    place.file = *file;
    const auto lines = lines_of(read_text(*file));
    if (place.line >= 1 && place.line <= std::ssize(lines))
      place.text = trimmed(lines[static_cast<std::size_t>(place.line - 1)]);
  }

  void conclude() {
    if (!found_.faults.empty())
      execution_.fail(Status::wrong, counted(found_.faults.size(), "fault") + " found");
    if (reports_ >= max_oclgrind_reports)
      session_.note(
          {"the simulator stopped reporting, so there may be more faults; fix these and check "
           "again"});
  }

  Session& session_;
  Execution& execution_;
  Plan whole_;
  Inspection found_;
  std::int64_t reports_ = 0;
  double launch_seconds_ = 0;  // the limit for a launch, while a narrower part can stand in
};

}  // namespace

Plan plan_for_oclgrind(Session& session, const Execution& execution) {
  Plan plan = plan_for_simulator(session, execution);
  plan.placement = {0, true};
  plan.chunks.clear();
  for (Program& program : plan.programs) {
    // An optimiser would remove some faults, and move others to another line. Oclgrind also lacks
    // some of the instructions that it makes, and that of this hint.
    program.options += " -cl-opt-disable";
    program.prelude = "#define __builtin_assume(condition)\n" + program.prelude;
  }
  return plan;
}

bool can_find_races(const Execution& execution) {
  return footprint(execution.device(), execution.plan()).device_bytes <= max_raced_bytes;
}

std::optional<Inspection> inspect(Session& session, Execution& execution, double budget_seconds) {
  return Inspector(session, execution).run(budget_seconds);
}

}  // namespace cldyno
