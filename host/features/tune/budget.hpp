// When a search stops.
#pragma once

#include <limits>
#include <string>

namespace cldyno {

struct Budget {
  double seconds = std::numeric_limits<double>::infinity();
  std::size_t trials = std::numeric_limits<std::size_t>::max();
};

// "90", "90s", "5min", "2h", "200trials" or "all". Empty is the default.
Budget parse_budget(const std::string& text);

}  // namespace cldyno
