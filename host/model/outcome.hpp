// The result of running a plan. A kernel's failure is an outcome like any other.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/inspection.hpp"
#include "model/plan.hpp"
#include "model/sensors.hpp"
#include "model/timeline.hpp"
#include "model/trace.hpp"
#include "support/error.hpp"

namespace cldyno {

enum class Status { ok, unverified, wrong, unsupported, build_failed, crashed, timed_out };
constexpr auto enum_names(Status) {
  return std::array{"ok",           "unverified", "wrong",    "unsupported",
                    "build-failed", "crashed",    "timed-out"};
}

inline bool succeeded(Status status) { return status <= Status::unverified; }
Exit exit_of(Status status);
// Returns the status of a configuration that ended with `error`. There is none if the fault is in
// the command or the machine, and not in the kernel.
std::optional<Status> status_of(const Error& error);

struct Phase {
  std::string name;
  double seconds = 0;
  std::optional<std::size_t> result = std::nullopt;  // the configuration it served, if only one
};
// Adds the time to the phase with the same name and result, or else appends a new phase.
void add_phase(std::vector<Phase>& phases, const Phase& phase);

// These are the phases that a worker times. In `rounding` it runs altered kernels on altered
// inputs, so a failure there says nothing about the user's own code.
enum class WorkerPhase {
  none,
  context,
  build,
  binary,
  allocation,
  fill,
  conversion,
  upload,
  warm_up,
  lazy_compile,
  reference,
  verification,
  rounding,
  checker,
  restore,
  cache_eviction,
  kernel,
  kernel_and_transfers,
  queue_wait,
  download,
  summary,
  picture,
  save,
  power,
  counters,
  simulation,
  check
};
constexpr auto enum_names(WorkerPhase) {
  return std::array{"",
                    "context",
                    "build",
                    "binary",
                    "allocation",
                    "fill",
                    "layout conversion",
                    "upload",
                    "warm-up",
                    "lazy compile",
                    "reference",
                    "verification",
                    "rounding",
                    "checker",
                    "restore",
                    "cache eviction",
                    "kernel",
                    "kernel and transfers",
                    "queue wait",
                    "download",
                    "summary",
                    "picture",
                    "save",
                    "power",
                    "counters",
                    "simulation",
                    "check"};
}

// A Timing holds the times of one run of some steps, in seconds.
struct Timing {
  // Returns the time that one step adds to a run of so many.
  [[nodiscard]] double per_step(std::int64_t steps) const {
    return std::max(kernel, end_to_end) / static_cast<double>(steps);
  }

  double kernel = 0;       // from the first launch's start to the last one's end
  double busy = 0;         // the launches' own times, summed
  double enqueue = 0;      // the host's time in enqueue calls
  double queue_wait = 0;   // the first launch, from queued to started
  double submit_wait = 0;  // the first launch, from queued to submitted
  // Only end-to-end runs set these: the whole run on the host's clock, the summed times of the
  // transfers in each direction, and the time to fold the inputs and unfold the outputs.
  double end_to_end = 0, upload = 0, download = 0, conversion = 0;
  double staging = 0;  // the untimed part of such a run, in which the host's rows are made
  double cores = 0;    // the worker's processor time divided by wall-clock time
  // The driver's event times were impossible, so the host's clock timed the launches. The waits and
  // the transfers' own times are then not known.
  bool host_clock = false;
  // If there are several launches, this has each one's part of `busy`, in the plan's order.
  std::vector<double> launches{};
};

struct Mismatch {
  std::string buffer;
  Shape position;
  double expected = 0, actual = 0;
};

// An ErrorSummary has the figures of one verification run. Errors are absolute.
struct ErrorSummary {
  VerificationRun::Kind kind = VerificationRun::Kind::run;
  std::int64_t steps = 0;
  std::int64_t compared = 0, mismatches = 0;
  std::int64_t not_finite = 0;  // expected values that are NaN or infinite
  double max_error = 0, allowed_error = 0, relative_l2_error = 0;
  double max_ulp = 0, allowed_ulp = 0;  // where the bound is in units in the last place
  std::optional<Mismatch> first_mismatch{};
  std::int64_t first = 0;  // these two are as in VerificationRun
  std::string set{};
};

// SetCoverage says what the input sets have left open.
struct SetCoverage {
  std::vector<std::string> skipped_sets;       // for lack of time
  std::vector<std::string> inconclusive_sets;  // the reference could not be trusted on them
  std::vector<std::string> relies_on;          // outputs whose initial values only the kernel needs
};

// An OutputSummary describes one output buffer after all steps.
struct OutputSummary {
  std::string name;
  double l2_norm = 0, min = 0, max = 0;
};

struct Thumbnail {
  std::string png_base64, caption;
};

// Each kind of job in job.hpp has one of these results. After a failure it holds what was found
// until then.
struct BuildResult {
  Signature entries;
  double build_seconds = 0;
};

struct CompileResult {
  BuildResult built;
  Binary binary;
};

struct FirstLaunch {
  double seconds = 0;       // with any compiling that the driver has put off until then
  double step_seconds = 0;  // an estimate, from which the samples are sized
};

struct StartResult {
  FirstLaunch first;
  double build_seconds = 0;
};

struct VerifyResult {
  FirstLaunch first;
  std::vector<ErrorSummary> error_summaries{};
  std::int64_t compute_units = 0;
  double reference_seconds = 0;  // for one step
};

// The outcome's status is `unverified` if the run says nothing of the kernel's agreement.
struct FurtherResult {
  ErrorSummary errors;
  bool holds = false;  // the answer to a question of reliance or dependence
  double reference_seconds = 0;
};

struct SampleResult {
  std::vector<Timing> samples;
  double contention = 0;  // the fraction of their time that the worker's threads waited for a core
  std::optional<ClockReading> clock{};
  std::vector<OutputSummary> outputs{};
  std::optional<Thumbnail> picture{};
  std::vector<ErrorSummary> error_summaries{};  // of a sample that was wrong
};

struct SustainResult {
  std::optional<Draw> draw;
};

struct CountResult {
  std::optional<Counters> counters;  // if they cannot be read, the outcome's message says why
};

struct TraceResult {
  std::optional<Trace> trace;
};

struct CheckResult {
  Inspection inspection;
};

struct SubGroupResult {
  Shape sizes;  // 0 where the driver does not tell
};

// An Outcome is a worker's answer to a job.
struct Outcome {
  Status status = Status::unverified;
  std::string message;  // why it failed, or why runs that passed prove nothing
  WorkerPhase failed_phase = WorkerPhase::none;  // in which the job failed
  std::vector<Phase> phases;
  std::vector<std::string> notices;
  std::vector<std::string> unsaved;  // why buffers could not be saved
  std::vector<Span> timeline;
  double seconds = 0;  // of the whole job, by the worker's clock
  std::variant<std::monostate, BuildResult, CompileResult, StartResult, VerifyResult, SampleResult,
               SustainResult, CountResult, TraceResult, FurtherResult, CheckResult, SubGroupResult>
      result;
};

// An OutcomeOf has the members of one kind of result. They are blank if the worker died.
template <class Result>
struct OutcomeOf : Outcome, Result {
  explicit OutcomeOf(Outcome outcome = {}) : Outcome(std::move(outcome)), Result() {
    if (auto* own = std::get_if<Result>(&result)) static_cast<Result&>(*this) = std::move(*own);
  }
};

}  // namespace cldyno
