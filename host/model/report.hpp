// Everything that a command found. It is the only input of the renderers, which derive no figures.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/analysis.hpp"
#include "model/inspection.hpp"
#include "model/outcome.hpp"
#include "model/peaks.hpp"

namespace cldyno {

struct Rates {
  std::optional<double> items_per_second, flops_per_second, bytes_per_second;
};

// What a row that ran to its end was measured to do.
struct Measurement {
  [[nodiscard]] std::optional<double> items_per_step() const {
    if (!rates.items_per_second) return std::nullopt;
    return *rates.items_per_second * step_seconds;
  }

  std::int64_t steps_timed = 0;
  Timing seconds;  // medians over the samples
  double step_seconds = 0, startup_seconds = 0;
  // Where routes are compared, the first result above is from an empty driver cache.
  std::optional<double> warm_startup_seconds;
  // The launches after which it has lost its head start on the source, if it is slower.
  std::optional<double> break_even_cold, break_even_warm;
  std::vector<double> samples;   // each one's `kernel` seconds
  std::optional<double> spread;  // the samples' robust deviation, as a share of their median
  Rates rates;
  // Of the best limit row's bytes a second; or else of the ceiling that `limit` names.
  std::optional<double> fraction_of_peak;
  std::string limit;
  std::optional<double> max_ulp;
  std::int64_t working_set_bytes = 0;
  std::string fits;  // the smallest cache that holds the working set, or "DRAM"; empty if unknown

  // Against the first row that ran.
  std::optional<double> speedup, speedup_low, speedup_high;
  std::string verdict;            // "faster", "slower" or "tie"; empty with too few rounds to tell
  std::int64_t rank = 0;          // 1 more than the number of rows that are clearly faster
  std::vector<std::size_t> ties;  // the rows that it can't be told from
};

struct Result {
  [[nodiscard]] std::string name() const { return label.empty() ? kernel : kernel + " " + label; }

  std::string id, workload, kernel, unit;
  std::vector<std::string> entries;
  Route route = Route::source;
  std::string build_cache;  // "hit", "miss" or "off"; empty if nothing was built from source
  std::string reference;    // what it was verified against
  std::string label;  // the values that tell this row from others of the same kernel and device
  Device device;
  std::int64_t threads = 0;
  Placement placement;
  std::int64_t chunks = 1;
  bool cold_caches = false;
  std::string build_options, preset;
  std::map<std::string, Number> variables;
  std::vector<std::string> headline;          // the variables that state the problem's size
  std::map<std::string, std::string> inputs;  // buffers that the user filled
  std::map<std::string, std::string> params;
  std::vector<std::string> tuned;            // those of them that a stored winner has set
  std::map<std::string, std::string> flags;  // options that change the experiment, where given
  Shape global, local;                       // of the kernel's first launch in a step
  std::vector<Launch> launches;              // without their arguments
  std::int64_t steps = 0;

  Status status = Status::unverified;
  Exit exit = Exit::success;
  std::string message;
  std::vector<Verdict> verdicts;
  std::vector<Summary> outputs;
  std::optional<Measurement> measurement;
  std::optional<Inspection> inspection;
  std::optional<Roofline> roofline;
  std::optional<Analysis> analysis;
  std::optional<Thumbnail> picture;
  std::string origin;  // the file that it is from, where reports are compared
  // In a search with no reference, the label of the first configuration that gave these outputs.
  std::string agrees_with;

  std::string source_path, source_hash;
  std::map<std::string, std::string> defines;
  bool flush_denormals = true;
};

// One configuration of a search.
struct Trial {
  double seconds = 0;  // that the search had taken by its end
  Result result;
};

// What `tune` did on one model of device. Indices are among the report's results.
struct Search {
  std::string device;
  std::int64_t ranks = 1, seed = 0;
  std::int64_t combinations = 0,
               possible = 0;  // all, and those that `require` and the device allow
  std::size_t first_result = 0, tried = 0;
  std::int64_t resumed = 0;  // trials taken from a journal
  double seconds = 0;        // of the trials, without the finalists
  std::optional<std::size_t> winner;
  bool stored = false;
  std::vector<std::vector<std::size_t>> groups;  // of equal outputs, if there are several
};

// One experiment in two reports. Indices are among the results.
struct Change {
  std::size_t before = 0, after = 0;
  std::optional<double> speedup{}, low{}, high{};
  std::string verdict{};  // "faster", "slower", "tie", or "failed" if only the earlier one ran
};

// The time that launches spent at a bandwidth.
struct Bin {
  double low = 0, high = 0, seconds = 0;
};

struct Report {
  std::string version, started;
  std::vector<std::string> command;
  bool complete = true;  // false between the rounds
  double wall_seconds = 0;
  std::vector<Phase> phases;
  std::vector<Result> results;
  std::vector<Result> limits;  // the rows that --limit adds
  std::vector<Search> searches;
  std::vector<Peaks> peaks;
  std::vector<Change> changes;
  std::vector<Span> timeline;  // in seconds from the program's start
  std::int64_t spans_left_out = 0;
  std::vector<Bin> bandwidth;
  std::vector<std::string> notices;
  std::vector<std::string> unsaved;  // why buffers could not be saved; not stored
};

}  // namespace cldyno
