#include "features/record/application_findings.hpp"

#include <cmath>

#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

class ApplicationReview {
 public:
  ApplicationReview(const Application& application, const Habits& habits)
      : application_(application), habits_(habits), steady_(habits.steady) {
    for (const Hotspot& kernel : application.kernels) {
      launches_ += kernel.launches;
      known_ += kernel.timed + kernel.estimated;
    }
  }

  std::vector<ApplicationFinding> review() {
    cacheable_builds();
    // Without most of the device's times, it would seem idle.
    if (2 * known_ >= launches_ && !habits_.ended_in_wait) {
      repeated_uploads();
      exposed_transfers();
      waits_after_launches();
      tiny_launches();
      idle_devices();
      long_start();
    }
    std::ranges::stable_sort(found_, std::greater(), &ApplicationFinding::seconds);
    piles();
    failed_calls();
    return found_;
  }

 private:
  [[nodiscard]] double build_seconds(std::initializer_list<BuildStage> kinds) const {
    double seconds = 0;
    for (const BuildTotal& build : application_.builds)
      seconds += contains(kinds, build.kind) ? build.seconds : 0;
    return seconds;
  }

  void add(ApplicationFinding finding) {
    constexpr double least_fraction = 0.01;
    if (finding.seconds >= least_fraction * steady_.running_seconds())
      found_.push_back(std::move(finding));
  }

  // cldyno's own time is left out of every cost, but only by an estimate. So a cost on the host
  // counts only if it is the larger of the two.
  void add_unless_ours(ApplicationFinding finding, const Period& period) {
    if (finding.seconds > period.own) add(std::move(finding));
  }

  // Applications ask for what a device may not know, and go on without it.
  void failed_calls() {
    const auto& all = application_.failed_calls;
    const auto worst = std::ranges::find_if(
        all, [](const FailedCalls& calls) { return !calls.function.starts_with("clGet"); });
    if (worst == all.end()) return;
    const bool is_launch = worst->function == "clEnqueueNDRangeKernel";
    found_.insert(
        found_.begin(),
        {"failed-calls", 0,
         is_launch && !worst->kernel.empty()
             ? fmt::format("{} launch{} of {} failed with {}.", worst->count,
                           worst->count == 1 ? "" : "es", worst->kernel, worst->error)
             : fmt::format("{} of {}{} failed with {}.", counted(worst->count, "call"),
                           worst->function, worst->kernel.empty() ? "" : " for " + worst->kernel,
                           worst->error),
         "Check that the application handles this error. If it does not, its results and these "
         "times lack that work."});
  }

  void piles() {
    constexpr std::array<std::pair<const char*, const char*>, recorder::object_kinds> words{
        {{"buffers or images", "MemObject"},
         {"events", "Event"},
         {"kernels", "Kernel"},
         {"programs", "Program"},
         {"samplers", "Sampler"},
         {"queues", "CommandQueue"},
         {"contexts", "Context"}}};
    for (const auto& [object, count] : habits_.piles) {
      const auto [things, function] = words.at(static_cast<std::size_t>(object));
      found_.push_back(
          {"unreleased-objects", 0,
           fmt::format("About {} {} were never released, and their number grew with the launches.",
                       count, things),
           fmt::format("Call clRelease{} on each when it is no longer needed.", function)});
    }
  }

  // Builds have a finding of their own.
  void long_start() {
    const double seconds = habits_.whole.running_seconds() - steady_.running_seconds();
    if (seconds < steady_.running_seconds()) return;
    const bool in_calls = habits_.whole.outside - steady_.outside < seconds / 2;
    add_unless_ours(
        {"start-up", seconds,
         fmt::format("The application took longer before and after its steady state than the {} "
                     "within it, even without builds.",
                     format_seconds(steady_.running_seconds())),
         std::string("Give each run more work, or keep the process alive between jobs. ") +
             (in_calls ? "Most of that time is in OpenCL calls and waits."
                       : "Most of that time is outside OpenCL calls, or in loading the drivers.")},
        habits_.whole);
  }

  void cacheable_builds() {
    using enum BuildStage;
    const double compiling = build_seconds({source, il, compile, link});
    const double seconds =
        std::min(habits_.whole.building, compiling + build_seconds({binary_query, first_launch}));
    if (compiling == 0 || seconds < 0.05 * application_.wall_seconds) return;
    const bool rebuilds = habits_.rebuild_seconds > 0.1 * seconds;
    add({"cacheable-builds", seconds,
         "Programs were compiled at run time." +
             (rebuilds
                  ? fmt::format(" {} of that went to programs that the process had built before.",
                                format_seconds(habits_.rebuild_seconds))
                  : ""),
         std::string(rebuilds ? "Build each program once, and keep it. " : "") +
             "Save CL_PROGRAM_BINARIES after the first launches, and load them with "
             "clCreateProgramWithBinary in later runs. If the application has such a cache, record "
             "a second run."});
  }

