// How a search is to be made, and when it stops.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace cldyno {

// A default budget has no limit.
struct Budget {
  bool operator==(const Budget&) const = default;

  double seconds = std::numeric_limits<double>::infinity();
  std::size_t trials = std::numeric_limits<std::size_t>::max();
};

// A rival is a fixed configuration that is timed with the finalists, and that a winner must beat.
struct Rival {
  std::string label;
  std::string workload;          // a file, whose kernel runs with no options of the search
  bool counts_if_wrong = false;  // it is in use, whatever verification says of it
};

struct TuneOptions {
  Budget budget{120};
  std::int64_t seed = 1;
  std::int64_t samples = 0;     // per trial; with 0, a slow configuration is dropped early
  bool restart = false;         // forget the journal of an interrupted search
  std::string replay{};         // a whole search's report, to take the times from
  std::vector<Rival> rivals{};  // speedups are over the first one that runs
};

}  // namespace cldyno
