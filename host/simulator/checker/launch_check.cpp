#include "simulator/checker/launch_check.hpp"

#include <numeric>

#include "support/parallel.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// A launch has only one thread for this long, so a small one gives the same report every time.
constexpr double lone_seconds = 0.02;
// A thread takes work-groups for about this long at a time.
constexpr double share_seconds = 2e-4;
constexpr std::int64_t first_few = 3;

// Returns the work-groups at the corners, and then those at the middles of the axes.
std::vector<std::int64_t> edge_groups(const Grid& grid, bool with_middles) {
  std::vector<std::int64_t> edges;
  for (const std::int64_t choices : {2, with_middles ? 3 : 2}) {
    for (std::int64_t choice = 0; choice < choices * choices * choices; ++choice) {
      std::int64_t group = 0;
      std::int64_t rest = choice;
      for (std::size_t axis = 3; axis-- > 0; rest /= choices) {
        const std::int64_t count = grid.groups[axis];
        group = group * count + std::array{count - 1, std::int64_t{0}, count / 2}.at(
                                    static_cast<std::size_t>(rest % choices));
      }
      if (!contains(edges, group)) edges.push_back(group);
    }
  }
  return edges;
}

}  // namespace

LaunchCheck::LaunchCheck(CheckedLaunch& checked)
    : grid(checked.launch), groups(count_of(grid.groups)), checked_(checked) {
  checkers_.emplace_back(checked, 0);
}

std::int64_t LaunchCheck::run_range(std::int64_t first, std::int64_t end, double deadline,
                                    const std::function<std::int64_t(std::int64_t)>& choose) {
  std::atomic<std::int64_t> next = first;
  std::atomic<std::int64_t> finished = 0;
  const auto work = [&](std::size_t thread, double until) {
    GroupChecker& checker = checkers_[thread];
    double now = now_seconds();
    for (std::int64_t share = 1; next < end && !checker.ordering.is_running_out();) {
      const std::int64_t taken = next.fetch_add(share);
      for (std::int64_t number = taken; number < std::min(taken + share, end); ++number) {
        const std::int64_t group = choose(number);
        if (group >= 0 && checker.run(group)) ++finished;
      }
      const double before = std::exchange(now, now_seconds());
      if (now > until) return;
      share = now - before < share_seconds ? 2 * share : (share + 1) / 2;
    }
  };
  const bool starts_alone = now_seconds() < start_ + lone_seconds;
  if (starts_alone) work(0, std::min(deadline, start_ + lone_seconds));
  if (next < end && (!starts_alone || now_seconds() < deadline)) {
    const auto threads =
        std::min<std::size_t>({static_cast<std::size_t>(usable_cores()), Stamp::most_threads,
                               static_cast<std::size_t>(end - next)});
    while (checkers_.size() < threads) checkers_.emplace_back(checked_, checkers_.size());
    on_threads(threads, [&](std::size_t thread) { work(thread, deadline); });
  }
  groups_checked += finished;
  return std::min<std::int64_t>(next, end);
}

// Work-groups run in their order while the rest will fit, since one may wait for an earlier one.
void LaunchCheck::run(const LaunchLimits& limits) {
  start_ = now_seconds();
  checked_.deadline = limits.last_deadline;
  const double slice = (limits.part_deadline - start_) / 8;
  const std::int64_t end = limits.few_groups ? std::min(groups, first_few) : groups;
  std::int64_t next = 0;
  for (double now = start_; next < end;) {
    const std::int64_t first =
        std::exchange(next, run_range(next, end, now + slice, std::identity()));
    const double before = std::exchange(now, now_seconds());
    const double pace = (now - before) / static_cast<double>(next - first);
    // The first slice fills buffers and starts on one thread, so it is given the benefit of doubt.
    const double needed = pace * static_cast<double>(end - next) / (first == 0 ? 4 : 1);
    if (next == first || now + needed > limits.whole_deadline) break;
  }
  if (next < groups) run_part(next, limits);
}

// The edges come first, and then work-groups from all over the launch.
void LaunchCheck::run_part(std::int64_t first, const LaunchLimits& limits) {
  auto edges = edge_groups(grid, !limits.few_groups);
  std::erase_if(edges, [&](std::int64_t group) { return group < first; });
  if (now_seconds() > limits.last_deadline) return;
  run_range(0, std::ssize(edges), limits.last_deadline,
            [&](std::int64_t number) { return edges[static_cast<std::size_t>(number)]; });
  if (limits.few_groups || now_seconds() > limits.part_deadline) return;
  // Neighbours run together, since they share the most.
  constexpr std::int64_t neighbours = 8;
  const std::int64_t runs = (groups - first + neighbours - 1) / neighbours;
  auto stride = static_cast<std::int64_t>(0.618 * static_cast<double>(runs));
  while (std::gcd(stride, runs) != 1) ++stride;
  run_range(0, runs * neighbours, limits.part_deadline, [&](std::int64_t number) {
    __extension__ const auto run =
        static_cast<std::int64_t>(static_cast<__int128>(number / neighbours) * stride % runs);
    const std::int64_t group = first + run * neighbours + number % neighbours;
    return group >= groups || contains(edges, group) ? -1 : group;
  });
}

