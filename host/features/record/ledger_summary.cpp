// From the ledger's running totals to a report.
#include "engine/results/statistics.hpp"
#include "features/record/ledger.hpp"
#include "support/text.hpp"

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
  for (const auto& [name, kernel] : kernels_) {
    if (kernel.totals.launches == 0) continue;
    Hotspot& hotspot = all.emplace_back(kernel.totals);
    for (const auto& [key, use] : kernel.geometries) hotspot.geometries.push_back(use);
    hotspot.geometries = longest_first(hotspot.geometries);
    for (const DeviceUse* device : kernel.devices) hotspot.devices.push_back(device->name);
    std::ranges::sort(hotspot.devices);
    if (kernel.sample.empty() || command_seconds_ == 0) continue;
    hotspot.median_seconds = median(kernel.sample);
    if (*hotspot.median_seconds > 0) hotspot.spread = spread(kernel.sample);
    hotspot.share = hotspot.seconds / command_seconds_;
  }
  return longest_first(all);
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
  for (const auto& [name, kernel] : kernels_) {
    if (kernel.swaps.empty()) continue;
    ReplacementUse& use = all.emplace_back();
    use.kernel = name;
    for (const auto& [swap, count] : kernel.swaps) {
      if (swap == Swap::replaced) use.replaced = count;
      if (swap == Swap::checked) use.checked = count;
      if (reasons.contains(swap)) use.reasons[reasons.at(swap)] = count;
    }
    use.unchanged = kernel.totals.launches - use.replaced;
    use.check_seconds = kernel.checks.seconds();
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
  std::int64_t untimed = -unreal_times_ - launches_in_builds_;
  for (const Hotspot& kernel : application.kernels) untimed += kernel.launches - kernel.timed;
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
  if (launches_in_builds_ > 0)
    all.push_back(
        fmt::format("the times leave out {} that lasted as long as a build beside it, and may have "
                    "waited for the compiler; record a second run",
                    launches(launches_in_builds_)));
  if (!bypasses_.empty())
    all.push_back(fmt::format(
        "the application looked up {}; commands that it enqueues through such extension functions "
        "are not recorded",
        join(std::vector(bypasses_.begin(), bypasses_.end()))));
  return all;
}

Application& Ledger::summarise(double wall_seconds, Report& report) {
  Application& application = report.application.emplace();
  report.wall_seconds = application.wall_seconds = wall_seconds;
  application.processes = std::ssize(processes_);
  application.kernels = hotspots();
  application.replacements = replacements();
  for (auto [activity, transfers] : transfers_) {
    // A map moves no data where the memory is shared, so it has no rate.
    if (transfers.totals.seconds > 0 && activity < recorder::Activity::map)
      transfers.totals.bytes_per_second = transfers.timed_bytes / transfers.totals.seconds;
    application.transfers.push_back(transfers.totals);
  }
  application.transfers = longest_first(application.transfers);
  for (const auto& [key, total] : builds_)
    application.builds.emplace_back(total).kernels = program_names_[key.second];
  application.builds = longest_first(application.builds);
  application.waits = used_functions(waits_);
  application.calls = used_functions(calls_);

  // A child that outlives the application can add time beyond the wall clock.
  const auto within = [&](const Coverage& covered) {
    return std::min(covered.seconds(), wall_seconds);
  };
  for (const auto& [key, device] : devices_) {
    DeviceUse& use = application.devices.emplace_back(device.use);
    use.kernel_seconds = within(device.kernels);
    use.busy_seconds = std::max(within(device.busy), use.kernel_seconds);
    use.busy = use.busy_seconds / wall_seconds;
  }
  std::ranges::stable_sort(application.devices, std::greater(), &DeviceUse::busy_seconds);
  const double building = within(building_);
  const double checking = std::max(building, within(checking_));
  const double waiting = std::max(checking, within(waiting_));
  const double calling = std::max(waiting, within(calling_));
  report.phases = {{building_phase, building},
                   {waiting_phase, waiting - checking},
                   {calling_phase, calling - waiting},
                   {outside_phase, wall_seconds - calling}};
  if (checking > building)
    report.phases.insert(report.phases.begin() + 1, {checking_phase, checking - building});
  report.timeline = std::move(spans_);
  report.spans_left_out = spans_left_out_ + keep_longest(report.timeline, most_spans_);
  append(report.notices, notices(application));
  return application;
}

}  // namespace cldyno
