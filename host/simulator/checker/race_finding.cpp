// The part of GroupChecker that compares an access with the earlier ones of the same place.
#include "simulator/checker/group_checker.hpp"

#include <cstring>

namespace cldyno {
namespace {

constexpr bool can_race(Touch own, Touch other) {
  return (is_writing(own) || is_writing(other)) &&
         !(is_atomic_touch(own) && is_atomic_touch(other));
}

// Returns whether all that races with `earlier` races with `own` too.
constexpr bool supersedes(Touch own, Touch earlier) {
  return own == Touch::write || own == earlier || earlier == Touch::atomic_read;
}

}  // namespace

// A Cell sorts the stamps of one place by what they mean for a new access. Each set has a bit for
// each stamp.
struct GroupChecker::Cell {
  void add(std::size_t plane, Stamp stamp, Touch touch, Fenced memory, const Ordering& ordering) {
    const unsigned bit = 1U << plane;
    stamps[plane] = stamp;
    // Local memory starts afresh with each work-group.
    if (stamp.bits == 0 || (memory == Fenced::local && !ordering.in_group(stamp))) {
      empty |= bit;
      return;
    }
    if (!is_writing(stamp.touch())) reads |= bit;
    if (ordering.is_ordered(stamp, memory)) {
      if (supersedes(touch, stamp.touch())) superseded |= bit;
      return;
    }
    if (can_race(touch, stamp.touch())) rivals |= bit;
    if (std::min(stamp.touch(), Touch::write) == touch) peers |= bit;
  }

  // Returns the plane in which the access is to be remembered, or none if it adds nothing. Two
  // stamps of the same touch stand for any number, once they are from different work-groups.
  [[nodiscard]] std::size_t plane_for(const Ordering& ordering) const {
    const auto lowest = [](unsigned set) {
      return static_cast<std::size_t>(std::countr_zero(set));
    };
    if (superseded != 0) return lowest(superseded);
    const unsigned later_peers = peers & (peers - 1);
    if (later_peers == 0 && empty != 0) return lowest(empty);
    if (later_peers == 0) return lowest(peers != 0 ? peers : reads != 0 ? reads : 4);
    const Stamp first = stamps[lowest(peers)];
    const bool may_be_one_group =
        first.thread() == stamps[lowest(later_peers)].thread() &&
        (ordering.in_group(first) || first.thread() != ordering.now().thread());
    return may_be_one_group || is_writing(first.touch()) ? lowest(later_peers) : stamps.size();
  }

