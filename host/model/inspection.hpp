// What the checker found in one configuration.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/layout.hpp"
#include "support/text.hpp"

namespace cldyno {

struct SourceLine {
  std::string file;
  std::int64_t line = 0;  // 0 if it is not known
  std::string text{};
};

enum class FaultKind { out_of_bounds, data_race, barrier_divergence, uninitialised, other };
constexpr auto enum_names(FaultKind) {
  return std::array{"out-of-bounds", "data-race", "barrier-divergence", "uninitialised", "other"};
}

struct Fault {
  FaultKind kind = FaultKind::other;
  std::string message;
  SourceLine place;
  std::optional<SourceLine> other{};  // the other access of a race, or the other barrier
  Shape item{}, other_item{};         // global ids
  std::string entry{};
  std::int64_t reports = 1;
  std::string array{};  // the buffer or the variable, if it concerns one
};

struct Inspection {
  std::vector<Fault> faults{};
  std::int64_t groups = 0, groups_checked = 0, steps_checked = 0;
  std::string part{};       // which work-groups were checked, if not all
  double step_seconds = 0;  // in the simulator; not stored
  bool races_checked = true, uninitialised_checked = true;
  std::string not_checked{};  // why the kernel could not be checked at all
};

}  // namespace cldyno
