// One configuration on its way through the engine: planned, built, verified and sampled.
#pragma once

#include "model/report.hpp"
#include "planner/standalone/standalone.hpp"

namespace cldyno {

// Describes a configuration for a report, even if its planning has stopped half way.
Description describe_configuration(const Prepared& prepared);

// Two descriptions have the same id exactly when they are of the same experiment. Stored results
// are matched by it, so the text that feeds it never changes.
std::string result_id(const Description& result);

// A program that another worker has built, and what came of it.
struct Prebuilt {
  Program code;
  OutcomeOf<BuildResult> outcome;
};

// What building.cpp has made of the plan's programs.
struct Build {
  std::vector<Program> code;  // as the driver gets them: from the cache, or by another route
  std::vector<Signature> signatures;
  CacheUse cache = CacheUse::none;
  double seconds = 0;  // without those of the reference
  BindingUse bindings;
};

struct Samples {
  std::int64_t steps = 0;  // in each sample
  std::map<std::int64_t, std::vector<Timing>> rounds;
  std::vector<double> contention;    // of each turn, as in SampleResult
  std::vector<ClockReading> clocks;  // likewise, where they can be read
  std::optional<Draw> draw;
  std::vector<OutputSummary> outputs;
  std::optional<Thumbnail> picture;
  // Start-up latencies, from a cold and from a warm driver cache.
  std::vector<double> cold_starts, warm_starts;
};

// Each stage of the engine fills one of the public parts. A Result is assembled from them only at
// the end, by result_of(), and features add their own findings to that.
class Execution {
 public:
  explicit Execution(Prepared prepared);

  [[nodiscard]] const Prepared& prepared() const { return prepared_; }
  [[nodiscard]] const Configuration& configuration() const { return prepared_.configuration; }
  [[nodiscard]] const Device& device() const { return configuration().device; }
  [[nodiscard]] const Plan& plan() const { return prepared_.plan; }
  [[nodiscard]] const Description& description() const { return description_; }

  // Takes the planner's latest work, and describes the configuration anew.
  void replan(Prepared prepared);
  void replan(Plan bound);

  // Returns the plan with the built code in place of its programs.
  [[nodiscard]] Plan runnable_plan() const;
  // This is runnable_plan() with the kernel under test from source, even if it was cached.
  [[nodiscard]] Plan uncached_plan() const;

  // An execution is alive until it fails. Every stage passes over one that has failed.
  [[nodiscard]] bool alive() const { return succeeded(status_); }
  [[nodiscard]] Status status() const { return status_; }
  [[nodiscard]] Exit exit() const { return exit_; }
  [[nodiscard]] const std::string& message() const { return message_; }
  // The exit status follows from `status`, unless one is given.
  void fail(Status status, const std::string& message, std::optional<Exit> exit = {});
  // Fails if the job did, and returns whether the execution is still alive.
  bool survives(const Outcome& outcome);
  // Records that it is `ok` or `unverified`, and on how many compute units it ran.
  void pass(Status status, const std::string& message, std::int64_t compute_units);
  // A command with only one configuration ends with its failure.
  void throw_if_failed() const;

  Build build;
  VerifyResult verified;
  SetCoverage coverage;
  std::optional<Inspection> inspection;
  Samples samples;

  std::optional<std::size_t> place;   // among the report's results
  bool is_limit = false;              // it was added by --limit
  std::vector<std::size_t> limits;    // the places of the limit executions that go with this one
  double launch_timeout_seconds = 0;  // as in Plan

 private:
  Prepared prepared_;
  Description description_;
  Status status_ = Status::unverified;
  Exit exit_ = Exit::success;
  std::string message_;
};

}  // namespace cldyno