  std::array<Stamp, Shadow::stamps_per_cell> stamps;
  unsigned empty = 0, reads = 0, superseded = 0, rivals = 0;
  unsigned peers = 0;  // not ordered, and with the same touch
};

void GroupChecker::remember(const Access& access, const std::byte* value) {
  const Touch touch = access.touch;
  // A trial's work-group has run before, so global memory has its stamps already.
  if (trial_ != nullptr && access.region->space != AddressSpace::local) [[unlikely]] {
    if (touch == Touch::write)
      std::memmove(access.memory, value, static_cast<std::size_t>(access.bytes));
    return;
  }
  if (!is_atomic_touch(touch))
    access.region->recent(touch, access.offset) = {access.offset,
                                                   ordering.now().of(access.site, touch)};
  Access part = access;
  for (std::int64_t done = 0; done < access.bytes; done += part.bytes) {
    part.offset = access.offset + done;
    part.memory = access.memory + done;
    Shadow::Page& page =
        access.region->shadow->page(access.region->start + part.offset, access.bytes - done);
    part.bytes = page.cell_bytes;
    remember_cell(part, page, touch == Touch::write ? value + done : nullptr);
  }
}

void GroupChecker::remember_cell(const Access& part, Shadow::Page& page, const std::byte* value) {
  const CheckedArray& region = *part.region;
  const Touch touch = part.touch;
  const bool is_local = region.space == AddressSpace::local;
  const std::size_t index = page.index_of(region.start + part.offset);
  Cell cell;
  for (std::size_t i = 0; i < Shadow::stamps_per_cell; ++i) {
    const Shadow::Slot* plane = page.planes[i].load(std::memory_order_acquire);
    const Stamp stamp{plane != nullptr ? plane[index].load(std::memory_order_acquire) : 0};
    cell.add(i, stamp, touch, is_local ? Fenced::local : Fenced::global, ordering);
  }
  const bool is_agreed = cell.rivals != 0 && judge_rivals(part, cell, value);
  // A thread that sees the stamp must see the value too.
  if (touch == Touch::write) std::memmove(part.memory, value, static_cast<std::size_t>(part.bytes));
  if (touch != Touch::write && is_local && (cell.empty | cell.reads) == 7)
    read_unset(part, nullptr);
  const std::size_t number = cell.plane_for(ordering);
  if (number == Shadow::stamps_per_cell) return;
  Shadow::Slot* plane = page.planes[number].load(std::memory_order_acquire);
  if (plane == nullptr) plane = region.shadow->add_plane(page, number);
  if (plane == nullptr) return;
  plane[index].store(ordering.now().of(part.site, is_agreed ? Touch::agreed_write : touch).bits,
                     std::memory_order_release);
  for (std::size_t i = number + 1; cell.superseded >> i != 0; ++i) {
    if ((cell.superseded >> i & 1) != 0)
      page.planes[i].load(std::memory_order_relaxed)[index].store(0, std::memory_order_relaxed);
  }
}

// Reports a race unless it is harmless, and returns whether a write is an agreed one.
bool GroupChecker::judge_rivals(const Access& part, const Cell& cell, const std::byte* value) {
  const auto is_plain_write = [](Stamp stamp) { return stamp.touch() >= Touch::write; };
  std::optional<Stamp> rival;
  const auto is_own_write = [&](Stamp stamp) {
    return is_plain_write(stamp) &&
           ordering.is_plainly_ordered(
               stamp, part.region->space == AddressSpace::local ? Fenced::local : Fenced::global);
  };
  const auto& recent = part.region->recent(Touch::write, part.offset);
  bool has_own_write = false;
  for (std::size_t i = 0; i < cell.stamps.size(); ++i) {
    const Stamp stamp = cell.stamps[i];
    if ((cell.rivals >> i & 1) == 0) {
      has_own_write = has_own_write || is_own_write(stamp);
    } else if (!rival || stamp.touch() > rival->touch()) {
      rival = stamp;
    }
  }
  if (part.touch == Touch::write && is_plain_write(*rival) &&
      std::memcmp(part.memory, value, static_cast<std::size_t>(part.bytes)) == 0)
    return rival->thread() != ordering.now().thread() || rival->touch() == Touch::agreed_write;
  // The work-group's own write has been compared with the rival, or was made at the same moment.
  has_own_write = has_own_write || (rival->thread() != ordering.now().thread() &&
                                    recent.offset == part.offset && is_own_write(recent.stamp));
  if (part.touch == Touch::read && is_plain_write(*rival) &&
      (has_own_write || rival->touch() == Touch::agreed_write))
    return false;
  // The work-item that draws the last ticket may reset the counter. If it was not the last, a later
  // atomic finds this write.
  const std::size_t item = ordering.now().item();
  if (part.touch == Touch::write && is_atomic_touch(rival->touch()) &&
      item < last_atomics_.size() && last_atomics_[item] == part.memory)
    return false;
  note_race(part, *rival);
  return false;
}

void GroupChecker::note_race(const Access& part, Stamp rival) {
  const bool reads = !is_writing(part.touch);
  const bool may_be_seed = std::min(part.touch, rival.touch()) == Touch::read &&
                           std::max(part.touch, rival.touch()) == Touch::atomic_write;
  const std::uint32_t read_site = reads ? part.site : rival.site();
  if (trial_ != nullptr || (may_be_seed && seeds.contains(read_site))) return;
  Sighting seen = sighting(Sighted::race, part);
  seen.rival = rival;
  seen.lacks_fence = ordering.has_met_since(rival);
  std::uint32_t site = reads ? rival.site() : part.site;
  if (!reads && is_writing(rival.touch())) site = std::min(site, rival.site());
  const auto [known, is_new] =
      (may_be_seed ? unless_seeds : sightings)
          .try_emplace({Sighted::race, may_be_seed ? read_site : site, seen.region}, seen);
  if (!is_new) known->second.merge(seen);
}

void GroupChecker::note_seed(const Access& access) {
  const auto [offset, stamp] = access.region->recent(Touch::read, access.offset);
  if (offset == access.offset && ordering.in_group(stamp) && stamp.item() == runner.item)
    seeds.insert(stamp.site());
}

}  // namespace cldyno
