// The members of a team whose devices are of one model. Only their trials make up one search.
#pragma once

#include "model/report.hpp"
#include "model/team.hpp"

namespace cldyno {

// Returns this process's place among the team's members on its machine.
std::size_t local_rank_in(Team& team);

class RankGroup {
 public:
  // `model` is equal on two ranks only if they search the same space on the same kind of device.
  RankGroup(Team& team, const std::string& model, const Device& device);

  [[nodiscard]] std::size_t size() const { return ranks_.size(); }
  // The rank at place 0 leads the group.
  [[nodiscard]] std::size_t place() const { return place_; }
  [[nodiscard]] bool shares_device() const { return shares_device_; }

  struct Round {
    std::vector<Trial> trials;  // the group's, in the order of its members
    double seconds = 0;         // by the leader's clock
    std::size_t batch = 0;      // the least that any member would like
    bool all_done = true;       // in the whole team
  };
  // Every member of the team takes part in every round, also when its own group is done.
  Round share(const std::vector<Trial>& own, double seconds, std::size_t batch, bool done);

  // Returns the text that the group's leader passes.
  std::string from_leader(const std::string& text) { return team_.exchange(text)[ranks_.front()]; }

  // Returns each leader's report, with this group's first. What other ranks pass is ignored.
  std::vector<Report> share(const Report& own);

 private:
  Team& team_;
  std::vector<std::size_t> ranks_;
  std::size_t place_ = 0;
  bool shares_device_ = false;
};

}  // namespace cldyno