// As real numbers the poisons are a NaN, a huge value and a hugely negative one.
std::optional<Sighting> LaunchCheck::find_harmful_read(std::int64_t group, PoisonTrial trial) {
  GroupChecker& checker = checkers_.front();
  const PoisonTrial::Result usual = checker.run_trial(group, trial);
  trial.most_loops = 10 * usual.loops + 20000;
  for (const int poison : {0xFF, 0x7B, 0xFB}) {
    if (usual.reads == 0) break;
    trial.poison = static_cast<std::uint8_t>(poison);
    trial.poisoned_reads = std::numeric_limits<std::int64_t>::max();
    PoisonTrial::Result harmed = checker.run_trial(group, trial);
    if (now_seconds() > checked_.deadline) break;
    if (harmed.print == usual.print) continue;
    // The search ends at a read that does harm when it is poisoned after all earlier ones.
    for (std::int64_t harmless = 0, harmful = harmed.reads; harmful - harmless > 1;) {
      trial.poisoned_reads = std::midpoint(harmless, harmful);
      const PoisonTrial::Result result = checker.run_trial(group, trial);
      if (now_seconds() > checked_.deadline) break;
      (result.print == usual.print ? harmless : harmful) = trial.poisoned_reads;
      if (result.print != usual.print) harmed = result;
    }
    return harmed.last_poisoned;
  }
  return std::nullopt;
}

bool LaunchCheck::try_unset_reads(double deadline) {
  checked_.deadline = deadline;
  PoisonTrial trial;
  // A read that races may come before its write, which is the same fault.
  for (const Sighting& seen : all_sightings()) {
    if (seen.what == Sighted::race) trial.spared_sites.insert({seen.own.site, seen.other->site});
  }
  std::set<std::int64_t> readers;
  for (const GroupChecker& checker : checkers_) {
    for (const auto& [site, some] : checker.unset_readers) {
      if (!trial.spared_sites.contains(site)) readers.insert(some.begin(), some.end());
    }
  }
  // The two ends take turns, in case there is no time for all.
  for (bool last = false; !readers.empty() && now_seconds() < deadline; last = !last) {
    const std::int64_t group =
        readers.extract(last ? std::prev(readers.end()) : readers.begin()).value();
    while (const auto read = find_harmful_read(group, trial)) {
      harmful_reads_.push_back(*read);
      trial.spared_sites.insert(read->own.site);
    }
    if (now_seconds() > deadline) return false;
  }
  return readers.empty();
}

std::vector<Sighting> LaunchCheck::all_sightings() const {
  std::map<Sighting::Key, Sighting> merged;
  const auto add = [&](const Sighting::Key& key, const Sighting& seen) {
    const auto [known, is_new] = merged.try_emplace(key, seen);
    if (!is_new) known->second.merge(seen);
  };
  for (const GroupChecker& checker : checkers_) {
    for (const auto& [key, seen] : checker.sightings) add(key, seen);
    for (const auto& [key, seen] : checker.unless_seeds) {
      const auto is_seed = [site = std::get<1>(key)](const GroupChecker& any) {
        return any.seeds.contains(site);
      };
      if (std::ranges::none_of(checkers_, is_seed)) add(key, seen);
    }
  }
  std::vector<Sighting> all = harmful_reads_;
  for (auto [key, seen] : merged) {
    if (const Stamp rival = seen.rival; seen.what == Sighted::race)
      seen.other = {rival.site(), checkers_[rival.thread()].ordering.group_at(rival.clock()),
                    rival.item(), rival.touch()};
    all.push_back(seen);
  }
  return all;
}

std::vector<Fault> LaunchCheck::faults(bool has_sound_inputs) const {
  std::vector<Fault> faults;
  const auto& regions = checked_.memory.regions;
  for (const Sighting& seen : all_sightings()) {
    const AddressSpace space = regions[seen.region].space;
    const bool may_be_false =
        seen.what < Sighted::race || (seen.what == Sighted::race && space != AddressSpace::local);
    if (!has_sound_inputs && may_be_false) continue;
    faults.push_back(worded(seen, regions, grid, checked_.code.guarded.sites));
    faults.back().entry = checked_.launch.entry;
  }
  return faults;
}

}  // namespace cldyno
