// The processes that share one search.
#pragma once

#include <string>
#include <vector>

namespace cldyno {

// This one is a team of one.
class Team {
 public:
  Team() = default;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  virtual ~Team() = default;

  [[nodiscard]] virtual std::size_t rank() const { return 0; }
  // Every member calls it, and gets all the messages, by rank.
  virtual std::vector<std::string> exchange(const std::string& message) { return {message}; }
};

}  // namespace cldyno
