// What `record` found out about an application.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/layout.hpp"
#include "support/text.hpp"

namespace cldyno {

struct GeometryUse {
  Shape global, local;  // x first; `local` is empty if the driver chose it
  std::int64_t launches = 0;
  double seconds = 0;
};

// A Hotspot sums up the launches of one kernel of one program.
struct Hotspot {
  std::string name;
  std::string program;         // a hash of its source and options, or of its binary
  std::string display_name{};  // "map (2)" for the second hottest kernel that is named map
  std::int64_t launches = 0;
  std::int64_t timed = 0;      // the launches that had ended, and whose events gave real times
  std::int64_t estimated = 0;  // those whose time is estimated from the timed ones
  double seconds = 0;          // of both
  double uncertainty_seconds = 0;
  bool is_upper_bound = false;  // a launch may have waited for the compiler
  std::optional<double> median_seconds{}, spread{};
  std::optional<double> share{};  // of the time of all commands on all devices
  std::vector<std::string> devices{};
  std::vector<GeometryUse> geometries{};  // the longest total first
};

// This and BuildStage are in the order of the recorder's own enumerators.
enum class Direction { upload, download, on_device, fill, map, unmap };
constexpr auto enum_names(Direction) {
  return std::array{"upload", "download", "on-device", "fill", "map", "unmap"};
}

struct TransferTotal {
  Direction direction = Direction::upload;
  std::int64_t count = 0, bytes = 0;
  double seconds = 0;
  std::optional<double> bytes_per_second;
  std::int64_t estimated = 0;  // these two are as in Hotspot
  double uncertainty_seconds = 0;
};

enum class BuildStage { source, binary, il, compile, link, binary_query, failed, first_launch };
constexpr auto enum_names(BuildStage) {
  return std::array{"source", "binary",       "il",     "compile",
                    "link",   "binary-query", "failed", "first-launch"};
}

struct BuildTotal {
  BuildStage kind = BuildStage::source;
  std::string kernels;  // of the program, as far as they are known
  std::int64_t count = 0;
  double seconds = 0;
};

// The time is summed over all threads.
struct CallTotal {
  std::string name;
  std::int64_t calls = 0;
  double seconds = 0;
};

// Commands that run at the same time count once.
struct DeviceUse {
  std::string name, platform;
  bool shares_host_memory = false;
  double kernel_seconds = 0, busy_seconds = 0;
  double busy = 0;  // as a fraction of the wall clock, less cldyno's own time
};

struct FailedCalls {
  std::string function, error;
  std::string kernel;  // empty if the function takes none
  std::int64_t count = 0;
};

// This is the period in which the application does its regular work, in seconds from its start.
struct SteadyState {
  double start = 0, end = 0;
  std::int64_t launches = 0;
  double busy = 0;  // the busiest device's share of `seconds`
  // Both durations leave out cldyno's own work.
  double seconds = 0, start_up_seconds = 0;
};

struct ApplicationFinding {
  std::string rule;
  double seconds = 0;  // what it costs, or 0 if that is no time
  std::string text, next_step;
};

constexpr const char* not_captured = "not-captured";

struct CaptureResult {
  std::string kernel;
  std::int64_t launch = 1;
  std::string folder{};  // empty if the launch could not be captured
  std::string status{};  // of its replay, or not_captured
  std::string message{};
  std::string program{};  // as in Hotspot
};

// A SpeedVerdict says how a later or another configuration compares with a first one. It has
// `failed` if only the first one ran. Only a recording's kernel can be `added` or `gone`.
enum class SpeedVerdict { none, faster, slower, tie, inconclusive, failed, added, gone };
constexpr auto enum_names(SpeedVerdict) {
  return std::array{"", "faster", "slower", "tie", "inconclusive", "failed", "new", "gone"};
}

// This is a launch in which a replacement and the application's kernel gave different results.
struct CheckFailure {
  std::int64_t launch = 0;
  std::string capture;  // the folder that the launch is saved in; empty if it could not be saved
  std::string message;
  bool may_have_changed_results = false;  // in this run
};

struct ReplacementUse {
  std::string kernel;
  std::vector<std::string> captures{};  // the folders of its replacements
  std::int64_t replaced = 0, unchanged = 0;
  std::map<std::string, std::int64_t> reasons{};  // why launches were unchanged
  std::int64_t checked = 0;                       // these are among the unchanged ones
  double check_seconds = 0;
  // These are the times of the application's kernel and of the replacement, on the captured launch.
  std::optional<double> seconds_before{}, seconds_after{};
  SpeedVerdict verdict = SpeedVerdict::none;
  std::optional<CheckFailure> failure{};
};

// This compares a kernel, or the wall clock, in the first recording and in a later one.
struct HotspotChange {
  std::string name, origin;
  std::int64_t launches_before = 0, launches_after = 0;
  std::optional<double> seconds_before{}, seconds_after{};
  std::optional<double> speedup{};  // of the time per launch
  SpeedVerdict verdict = SpeedVerdict::none;
};

struct Application {
  std::vector<std::string> command;
  std::int64_t exit_status = 0;
  std::optional<std::int64_t> signal;  // that ended it
  double wall_seconds = 0;
  std::optional<double> overhead_seconds;  // the part of it that cldyno took
  std::optional<SteadyState> steady_state;
  std::vector<FailedCalls> failed_calls;  // the commonest first
  std::int64_t processes = 0;             // that loaded OpenCL
  // Each of these has the longest total first.
  std::vector<Hotspot> kernels;
  std::vector<TransferTotal> transfers;
  std::vector<BuildTotal> builds;
  std::vector<CallTotal> waits, calls;
  std::vector<DeviceUse> devices;
  std::vector<ApplicationFinding> findings;

  std::vector<CaptureResult> captures;
  std::vector<ReplacementUse> replacements;
  std::vector<HotspotChange> changes;  // from `report`, which shows the last recording beside them
};

// These name the spans of a queue that are neither one launch nor a transfer.
constexpr const char* untimed_span = "untimed launches";
constexpr const char* check_span = "cldyno's check";
constexpr const char* capture_span = "cldyno's capture";

// These are the phases of a recording's wall clock. A moment belongs to the first that applies.
constexpr const char* building_phase = "builds";
constexpr const char* own_phase = "cldyno's own work";
constexpr const char* waiting_phase = "waits for a device";
constexpr const char* calling_phase = "other OpenCL calls";
constexpr const char* outside_phase = "outside OpenCL";

}  // namespace cldyno