  void repeated_uploads() {
    if (std::llround(steady_.repeated_uploads) == 0) return;
    add({"repeated-uploads", steady_.repeated_seconds,
         fmt::format(
             "{} of {} in all sent the same bytes to the same buffer or image as the upload "
             "before.",
             counted(std::llround(steady_.repeated_uploads), "upload"),
             format_bytes(steady_.repeated_bytes)),
         "Upload that data once. If a kernel overwrites it, restore it on the device, with "
         "clEnqueueCopyBuffer or clEnqueueFillBuffer."});
  }

  void exposed_transfers() {
    for (const DeviceUse& device : steady_.devices) {
      const double alone =
          std::min(steady_.moving_seconds, device.busy_seconds - device.kernel_seconds);
      if (alone < 0.1 * device.busy_seconds) continue;
      if (device.shares_host_memory) {
        add({"mappable-transfers", alone,
             fmt::format("Uploads and downloads copied data, although {} shares the host's memory.",
                         device.name),
             "Create the buffers with CL_MEM_ALLOC_HOST_PTR, and use clEnqueueMapBuffer in place "
             "of reads and writes."});
      } else {
        add({"serial-transfers", std::min(alone, device.kernel_seconds),
             fmt::format("For {}, {} only transferred data, while no kernel ran.",
                         format_seconds(alone), device.name),
             "Split the data into chunks, and transfer one on a second queue while a kernel works "
             "on another. Use non-blocking calls, and pinned memory from CL_MEM_ALLOC_HOST_PTR."});
      }
    }
  }

  void waits_after_launches() {
    if (steady_.launches < 20 || steady_.awaited_launches < 0.9 * steady_.launches) return;
    double idle = steady_.waiting + steady_.enqueue_seconds;
    for (const DeviceUse& device : steady_.devices) idle -= device.busy_seconds;
    add_unless_ours(
        {"wait-per-launch", idle,
         fmt::format(
             "The host waited after {} of {} launches, so the device stood idle between them.",
             std::llround(std::min(steady_.awaited_launches, steady_.launches)),
             std::llround(steady_.launches)),
         "Remove clFinish and clWaitForEvents between launches, since an in-order queue keeps "
         "their order. Wait only where the host needs a result."},
        steady_);
  }

  // Such a launch takes about as long to enqueue as to run.
  void tiny_launches() {
    constexpr double tiny_seconds = 20e-6;
    std::int64_t count = 0;
    const Hotspot* commonest = nullptr;
    for (const Hotspot& kernel : application_.kernels) {
      if (kernel.median_seconds.value_or(1) >= tiny_seconds) continue;
      count += kernel.launches;
      if (commonest == nullptr || kernel.launches > commonest->launches) commonest = &kernel;
    }
    if (count < 500) return;
    add_unless_ours(
        {"tiny-launches",
         steady_.enqueue_seconds * static_cast<double>(count) / static_cast<double>(launches_),
         fmt::format(
             "{} launches were of kernels that take under {}, most often {}. The cost is the "
             "host's time to enqueue them.",
             count, format_seconds(tiny_seconds), commonest->display_name),
         "Give each launch more work: batch the inputs along another axis of the NDRange, fuse "
         "consecutive kernels, or move the loop into the kernel."},
        steady_);
  }

  // The cost leaves out builds, which have a finding of their own.
  void idle_devices() {
    const double span = steady_.running_seconds();
    const bool in_calls = steady_.calling > steady_.outside;
    for (const DeviceUse& device : steady_.devices) {
      if (device.kernel_seconds == 0 || device.busy_seconds >= 0.5 * span) continue;
      add_unless_ours(
          {"idle-device", span - device.busy_seconds,
           fmt::format("{} was idle for {:.0f}% of {}, so faster kernels can "
                       "save at most {}.",
                       device.name, 100 * (1 - device.busy_seconds / span),
                       application_.steady_state ? "the steady state" : "the time outside builds",
                       format_seconds(device.kernel_seconds)),
           in_calls
               ? "Make fewer of the OpenCL calls that take the host's time, and reuse contexts "
                 "and buffers."
               : "Profile the host's own code, with perf for example, and enqueue the next work "
                 "before it so that the two overlap."},
          steady_);
    }
  }

  const Application& application_;
  const Habits& habits_;
  const Period& steady_;
  std::int64_t launches_ = 0, known_ = 0;
  std::vector<ApplicationFinding> found_;
};

}  // namespace

std::vector<ApplicationFinding> findings_of(const Report& recording, const Habits& habits) {
  if (!recording.application) return {};
  return ApplicationReview(*recording.application, habits).review();
}

}  // namespace cldyno
