// From the ledger's running totals to a report.
#include "engine/results/statistics.hpp"
#include "features/record/ledger.hpp"
#include "features/record/steady_state.hpp"
#include "model/error_names.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

template <class Total>
std::vector<Total> longest_first(std::vector<Total> totals) {
  std::ranges::stable_sort(totals, std::greater(), &Total::seconds);
  return totals;
}

std::vector<CallTotal> used_functions(std::span<const CallTotal> all) {
  std::vector<CallTotal> used;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].calls != 0)
      used.push_back({recorder::function_names.at(i), all[i].calls, all[i].seconds});
  }
  return longest_first(used);
}

}  // namespace

std::vector<Hotspot> Ledger::hotspots() const {
  std::vector<Hotspot> all;
  double all_seconds = 0;
  for (const auto& [key, kernel] : kernels_) {
    Hotspot hotspot = kernel.times.hotspot();
    if (hotspot.launches == 0) continue;
    hotspot.name = kernel.name;
    hotspot.program = kernel.program;
    for (const DeviceUse* device : kernel.devices) hotspot.devices.push_back(device->name);
    std::ranges::sort(hotspot.devices);
    all_seconds += all.emplace_back(hotspot).seconds;
  }
  for (const auto& [activity, transfers] : transfers_) all_seconds += transfers.totals.seconds;
  all = longest_first(all);
  std::map<std::string, int> namesakes;
  for (Hotspot& kernel : all) {
    const int place = ++namesakes[kernel.name];
    kernel.display_name = place == 1 ? kernel.name : fmt::format("{} ({})", kernel.name, place);
    if (kernel.timed != 0 && all_seconds > 0) kernel.share = kernel.seconds / all_seconds;
  }
  return all;
}

std::vector<ReplacementUse> Ledger::replacements() const {
  using recorder::Swap;
  const std::map<Swap, std::string> reasons{{Swap::other_program, "other-source-or-options"},
                                            {Swap::unknown_source, "unknown-source"},
                                            {Swap::other_device, "other-device"},
                                            {Swap::other_size, "other-size"},
                                            {Swap::captured, "captured"},
                                            {Swap::failed, "refused-by-driver"},
                                            {Swap::stopped, "after-difference"},
                                            {Swap::checked, "checked"},
                                            {Swap::unchecked, "not-yet-checked"},
                                            {Swap::no_room, "no-room-to-check"}};
  std::vector<ReplacementUse> all;
  // Replacements go by the kernel's name, and kernels of one name follow each other here.
  for (const auto& [key, kernel] : kernels_) {
    if (kernel.swaps.empty()) continue;
    if (all.empty() || all.back().kernel != kernel.name) all.push_back({kernel.name});
    ReplacementUse& use = all.back();
    for (const auto& [swap, count] : kernel.swaps) {
      (swap == Swap::replaced ? use.replaced : use.unchanged) += count;
      if (swap == Swap::checked) use.checked += count;
      if (reasons.contains(swap)) use.reasons[reasons.at(swap)] += count;
    }
    use.check_seconds += kernel.checks.sum();
  }
  return all;
}

std::vector<std::string> Ledger::notices(const Application& application) const {
  std::vector<std::string> all;
  if (processes_.empty()) {
    all.emplace_back(
        "no OpenCL call was seen. The application may need an option to use OpenCL at all. Or the "
        "recorder was not loaded: that happens if the application clears its environment, runs in "
        "a container or as setuid, is 32-bit, calls a driver with no ICD loader, or has ocl-icd "
        "older than 2.3");
  } else if (application.kernels.empty() &&
             contains(application.builds, BuildStage::failed, &BuildTotal::kind)) {
    all.emplace_back(
        "the application launched no kernel, and one of its builds failed; its build log says why");
  } else if (application.kernels.empty()) {
    all.emplace_back(
        "the application loaded OpenCL, but launched no kernel. It may have found no device that "
        "it accepts, and many pass over CPUs unless told otherwise; `cldyno devices` lists the "
        "devices");
  }
  std::int64_t untimed = -unreal_times_;
  double kernel_seconds = 0;
  for (const Hotspot& kernel : application.kernels) {
    untimed += kernel.launches - kernel.timed - kernel.estimated;
    kernel_seconds += kernel.seconds;
  }
  const auto launches = [](std::int64_t count) {
    return fmt::format("{} launch{}", count, count == 1 ? "" : "es");
  };
  if (untimed > 0)
    all.push_back(
        fmt::format("the times leave out {}, whose end was not seen before the process ended",
                    launches(untimed)));
  if (unreal_times_ > 0)
    all.push_back(
        fmt::format("the times leave out {} that failed, or for which the driver gave no real "
                    "times; the host's waits include them",
                    launches(unreal_times_)));
  if (delays_ > recorder::unexplained_share * kernel_seconds)
    all.push_back(fmt::format(
        "launches that were not timed were delayed by {} in all, which no kernel's total includes. "
        "The cause may be a rare long launch, or other work on the device; --every-launch will "
        "tell",
        format_seconds(delays_)));
  if (!bypasses_.empty())
    all.push_back(fmt::format(
        "the application looked up {}; commands that it enqueues through such extension functions "
        "are not recorded",
        join(std::vector(bypasses_.begin(), bypasses_.end()))));
  return all;
}

