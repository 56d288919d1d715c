// What an application could do better, each with its cost and a next step.
#include "features/record/ledger.hpp"

#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

class ApplicationReview {
 public:
  ApplicationReview(const Report& recording, const Application& application, const Habits& habits)
      : phases_(recording.phases), application_(application), habits_(habits) {
    for (const Hotspot& kernel : application.kernels) {
      launches_ += kernel.launches;
      timed_ += kernel.timed;
    }
  }

  std::vector<ApplicationFinding> review() {
    cacheable_builds();
    // Without most of the device's times, it would seem idle.
    if (2 * timed_ >= launches_ && !habits_.ended_in_wait) {
      repeated_uploads();
      exposed_transfers();
      waits_after_launches();
      tiny_launches();
      idle_devices();
    }
    std::ranges::stable_sort(found_, std::greater(), &ApplicationFinding::seconds);
    return found_;
  }

 private:
  [[nodiscard]] double phase(const char* name) const {
    const Phase* found = find_named(phases_, name);
    return found != nullptr ? found->seconds : 0;
  }

  // Builds are paid once, and checks are cldyno's own.
  [[nodiscard]] double running_seconds() const {
    return application_.wall_seconds - phase(building_phase) - phase(checking_phase);
  }

  [[nodiscard]] double build_seconds(std::initializer_list<BuildStage> kinds) const {
    double seconds = 0;
    for (const BuildTotal& build : application_.builds)
      seconds += contains(kinds, build.kind) ? build.seconds : 0;
    return seconds;
  }

  void add(ApplicationFinding finding) {
    constexpr double least_fraction = 0.01;
    if (finding.seconds >= least_fraction * running_seconds()) found_.push_back(std::move(finding));
  }

  void cacheable_builds() {
    using enum BuildStage;
    const double compiling = build_seconds({source, il, compile, link});
    const double seconds =
        std::min(phase(building_phase), compiling + build_seconds({binary_query, first_launch}));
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
    if (habits_.repeated_uploads == 0) return;
    add({"repeated-uploads", habits_.repeated_seconds,
         fmt::format(
             "{} of {} in all sent the same bytes to the same buffer or image as the upload "
             "before.",
             counted(habits_.repeated_uploads, "upload"), format_bytes(habits_.repeated_bytes)),
         "Upload that data once. If a kernel overwrites it, restore it on the device, with "
         "clEnqueueCopyBuffer or clEnqueueFillBuffer."});
  }

  void exposed_transfers() {
    double moving = 0;
    for (const TransferTotal& transfer : application_.transfers)
      moving += transfer.direction <= Direction::download ? transfer.seconds : 0;
    for (const DeviceUse& device : application_.devices) {
      const double alone = std::min(moving, device.busy_seconds - device.kernel_seconds);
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
    if (launches_ < 20 || 10 * habits_.awaited_launches < 9 * launches_) return;
    double idle = phase(waiting_phase) + habits_.enqueue_seconds;
    for (const DeviceUse& device : application_.devices) idle -= device.busy_seconds;
    add({"wait-per-launch", idle,
         fmt::format(
             "The host waited after {} of {} launches, so the device stood idle between them.",
             habits_.awaited_launches, launches_),
         "Remove clFinish and clWaitForEvents between launches, since an in-order queue keeps "
         "their order. Wait only where the host needs a result."});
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
    add({"tiny-launches",
         habits_.enqueue_seconds * static_cast<double>(count) / static_cast<double>(launches_),
         fmt::format(
             "{} launches were of kernels that take under {}, most often {}. The cost is the "
             "host's time to enqueue them.",
             count, format_seconds(tiny_seconds), commonest->name),
         "Give each launch more work: batch the inputs along another axis of the NDRange, fuse "
         "consecutive kernels, or move the loop into the kernel."});
  }

  // The cost leaves out builds, which have a finding of their own.
  void idle_devices() {
    const double span = running_seconds();
    const bool in_calls = phase(calling_phase) > phase(outside_phase);
    for (const DeviceUse& device : application_.devices) {
      if (device.busy_seconds == 0 || device.busy_seconds >= 0.5 * span) continue;
      add({"idle-device", span - device.busy_seconds,
           fmt::format("{} was idle for {:.0f}% of the time outside builds, so faster kernels can "
                       "save at most {}.",
                       device.name, 100 * (1 - device.busy_seconds / span),
                       format_seconds(device.kernel_seconds)),
           in_calls
               ? "Make fewer of the OpenCL calls that take the host's time, and reuse contexts "
                 "and buffers."
               : "Profile the host's own code, with perf for example, and enqueue the next work "
                 "before it so that the two overlap."});
    }
  }

  const std::vector<Phase>& phases_;
  const Application& application_;
  const Habits& habits_;
  std::int64_t launches_ = 0, timed_ = 0;
  std::vector<ApplicationFinding> found_;
};

}  // namespace

std::vector<ApplicationFinding> findings_of(const Report& recording, const Habits& habits) {
  if (!recording.application) return {};
  return ApplicationReview(recording, *recording.application, habits).review();
}

}  // namespace cldyno
