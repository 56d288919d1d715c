// The processes that share one search.
#pragma once

#include <string>
#include <vector>

namespace cldyno {

// The base class is a team of one process. features/tune/mpi_team.cpp has the team of MPI ranks.
class Team {
 public:
  Team() = default;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  virtual ~Team() = default;

  [[nodiscard]] virtual std::size_t rank() const { return 0; }
  // Every member calls this with its own message, and gets all members' messages in rank order.
  virtual std::vector<std::string> exchange(const std::string& message) { return {message}; }
};

}  // namespace cldyno