// Where there is no untimed launch to compare with, half of the call is put down to its event.
double Ledger::seconds_per_event() const {
  constexpr std::size_t fewest = 16;
  constexpr double most_seconds = 20e-6;  // a longer call was waiting for something
  if (with_event_.values.empty()) return 0;
  const double with = median(with_event_.values);
  const double without =
      without_event_.values.size() >= fewest ? median(without_event_.values) : with / 2;
  return std::clamp(with - without, 0.0, most_seconds);
}

Period Ledger::period(double start, double end) const {
  const auto sum = [&](const auto& bins) { return bins.sum(start, end); };
  Period part;
  part.building = sum(building_);
  const double owning = std::max(part.building, sum(owning_));
  const double waiting = std::max(owning, sum(waiting_));
  const double calling = std::max(waiting, sum(calling_));
  const double outside = std::max(0.0, end - start - calling);
  // The hooks' short work falls between the calls, and the events' cost within them.
  const double hooks = std::min(sum(hook_seconds_), outside);
  const double launch_events = seconds_per_event() * sum(launch_events_);
  const double events =
      std::min(launch_events + seconds_per_event() * sum(transfer_events_), calling - waiting);
  part.own = owning - part.building + hooks + events;
  part.waiting = waiting - owning;
  part.calling = calling - waiting - events;
  part.outside = outside - hooks;
  for (const auto& [key, device] : devices_) {
    DeviceUse& use = part.devices.emplace_back(device.use);
    use.kernel_seconds = sum(device.kernels);
    use.busy_seconds = std::max(sum(device.busy), use.kernel_seconds);
    use.busy = use.busy_seconds / std::max({end - start - part.own, use.busy_seconds, 1e-9});
  }
  std::ranges::stable_sort(part.devices, std::greater(), &DeviceUse::busy_seconds);
  part.launches = sum(launches_run_);
  part.awaited_launches = sum(awaited_);
  part.enqueue_seconds = std::max(0.0, sum(enqueueing_) - sum(compiling_in_calls_) - launch_events);
  part.moving_seconds = sum(moving_);
  part.repeated_uploads = sum(repeats_);
  part.repeated_bytes = sum(repeated_bytes_);
  part.repeated_seconds = sum(repeated_seconds_);
  return part;
}

void Ledger::sum_up_calls(Application& application) const {
  auto waits = waits_;
  auto calls = calls_;
  // This is the part of the waits that was for cldyno's own commands.
  const double for_own = std::max(
      0.0, waiting_or_building_.sum() - building_.sum() - (waiting_.sum() - owning_.sum()));
  double waited = 0;
  for (const CallTotal& wait : waits) waited += wait.seconds;
  for (CallTotal& wait : waits) wait.seconds *= std::max(0.0, 1 - for_own / std::max(waited, 1e-9));
  double& enqueueing =
      calls.at(static_cast<std::size_t>(recorder::Function::clEnqueueNDRangeKernel)).seconds;
  enqueueing = std::max(0.0, enqueueing - seconds_per_event() * launch_events_.sum());
  application.waits = used_functions(waits);
  application.calls = used_functions(calls);
  for (const auto& [kind, count] : failures_) {
    const auto& [function, error, kernel] = kind;
    application.failed_calls.push_back(
        {recorder::function_names.at(static_cast<std::size_t>(function)), opencl_error_name(error),
         kernel, count});
  }
  std::ranges::stable_sort(application.failed_calls, std::greater(), &FailedCalls::count);
}

