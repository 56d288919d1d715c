// The search at one problem size. All members of a rank group hold the same search, and so agree on
// the next trials without being told.
#pragma once

#include <deque>
#include <filesystem>
#include <set>

#include "features/tune/rivals.hpp"
#include "features/tune/search.hpp"
#include "features/tune/trials.hpp"
#include "model/team.hpp"
#include "support/files.hpp"

namespace cldyno {

// A Journal holds an unfinished search's trials, so that the same command can resume it. One that
// cannot be kept costs a notice, and the search goes on.
class Journal {
 public:
  // Each rank writes a file of its own.
  Journal(Session& session, const std::string& key, std::size_t rank);

  // Reads the trials from the files of all ranks on this machine.
  [[nodiscard]] std::vector<Trial> read() const;
  void add(const Trial& trial);
  // Removes the files of all ranks on this machine.
  void remove();

 private:
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  void open();
  void give_up(const std::string& why);

  Session& session_;
  std::filesystem::path folder_;
  std::string key_;
  std::size_t rank_;
  Descriptor file_;
  bool given_up_ = false;
};

// Returns this process's place among the team's members on its machine.
std::size_t local_rank_in(Team& team);

// These are the members of a team whose devices are of one model. Their trials make up one search.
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

class SizeSearch {
 public:
  // The options have this size's part of the budget.
  SizeSearch(Session& session, const Space& own_space, const TuneOptions& options,
             Builders& builders, Team& team);

  // Makes trials until the budget is spent: the default, then the leader's `starts`, then others.
  // With `last`, no search follows that needs the builders.
  void explore(const std::vector<std::size_t>& starts, bool last);
  // Tries those of these configurations that have not been tried, whatever the budget.
  void also_try(const std::vector<std::string>& labels);
  void forget_journal() { journal_.remove(); }

  const Space& space;
  RankGroup group;
  Trials trials;
  Search search;
  // These are the results that the rank group has shared, and then this member's newer ones.
  std::vector<Result> results;
  // Only the group's leader has these, after the final round. Their places follow the results'.
  std::vector<TimedRival> rivals;

 private:
  [[nodiscard]] double elapsed() const { return now_seconds() - start_; }
  [[nodiscard]] bool is_spent(const GuidedSearch& guide) const;
  void resume(GuidedSearch& guide);
  void share(GuidedSearch& guide, const std::vector<Trial>& own, bool done);
  // Returns the next points of the whole rank group.
  std::vector<std::size_t> next_points(GuidedSearch& guide);
  std::vector<Trial> make(const std::vector<std::size_t>& points, bool last);
  void show_progress();

  Session& session_;
  const TuneOptions& options_;
  Journal journal_;
  double start_ = 0;
  RankGroup::Round round_;
  std::size_t shared_ = 0;
  std::set<std::size_t> tried_;
};

// Returns the labels of the configurations that could be the best over all sizes: the fastest at
// each size of those that are valid at all of them, and the best few that have been tried at all.
std::vector<std::string> overall_candidates(const std::deque<SizeSearch>& sizes);

// Chooses among the configurations that were finalists at every size, by the geometric mean of
// their times, and sets each search's `overall`. It sets none if a size has no winner.
void select_overall(Session& session, std::deque<SizeSearch>& sizes);

// Samples the configurations that would not be finalists once more, the most promising first, for
// about `seconds`. Their first samples may have met a busy moment.
void take_second_look(Session& session, Trials& trials, std::vector<Result>& results,
                      double seconds);

// Replaces the finalists' results, and sets the search's winner. It sets the unbeaten rival instead
// if there is one, or the groups if outputs disagree. The configurations with the labels `invited`
// are finalists whatever their times.
void select_winner(Session& session, SizeSearch& size, const std::vector<std::string>& invited,
                   const std::vector<Execution>& rivals);

// Verifies a result as `run` would: from source, in a worker that no other configuration has
// touched. It must also be right in many repeats, and free of data races. Returns that run.
Execution confirm(Session& session, const Space& space, Trials& trials,
                  const std::vector<Result>& results, std::size_t place);

}  // namespace cldyno
