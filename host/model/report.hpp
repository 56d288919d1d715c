// Everything that a command found. It is the only input of the renderers, which derive no figures.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/analysis.hpp"
#include "model/application.hpp"
#include "model/description.hpp"
#include "model/inspection.hpp"
#include "model/outcome.hpp"
#include "model/peaks.hpp"

namespace cldyno {

struct Rates {
  std::optional<double> items_per_second, flops_per_second, bytes_per_second;
};

// The figures of a configuration that ran to its end.
struct Measurement {
  [[nodiscard]] std::optional<double> items_per_step() const {
    if (!rates.items_per_second) return std::nullopt;
    return *rates.items_per_second * step_seconds;
  }

  std::int64_t steps_timed = 0;
  Timing seconds;  // medians over the samples
  double step_seconds = 0, startup_seconds = 0;
  // Where routes are compared, the start-up latency above is from an empty driver cache.
  std::optional<double> warm_startup_seconds;
  // If it starts sooner than the source but runs slower, the two break even after this many
  // launches.
  std::optional<double> break_even_cold, break_even_warm;
  std::vector<double> samples;   // each one's `kernel` seconds
  std::optional<double> spread;  // the samples' robust deviation, as a fraction of their median
  // On a CPU, this is the fraction of their time that the threads waited for a core.
  std::optional<double> contention;
  std::optional<Power> power;
  Rates rates;
  // The peak is the best bandwidth that --limit measured, or else the ceiling that `limit` names.
  std::optional<double> fraction_of_peak;
  std::string limit;
  std::optional<double> max_ulp;
  std::int64_t working_set_bytes = 0;
  std::string fits;  // the smallest cache that holds the working set, or "DRAM"; empty if unknown

  // The speedup is over the first configuration that ran, with its 99% confidence interval.
  std::optional<double> speedup, speedup_low, speedup_high;
  SpeedVerdict verdict = SpeedVerdict::none;  // `none` with too few rounds to tell
  std::int64_t rank = 0;          // 1 more than the number of results that are clearly faster
  std::vector<std::size_t> ties;  // the results that it ties with
};

// It is `none` if nothing was built from source.
enum class CacheUse { none, hit, miss, off };
constexpr auto enum_names(CacheUse /*any*/) { return std::array{"", "hit", "miss", "off"}; }

// A result is a description, a status and a measurement, and whatever its command adds to them.
struct Result : Description {
  // Returns the median time per step by which `tune` ranks it, which is the end-to-end time where
  // that is measured. It is infinite for a failure.
  [[nodiscard]] double ranked_seconds() const;

  Status status = Status::unverified;
  Exit exit = Exit::success;
  std::string message;
  CacheUse build_cache = CacheUse::none;
  std::vector<ErrorSummary> error_summaries;
  SetCoverage coverage;

  std::optional<Measurement> measurement;
  std::vector<OutputSummary> outputs;
  std::optional<Thumbnail> picture;
  std::optional<Roofline> roofline;

  std::optional<Inspection> inspection;  // if the checker was wanted
  std::optional<Analysis> analysis;      // from `analyze`
  std::string origin;                    // from `report`: the file that the result was read from
  // From `tune`, where there is no reference: the label of the first configuration that gave these
  // outputs.
  std::string agrees_with;
};

// One configuration of a search.
struct Trial {
  double seconds = 0;  // the time that the search had taken when the trial ended
  Result result;
};

// How much one parameter mattered in a search, with the effects of the others taken out.
struct Effect {
  std::string name;
  double share = 0;         // of the variance in the logarithms of the trials' times
  double slowdown = 1;      // of its worst value, relative to its best
  std::string best, worst;  // each is a value, or a range of them
};

// What `tune` did at one problem size, on one model of device. Indices are among the report's
// results.
struct Search {
  // Whether it has found out what is fastest, which may be a rival.
  [[nodiscard]] bool is_decided() const { return winner || unbeaten; }

  std::string device;
  std::string label;  // the swept values that tell this size from the command's others
  std::map<std::string, std::int64_t> size;  // the numbers by which an export looks the winner up
  std::int64_t ranks = 1, seed = 0;
  // These are all combinations, and those that `require` and the device allow.
  std::int64_t combinations = 0, possible = 0;
  std::size_t first_result = 0, tried = 0;
  std::int64_t resumed = 0;  // trials taken from a journal
  double seconds = 0;        // of the trials, without the finalists
  std::optional<std::size_t> winner;
  // These fixed configurations were timed with the finalists. They follow the `tried` results.
  std::vector<std::size_t> rivals;
  // This is the rival that no configuration was clearly faster than. There is then no winner.
  std::optional<std::size_t> unbeaten;
  bool stored = false;
  std::vector<std::vector<std::size_t>> groups;  // of equal outputs, if there are several
  std::vector<Effect> effects;                   // the largest share first
  // With several sizes, this is the best single configuration over all of them, as it ran at this
  // size, and its time divided by the winner's.
  std::optional<std::size_t> overall;
  std::optional<double> overall_slowdown;
};

// One experiment in two reports, or a configuration beside the first of its problem and device.
// Indices are among the results.
struct Change {
  std::size_t before = 0, after = 0;
  std::optional<double> speedup{}, low{}, high{};
  SpeedVerdict verdict = SpeedVerdict::none;
};

// The time that launches spent at a bandwidth.
struct Bin {
  double low = 0, high = 0, seconds = 0;
};

struct Report {
  // Adds another report's searches and their results, with the indices moved to suit.
  void add_searches(Report other);

  // The kind decides how the results are shown. It is not stored: a saved report's command tells
  // it.
  enum class Kind { comparison, run, check, analysis, changes };

  Kind kind = Kind::comparison;
  bool shows_phases = false;  // the text was asked for them; this is not stored either
  std::string version, started;
  std::vector<std::string> command;  // as typed, only to be shown and stored
  bool complete = true;              // false between the rounds
  double wall_seconds = 0;
  std::vector<Phase> phases;
  std::vector<Result> results;
  std::vector<Result> limits;  // the configurations that --limit adds
  std::vector<Search> searches;
  std::vector<Peaks> peaks;
  std::vector<Change> changes;
  // From `record`. The wall clock, the phases and the timeline are then the application's.
  std::optional<Application> application;
  std::vector<Span> timeline;  // in seconds from the program's start
  std::int64_t spans_left_out = 0;
  std::vector<Bin> bandwidth;
  std::vector<std::string> notices;
  std::vector<std::string> unsaved;  // why buffers could not be saved; not stored
};

}  // namespace cldyno