// Work is regular only if its kernels come round again.
void Ledger::find_steady_state(Application& application) {
  const auto [start, end] =
      busiest_period(launches_run_, kernel_seconds_, application.wall_seconds);
  const Period part = period(start, end);
  const double fewest = std::max(20.0, 3 * static_cast<double>(application.kernels.size()));
  const bool is_steady = std::round(part.launches) >= fewest && !part.devices.empty();
  habits.steady = is_steady ? part : habits.whole;
  if (!is_steady) return;
  const double seconds = std::max(part.running_seconds(), 1e-9);
  application.steady_state = {
      .start = start,
      .end = end,
      .launches = std::llround(part.launches),
      .busy = std::min(part.devices.front().busy_seconds / seconds, 1.0),
      .seconds = seconds,
      // Builds within the steady state, such as those at a first launch, count as start-up.
      .start_up_seconds = start - period(0, start).own + part.building};
}

// What an application makes at its start and keeps to its end is no pile.
void Ledger::find_piles() {
  constexpr double least = 64;
  const auto end = static_cast<double>(launches_ + 1);
  for (std::size_t kind = 0; kind < references_.size(); ++kind) {
    const TimeBins& changes = references_.at(kind);
    if (changes.sum() >= least && launches_ >= 20 &&
        changes.sum(0.2 * end, 0.55 * end) >= least / 4 &&
        changes.sum(0.55 * end, 0.9 * end) >= least / 4)
      habits.piles[static_cast<recorder::Object>(kind)] = std::llround(changes.sum());
  }
}

Application& Ledger::summarise(double wall_seconds, Report& report) {
  Application& application = report.application.emplace();
  report.wall_seconds = application.wall_seconds = wall_seconds;
  application.processes = std::ssize(processes_);
  for (Run& run : std::exchange(doubted_, {})) {
    run.start = run.end - run.kernel->times.believed(run.command, run.end - run.start);
    place_launch(run);
  }
  std::vector<KernelTimes*> times;
  times.reserve(kernels_.size());
  for (auto& [key, kernel] : kernels_) times.push_back(&kernel.times);
  delays_ = KernelTimes::share_delays(delays_, times);
  for (auto& [activity, transfers] : transfers_) {
    const Hotspot summed = transfers.times.hotspot();
    transfers.totals.seconds = summed.seconds;
    transfers.totals.estimated = summed.estimated;
    transfers.totals.uncertainty_seconds = summed.uncertainty_seconds;
  }
  application.kernels = hotspots();
  application.replacements = replacements();
  for (auto& [activity, transfers] : transfers_) {
    // A map moves no data where the memory is shared, so it has no rate.
    if (transfers.totals.seconds > 0 && activity < recorder::Activity::map)
      transfers.totals.bytes_per_second = transfers.known_bytes / transfers.totals.seconds;
    application.transfers.push_back(transfers.totals);
  }
  application.transfers = longest_first(application.transfers);
  for (const auto& [key, total] : builds_)
    application.builds.emplace_back(total).kernels = program_names_[key.second];
  application.builds = longest_first(application.builds);
  sum_up_calls(application);

  // A child that outlives the application can add time beyond the wall clock, which is left out.
  const Period& whole = habits.whole = period(0, wall_seconds);
  application.devices = whole.devices;
  application.overhead_seconds = whole.own;
  report.phases = {{building_phase, whole.building},
                   {own_phase, whole.own},
                   {waiting_phase, whole.waiting},
                   {calling_phase, whole.calling},
                   {outside_phase, whole.outside}};
  find_steady_state(application);
  find_piles();
  std::map<std::string, std::string> names;
  for (const Hotspot& kernel : application.kernels)
    names[Kernel::key_of(kernel.name, kernel.program)] = kernel.display_name;
  spans_.move_to(report, names);
  append(report.notices, notices(application));
  return application;
}

}  // namespace cldyno
