// Summing up the recorder's logs as they arrive. Memory grows with the number of kernels and
// processes, and not with the number of launches.
#pragma once

#include <random>
#include <set>
#include <vector>

#include "model/report.hpp"
#include "recorder/log_format.hpp"

namespace cldyno {

// Coverage sums the time that intervals cover, in constant memory. They may overlap, and come in
// any order. It is exact for intervals that do not overlap. Where they do, the time is resolved to
// 1/32768 of the whole span or better, and overlap within so short a time can count twice.
class Coverage {
 public:
  // Times are in seconds from 0.
  void add(double start, double end);
  [[nodiscard]] double seconds() const;
  // Returns the time covered between two moments, to the same resolution.
  [[nodiscard]] double seconds(double start, double end) const;

 private:
  std::vector<double> bins_;
  double width_ = 0x1p-20, bins_per_second_ = 0x1p20;
};

// This is what findings need beyond the report's own figures.
struct Habits {
  std::int64_t awaited_launches = 0;  // the thread waited for the device before its next launch
  double enqueue_seconds = 0;         // on the host, for launches and their arguments
  std::int64_t repeated_uploads = 0, repeated_bytes = 0;
  double repeated_seconds = 0;
  double rebuild_seconds = 0;  // for programs that the same process had built before
  bool ended_in_wait = false;  // so the device may have been at work for longer than is known
};

class Ledger {
 public:
  // `origin` is the application's start on the monotonic clock, in seconds.
  Ledger(double origin, std::size_t most_spans) : origin_(origin), most_spans_(most_spans) {}

  enum class Chunk { last, continued, damaged };
  // Reads one chunk of a process's log, as far as it is sound.
  Chunk read(const std::string& process, std::string_view chunk);
  // Counts the waits and builds that have not returned as lasting until then, in seconds from the
  // start.
  void end_open_calls(double seconds);

  // Sets the report's application, wall clock, phases and timeline, and adds notices.
  Application& summarise(double wall_seconds, Report& report);

  Habits habits;

 private:
  struct Kernel {
    Hotspot totals;
    std::vector<double> sample;  // a random sample of the launches' times
    std::map<std::pair<std::array<std::uint64_t, 3>, std::array<std::uint32_t, 3>>, GeometryUse>
        geometries;
    std::set<const DeviceUse*> devices;
    std::map<recorder::Swap, std::int64_t> swaps;
    Coverage checks;

    // Returns null for a new geometry if there are too many already.
    GeometryUse* geometry_of(const recorder::CommandRecord& launch);
  };
  struct Device {
    DeviceUse use;
    Coverage kernels, busy;
  };
  struct Transfers {
    TransferTotal totals;
    double timed_bytes = 0;
  };
  struct Process {
    std::string name;
    std::map<std::uint32_t, Kernel*> kernels;
    std::map<std::uint32_t, Device*> devices;
    std::map<std::uint32_t, std::uint64_t> last_ends;          // by device, on its clock
    std::set<std::uint32_t> launching_threads;                 // those that have not waited since
    std::map<std::uint32_t, recorder::CallRecord> open_calls;  // by thread
    std::set<std::uint64_t> programs;
  };

  void take(Process& process, recorder::Record kind, std::string_view body);
  void take_call(Process& process, const recorder::CallRecord& call);
  void take_launch(Process& process, const recorder::LaunchRecord& launch);
  void take_command(Process& process, const recorder::CommandRecord& command);
  void take_completion(Process& process, const recorder::CompletionRecord& done);
  void take_first_launch(const std::string& kernel, const recorder::CompletionRecord& done,
                         std::uint64_t last_end, double start);
  void take_build(Process& process, const recorder::BuildRecord& build, const std::string& kernels);
  BuildTotal& build_total(BuildStage kind, std::uint64_t program);
  void take_check(Kernel& kernel, double start, double end);
  void cover(recorder::Role role, double start, double end);
  void add_span(Span span);
  // Returns whether a span is too short to be kept, and counts it if so.
  bool drops_span(double seconds);
  [[nodiscard]] double seconds_at(std::uint64_t nanoseconds) const;
  [[nodiscard]] std::vector<Hotspot> hotspots() const;
  [[nodiscard]] std::vector<ReplacementUse> replacements() const;
  [[nodiscard]] std::vector<std::string> notices(const Application& application) const;

  double origin_;
  double latest_ = 0;  // no command that has been read so far can have lasted longer
  std::size_t most_spans_;
  std::map<std::string, Process> processes_;
  std::map<std::string, Kernel> kernels_;
  std::map<std::string, Device> devices_;
  std::map<recorder::Activity, Transfers> transfers_;
  std::map<std::pair<BuildStage, std::uint64_t>, BuildTotal> builds_;
  std::map<std::uint64_t, std::string> program_names_;
  std::array<CallTotal, recorder::function_names.size()> waits_, calls_;
  // Each of these also covers the one before it.
  Coverage building_, checking_, waiting_, calling_;
  double command_seconds_ = 0;
  std::int64_t unreal_times_ = 0, launches_in_builds_ = 0;
  std::set<std::string> bypasses_;
  std::vector<Span> spans_;
  std::int64_t spans_left_out_ = 0;
  double shortest_span_ = 0;
  std::minstd_rand random_;
};

// Returns the findings that matter, the most costly first. Their costs can overlap.
std::vector<ApplicationFinding> findings_of(const Report& recording, const Habits& habits);

}  // namespace cldyno
