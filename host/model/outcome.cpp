#include "model/outcome.hpp"

#include <array>

namespace cldyno {

Exit exit_of(Status status) {
  constexpr std::array codes{Exit::success, Exit::success, Exit::wrong,  Exit::device,
                             Exit::build,   Exit::crashed, Exit::crashed};
  return codes.at(static_cast<std::size_t>(status));
}

std::optional<Status> status_of(const Error& error) {
  switch (error.code()) {
    case Exit::wrong: return Status::wrong;
    case Exit::build: return Status::build_failed;
    case Exit::crashed: return Status::crashed;
    case Exit::device: return Status::unsupported;
    default: return std::nullopt;
  }
}

void add_phase(std::vector<Phase>& phases, const Phase& phase) {
  for (Phase& known : phases) {
    if (known.name == phase.name && known.result == phase.result) {
      known.seconds += phase.seconds;
      return;
    }
  }
  phases.push_back(phase);
}

}  // namespace cldyno
