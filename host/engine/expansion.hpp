// The rows of a comparison: kernels x devices x swept values.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "engine/experiment.hpp"
#include "model/runner.hpp"
#include "planner/planner.hpp"

namespace cldyno {

// A program that another worker has built, and what came of it.
struct Prebuilt {
  Program code;
  Outcome outcome;
};

struct Row {
  std::shared_ptr<const Workload> workload;
  Configuration setup;
  Draft draft;
  std::optional<std::size_t> place;  // among the report's results
  // The plan's programs as the driver gets them: from the cache, or by another route.
  std::vector<Program> code;
  std::vector<Signature> signatures;
  std::optional<Prebuilt> prebuilt;        // the first program
  std::vector<std::string> unused, known;  // as in Completion
  bool is_limit = false;                   // added by --limit
  std::vector<std::size_t> limits;         // the limit rows that go with this one

  std::optional<Peaks> peaks;  // in place of the stored ones

  double startup_seconds = 0;
  std::vector<double> cold_starts,
      warm_starts;          // first results, by the state of the driver's cache
  double step_seconds = 0;  // an estimate, from before the samples
  std::int64_t steps = 0;   // in a sample
  std::int64_t turns = 0;   // how many rounds it is to take part in
  std::map<std::int64_t, std::vector<Timing>> rounds;  // its samples, by round

  [[nodiscard]] bool alive() const { return succeeded(draft.result.status); }
};

// Asks the runner for the devices, if the request could use OpenCL.
// With `only`, that is the one device.
std::vector<Row> make_rows(const Request& request, Runner& runner,
                           std::vector<std::string>& notices,
                           const std::optional<Device>& only = {});

// The rows that measure the bandwidth limit of `row`, whose variables must be resolved.
std::vector<Row> limit_rows(Row& row);

}  // namespace cldyno
