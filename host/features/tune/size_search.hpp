// The search at one problem size. All members of a rank group hold the same search, and so agree on
// the next trials without being told.
#pragma once

#include <deque>
#include <set>

#include "features/tune/journal.hpp"
#include "features/tune/rank_group.hpp"
#include "features/tune/search.hpp"
#include "features/tune/trials.hpp"

namespace cldyno {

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

}  // namespace cldyno
