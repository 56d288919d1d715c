#include "simulator/checker/ordering.hpp"

#include <numeric>

namespace cldyno {
namespace {

constexpr std::uint8_t acquired_in_group = 1, acquired_widely = 3;

// The atomic that publishes comes at the clock of its fence, and is published too.
bool is_published_by(Stamp stamp, std::uint32_t until) {
  return stamp.clock() < until + (is_atomic_touch(stamp.touch()) ? 1 : 0);
}

}  // namespace

void Publications::add(std::size_t thread, std::uint32_t start, std::uint32_t until) {
  const std::lock_guard lock(mutex_);
  by_thread_[thread][start] = until;
}

bool Publications::covers(Stamp stamp) const {
  const std::lock_guard lock(mutex_);
  const auto& groups = by_thread_[stamp.thread()];
  const auto later = groups.upper_bound(stamp.clock());
  return later != groups.begin() && is_published_by(stamp, std::prev(later)->second);
}

Ordering::Ordering(std::size_t thread, const GroupRunner& runner, Publications& publications)
    : thread_(thread),
      sub_group_size_(runner.sub_group_size),
      publications_(publications),
      acquired_(static_cast<std::size_t>(count_of(runner.grid.local))) {
  sub_group_barriers_.resize(acquired_.size() / sub_group_size_ + 1);
}

void Ordering::start_group(std::int64_t group) {
  group_start_ = ++clock_;
  if (std::exchange(has_finer_order_, false)) std::ranges::fill(acquired_, 0);
  fences_ = wide_fences_ = published_ = {};
  fenced_flags_ = 0;
  if (!runs_.empty()) {
    GroupRun& run = runs_.back();
    if (run.count == 1) run.ticks = clock_ - run.clock;
    if (group == run.group + run.count && clock_ == run.clock + run.count * run.ticks) {
      ++run.count;
      return;
    }
  }
  runs_.push_back({clock_, 1, group, 1});
}

std::int64_t Ordering::group_at(std::uint32_t clock) const {
  const GroupRun& run = *std::prev(std::ranges::upper_bound(runs_, clock, {}, &GroupRun::clock));
  return run.group + std::min<std::int64_t>((clock - run.clock) / run.ticks, run.count - 1);
}

void Ordering::advance(Clocks& clocks, std::uint32_t flags) const {
  if ((flags & Meeting::local_fence) != 0) clocks[index(Fenced::local)] = clock_;
  if ((flags & (Meeting::global_fence | Meeting::image_fence)) != 0)
    clocks[index(Fenced::global)] = clock_;
}

void Ordering::fence(std::uint32_t flags) {
  ++clock_;
  turn_to(now_.item());
  advance(fences_, flags);
  if ((flags & Meeting::within_group) == 0) advance(wide_fences_, flags);
  fenced_flags_ |= flags;
}

void Ordering::barrier(const Party& party, std::uint32_t how) {
  ++clock_;
  advance(fences_, how);
  advance(wide_fences_, how);
  if ((how & Meeting::sub_group) != 0) {
    advance(sub_group_barriers_[party.first / sub_group_size_], how | fenced_flags_);
    has_finer_order_ = true;
  } else {
    advance(barriers_, how | std::exchange(fenced_flags_, 0));
    last_barrier_ = clock_;
  }
  if (!has_finer_order_) return;
  const auto members = std::span(acquired_).subspan(party.first, party.end - party.first);
  std::ranges::fill(members,
                    std::reduce(members.begin(), members.end(), std::uint8_t{0}, std::bit_or<>()));
}

void Ordering::note_atomic(Fenced memory, bool writes) {
  has_finer_order_ = true;
  acquired_[now_.item()] |= memory == Fenced::global ? acquired_widely : acquired_in_group;
  if (!writes) return;
  published_ = fences_;
  const std::uint32_t until = wide_fences_[index(Fenced::global)];
  if (memory == Fenced::global && until > std::max(widely_published_, group_start_))
    publications_.add(thread_, group_start_, widely_published_ = until);
}

bool Ordering::is_finely_ordered(Stamp stamp, Fenced memory) const {
  const std::size_t item = now_.item();
  if (item == Stamp::copying_item)
    return std::ranges::max(acquired_) == acquired_widely && publications_.covers(stamp);
  if (!in_group(stamp)) return acquired_[item] == acquired_widely && publications_.covers(stamp);
  const std::size_t sub_group = item / sub_group_size_;
  if (stamp.item() / sub_group_size_ == sub_group &&
      stamp.clock() < sub_group_barriers_[sub_group][index(memory)])
    return true;
  // Within a work-group, a barrier that it has passed is no reason to trust a later atomic.
  const std::uint32_t until = published_[index(memory)];
  return acquired_[item] != 0 && until > last_barrier_ && is_published_by(stamp, until);
}

}  // namespace cldyno
