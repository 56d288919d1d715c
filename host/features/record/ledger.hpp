// Summing up the recorder's logs as they arrive. Memory grows with the number of kernels and
// processes, and not with the number of launches.
#pragma once

#include <set>

#include "features/record/application_findings.hpp"
#include "features/record/kernel_times.hpp"
#include "features/record/recorded_spans.hpp"
#include "features/record/time_bins.hpp"

namespace cldyno {

class Ledger {
 public:
  // `origin` is the application's start on the monotonic clock, in seconds.
  Ledger(double origin, std::size_t most_spans) : origin_(origin), spans_(most_spans) {}

  enum class Chunk { last, continued, damaged };
  // Reads one chunk of a process's log, as far as it is sound.
  Chunk read(const std::string& process, std::string_view chunk);
  // Counts the waits and builds that have not returned as lasting until then, in seconds from the
  // start.
  void end_open_calls(double seconds);

  // Sets the report's application, wall clock, phases and timeline, adds notices, and completes
  // the habits.
  Application& summarise(double wall_seconds, Report& report);

  Habits habits;

 private:
  struct Kernel {
    std::string name, program;
    KernelTimes times;
    std::set<const DeviceUse*> devices;
    std::map<recorder::Swap, std::int64_t> swaps;
    Coverage checks;

    static std::string key_of(const std::string& name, const std::string& program) {
      return name + "\n" + program;
    }
    [[nodiscard]] std::string key() const { return key_of(name, program); }
  };
  struct Device {
    DeviceUse use;
    Coverage kernels, busy;
  };
  struct Transfers {
    TransferTotal totals;
    KernelTimes times;
    double known_bytes = 0;  // of those that are timed or estimated
  };
  struct Process {
    std::string name;
    std::map<std::uint32_t, Kernel*> kernels;
    std::map<std::uint32_t, Device*> devices;
    std::map<std::uint32_t, std::uint64_t> last_ends;          // by device, on its clock
    std::set<std::uint32_t> launching_threads;                 // those that have not waited since
    std::map<std::uint32_t, recorder::CallRecord> open_calls;  // by thread
    std::map<std::uint32_t, std::string> queue_tracks;
    std::set<std::uint64_t> programs;
  };
  // A Run is a command with its time on a device.
  struct Run {
    const Process* process;
    Device* device;
    Kernel* kernel;
    recorder::CommandRecord command;
    double start, end;
  };

  void take(Process& process, recorder::Record kind, std::string_view body);
  void take_call(Process& process, const recorder::CallRecord& call,
                 const recorder::CommandRecord* timed_launch = nullptr);
  void take_launch(Process& process, const recorder::LaunchRecord& launch);
  void take_command(Process& process, const recorder::CommandRecord& command);
  void take_completion(Process& process, const recorder::CompletionRecord& done);
  void place_launch(const Run& run);
  void add_span(const Run& run);
  void take_transfer(const recorder::CompletionRecord& done, double start, double end);
  void take_untimed(Process& process, const recorder::UntimedRecord& stretch);
  void take_first_launch(const std::string& kernel, const recorder::CompletionRecord& done,
                         std::uint64_t last_end, double start);
  void take_build(Process& process, const recorder::BuildRecord& build, const std::string& kernels);
  BuildTotal& build_total(BuildStage kind, std::uint64_t program);
  void take_own(Process& process, const recorder::OwnRecord& own);
  void take_failure(const recorder::FailureRecord& failure, const std::string& kernel);
  void cover(recorder::Role role, double start, double end);
  void cover_own(double start, double end);
  [[nodiscard]] double seconds_at(std::uint64_t nanoseconds) const;

  // These are in ledger_summary.cpp.
  [[nodiscard]] std::vector<Hotspot> hotspots() const;
  [[nodiscard]] std::vector<ReplacementUse> replacements() const;
  [[nodiscard]] std::vector<std::string> notices(const Application& application) const;
  [[nodiscard]] double seconds_per_event() const;
  [[nodiscard]] Period period(double start, double end) const;
  void sum_up_calls(Application& application) const;
  void find_steady_state(Application& application);
  void find_piles();

  double origin_;
  double latest_ = 0;  // no command that has been read so far can have lasted longer
  RecordedSpans spans_;
  std::map<std::string, Process> processes_;
  std::map<std::string, Kernel> kernels_;  // by their keys
  std::map<std::string, Device> devices_;
  std::map<recorder::Activity, Transfers> transfers_;
  std::map<std::pair<BuildStage, std::uint64_t>, BuildTotal> builds_;
  std::map<std::uint64_t, std::string> program_names_;
  std::map<std::tuple<recorder::Function, int, std::string>, std::int64_t> failures_;
  std::array<CallTotal, recorder::function_names.size()> waits_, calls_;
  // Each of these also covers the one before it.
  Coverage building_, owning_, waiting_, calling_;
  Coverage waiting_or_building_;
  // These are by the time of the call.
  TimeBins awaited_, enqueueing_, compiling_in_calls_, launch_events_, transfer_events_,
      hook_seconds_, repeats_, repeated_bytes_;
  // These are by the time on the device.
  TimeBins launches_run_, kernel_seconds_, moving_, repeated_seconds_;
  // These have the number of launches so far in place of the time.
  std::array<TimeBins, recorder::object_kinds> references_;
  Reservoir with_event_, without_event_;  // the times of the calls that enqueued launches
  std::int64_t launches_ = 0, unreal_times_ = 0;
  double delays_ = 0;
  std::vector<Run> doubted_;  // launches that are placed once their kernels' other times are known
  std::set<std::string> bypasses_;
};

}  // namespace cldyno
