// How a search is to be made, and when it stops.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace cldyno {

// A default budget has no limit.
struct Budget {
  bool operator==(const Budget&) const = default;

  double seconds = std::numeric_limits<double>::infinity();
  std::size_t trials = std::numeric_limits<std::size_t>::max();
};

struct TuneOptions {
  Budget budget{120};
  std::int64_t seed = 1;
  std::int64_t samples = 0;  // per trial; with 0, a slow configuration is dropped early
  bool restart = false;      // forget the journal of an interrupted search
  std::string replay{};      // a whole search's report, to take the times from
};

}  // namespace cldyno
