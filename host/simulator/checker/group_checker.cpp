#include "simulator/checker/group_checker.hpp"

#include <cstring>

#include "support/process.hpp"

namespace cldyno {
namespace {

GroupChecker& current_checker() { return static_cast<GroupChecker&>(*current_runner->observer); }

// Most accesses have a size for which a call of memcpy would cost more than the copy.
[[gnu::always_inline]] inline void copy_bytes(std::byte* to, const std::byte* from,
                                              std::int64_t bytes) {
  if (bytes == 4) {
    std::memcpy(to, from, 4);
  } else {
    std::memmove(to, from, static_cast<std::size_t>(bytes));
  }
}

constexpr bool is_atomic_touch(Touch touch) {
  return touch == Touch::atomic_read || touch == Touch::atomic_write;
}
constexpr bool is_writing(Touch touch) { return touch >= Touch::atomic_write; }

constexpr bool can_race(Touch own, Touch other) {
  return (is_writing(own) || is_writing(other)) &&
         !(is_atomic_touch(own) && is_atomic_touch(other));
}

// Returns whether all that races with `earlier` races with `own` too.
constexpr bool supersedes(Touch own, Touch earlier) {
  return own == Touch::write || own == earlier || earlier == Touch::atomic_read;
}

}  // namespace

// The program exports these to the guarded code.
extern "C" {
const std::byte* cldyno_load(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
                             std::int64_t alignment) {
  return current_checker().load(site, pointer, bytes, alignment);
}
void cldyno_store(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
                  std::int64_t alignment, const std::byte* value) {
  current_checker().store(site, pointer, bytes, alignment, value);
}
std::byte* cldyno_atomic(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
                         Atomicity atomicity, const std::byte* compared) {
  return current_checker().atomic(site, pointer, bytes, atomicity, compared);
}
void cldyno_copy(std::uint32_t site, std::uint64_t to, std::uint64_t from, std::int64_t bytes) {
  current_checker().copy(site, to, from, bytes);
}
void cldyno_fill(std::uint32_t site, std::uint64_t pointer, std::uint32_t value,
                 std::int64_t bytes) {
  current_checker().fill(site, pointer, static_cast<std::uint8_t>(value), bytes);
}
void cldyno_subscript(std::uint32_t site, std::uint64_t pointer, std::int64_t index,
                      std::int64_t length) {
  if (index < 0 || index >= length) current_checker().miss_subscript(site, pointer, index, length);
}
void cldyno_declare(std::uint64_t variable) { current_checker().declare(variable); }
void cldyno_pass(std::uint32_t site, std::uint64_t variable, std::uint64_t given) {
  current_checker().pass(site, variable, given);
}
void cldyno_path(std::int64_t step) { current_checker().paths[current_runner->item] += step; }
void cldyno_loop() { current_checker().loop(); }
void cldyno_fence(std::uint32_t flags) { current_checker().ordering.fence(flags); }
std::uint64_t cldyno_copy_later(std::uint64_t to, std::uint64_t from, std::uint64_t count,
                                std::uint64_t to_stride, std::uint64_t from_stride,
                                std::uint64_t bytes, std::uint64_t event) {
  return current_checker().copies.ask(
      {to, from, count, to_stride, from_stride, bytes, event, current_runner->site},
      current_runner->item);
}
void cldyno_await(std::uint64_t event) {
  current_checker().copies.await(event, current_runner->site, current_runner->item);
}
}

GroupChecker::GroupChecker(CheckedLaunch& checked, std::size_t thread)
    : runner(checked.code.kernel(checked.launch.entry), checked.plan, checked.launch, checked.step,
             [&](const Argument& argument) { return checked.memory.pointer_for(argument); }),
      ordering(thread, runner, checked.publications),
      copies([this](Sighted what, std::uint32_t site, std::size_t item) {
        report({.what = what, .own = {site, group_, item}, .numbers = {1}});
      }),
      checked_(checked),
      regions_(checked.memory.regions),
      frame_bytes_(checked.memory.frame_bytes),
      frame_stride_(checked.code.kernel(checked.launch.entry).meets ? 2 * frame_bytes_ : 0),
      last_atomics_(static_cast<std::size_t>(count_of(runner.grid.local))) {
  if (last_atomics_.size() > Stamp::copying_item)
    fail(Exit::device, "its work-groups have over {} work-items", Stamp::copying_item);
  paths.resize(last_atomics_.size());
  frames_ = Pages(
      static_cast<std::size_t>(2 * frame_bytes_ + frame_stride_ * count_of(runner.grid.local)));
  for (CheckedArray& region : regions_) {
    if (region.space != AddressSpace::local || region.bytes == 0) continue;
    region.buffer = &local_buffers_.emplace_back(region.bytes);
    region.shadow = &local_shadows_.emplace_back(region.bytes, nullptr);
  }
}

bool GroupChecker::run(std::int64_t group) {
  ordering.start_group(group_ = group);
  const bool has_finished = runner.run(group, *this);
  if (!has_finished) std::ranges::fill(paths, 0);
  if (failure_) std::rethrow_exception(failure_);
  copies.end_group(static_cast<std::size_t>(count_of(runner.grid.size_of(group))), has_finished);
  return has_finished;
}

PoisonTrial::Result GroupChecker::run_trial(std::int64_t group, const PoisonTrial& trial) {
  trial_ = &trial;
  tried_ = {};
  loops_ = 0;
  if (!run(group)) ++tried_.print;
  for (const auto& [place, old] : std::exchange(overwritten_, {})) {
    if (const std::byte now = std::exchange(*place, old); now != old)
      tried_.print = (tried_.print ^ std::bit_cast<std::uint64_t>(place) << 8 ^
                      std::to_integer<std::uint64_t>(now)) *
                     0x9E3779B97F4A7C15;
  }
  trial_ = nullptr;
  tried_.loops = loops_;
  return tried_;
}

void GroupChecker::look_at_clock() {
  const bool is_endless =
      trial_ != nullptr && trial_->most_loops != 0 && loops_ > trial_->most_loops;
  if (is_endless || ordering.is_running_out() || now_seconds() > checked_.deadline)
    runner.abandon();
}

void GroupChecker::turn_to(std::size_t item) {
  ordering.turn_to(item);
  frame_ = frames_.as<std::byte>() + frame_stride_ * static_cast<std::int64_t>(item);
  guesses_.clear();
}

std::size_t GroupChecker::region_of(std::uint64_t pointer) const {
  const std::size_t number = TaggedPointer::array(pointer);
  return number < regions_.size() ? number : 0;
}

AddressSpace GroupChecker::space_of(std::uint64_t pointer) const {
  return regions_[region_of(pointer)].space;
}

[[gnu::always_inline]] inline GroupChecker::Access GroupChecker::place(std::uint32_t site,
                                                                       std::uint64_t pointer,
                                                                       std::int64_t bytes,
                                                                       std::int64_t alignment,
                                                                       Touch touch) {
  const std::size_t number = region_of(pointer);
  const CheckedArray& region = regions_[number];
  Access access{&region, TaggedPointer::offset(pointer), bytes,
                nullptr, site != 0 ? site : runner.site, touch};
  const bool is_private = region.space == AddressSpace::private_memory;
  const std::int64_t at = region.start + access.offset;
  if (access.offset < 0 || access.offset + bytes > region.bytes ||
      ((is_private ? access.offset : at) & (alignment - 1)) != 0 ||
      (is_writing(touch) && region.read_only)) [[unlikely]] {
    refuse(access, number, alignment);
    return {};
  }
  access.memory = (is_private ? frame_ : region.buffer->bytes().data()) + at;
  if (region.space == AddressSpace::global || region.space == AddressSpace::constant) {
    if (!region.buffer->is_filled(at, bytes)) [[unlikely]]
      fill_buffer(access);
    if (is_writing(touch) && trial_ != nullptr) [[unlikely]]
      log_for_trial(access);
  }
  return access;
}

[[gnu::noinline]] void GroupChecker::refuse(const Access& access, std::size_t region,
                                            std::int64_t alignment) {
  Sighted what = is_writing(access.touch) && access.region->read_only ? Sighted::read_only
                                                                      : Sighted::misaligned;
  if (access.offset < 0 || access.offset + access.bytes > access.region->bytes || region == 0)
    what = Sighted::out_of_bounds;
  Sighting seen = sighting(what, access);
  seen.numbers = {alignment};
  report(seen);
  if (is_writing(access.touch)) tried_.print += static_cast<std::uint64_t>(access.offset) | 1;
}

// No exception may pass through the kernel's frames.
[[gnu::noinline]] void GroupChecker::fill_buffer(const Access& access) {
  try {
    return access.region->buffer->fill(access.region->start + access.offset, access.bytes);
  } catch (...) {
    failure_ = std::current_exception();
  }
  runner.abandon();
}

void GroupChecker::log_for_trial(const Access& access) {
  for (std::byte& byte : std::span(access.memory, static_cast<std::size_t>(access.bytes)))
    overwritten_.emplace(&byte, byte);
}

std::byte* GroupChecker::scrap(std::int64_t bytes) {
  if (std::ssize(scrap_.bytes()) < bytes) scrap_ = Pages(static_cast<std::size_t>(bytes));
  return static_cast<std::byte*>(
      std::memset(scrap_.as<void>(), 0, static_cast<std::size_t>(bytes)));
}

const std::byte* GroupChecker::load(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
                                    std::int64_t alignment) {
  const Access access = place(site, pointer, bytes, alignment, Touch::read);
  if (access.region == nullptr) return scrap(bytes);
  if (access.region->shadow != nullptr) {
    remember<Touch::read>(access);
  } else if (access.region->space == AddressSpace::private_memory) {
    read_private(access);
  }
  return access.memory;
}

void GroupChecker::store(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
                         std::int64_t alignment, const std::byte* value) {
  const Access access = place(site, pointer, bytes, alignment, Touch::write);
  if (access.region == nullptr) return;
  if (access.region->shadow != nullptr) return remember<Touch::write>(access, value);
  copy_bytes(access.memory, value, bytes);
  if (access.region->space != AddressSpace::private_memory) return;
  if (bytes == 4) {
    std::memset(access.memory + frame_bytes_, 1, 4);
  } else {
    std::memset(access.memory + frame_bytes_, 1, static_cast<std::size_t>(bytes));
  }
}

// A compare-and-swap that fails only reads.
std::byte* GroupChecker::atomic(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
                                Atomicity atomicity, const std::byte* compared) {
  Access access = place(site, pointer, bytes, bytes,
                        atomicity == Atomicity::load ? Touch::atomic_read : Touch::atomic_write);
  if (access.region == nullptr) return scrap(bytes);
  if (access.region->shadow == nullptr) return access.memory;
  if (atomicity >= Atomicity::seeded_update) note_seeds(access);
  if (atomicity == Atomicity::compare_and_swap &&
      std::memcmp(access.memory, compared, static_cast<std::size_t>(bytes)) != 0)
    access.touch = Touch::atomic_read;
  is_writing(access.touch) ? remember<Touch::atomic_write>(access)
                           : remember<Touch::atomic_read>(access);
  ordering.note_atomic(access.region->space == AddressSpace::local ? Fenced::local : Fenced::global,
                       is_writing(access.touch));
  last_atomics_[runner.item] = access.memory;
  return access.memory;
}

void GroupChecker::copy(std::uint32_t site, std::uint64_t to, std::uint64_t from,
                        std::int64_t bytes) {
  if (bytes <= 0) return;
  if (const Access source = place(site, from, bytes, 1, Touch::read); source.region != nullptr)
    store(site, to, bytes, 1, load(site, from, bytes, 1));
}

void GroupChecker::fill(std::uint32_t site, std::uint64_t pointer, std::uint8_t value,
                        std::int64_t bytes) {
  if (bytes <= 0 || place(site, pointer, bytes, 1, Touch::write).region == nullptr) return;
  std::byte* values = scrap(bytes);
  std::memset(values, value, static_cast<std::size_t>(bytes));
  store(site, pointer, bytes, 1, values);
}

// A kernel's own argument comes by its real address.
void GroupChecker::pass(std::uint32_t site, std::uint64_t variable, std::uint64_t given) {
  const CheckedArray& region = regions_[region_of(variable)];
  const CheckedArray& source = regions_[region_of(given)];
  if (TaggedPointer::array(given) == 0 && given >= guard_bytes)
    return store(site, variable, region.bytes, 1, std::bit_cast<const std::byte*>(given));
  if (source.space != AddressSpace::private_memory)
    return copy(site, variable, given, region.bytes);
  // What is unset stays so, since the callee need not use it.
  const Access from = place(site, given, region.bytes, 1, Touch::read);
  for (const std::int64_t part : {std::int64_t{0}, frame_bytes_}) {
    if (from.region != nullptr)
      copy_bytes(frame_ + region.start + part, from.memory + part, region.bytes);
  }
}

void GroupChecker::declare(std::uint64_t variable) {
  const CheckedArray& region = regions_[TaggedPointer::array(variable)];
  std::memset(frame_ + frame_bytes_ + region.start, 0, static_cast<std::size_t>(region.bytes));
}

void GroupChecker::miss_subscript(std::uint32_t site, std::uint64_t pointer, std::int64_t index,
                                  std::int64_t length) {
  // An access that leaves its whole array is reported as that.
  const Access access{&regions_[region_of(pointer)], TaggedPointer::offset(pointer), 1, nullptr,
                      site};
  if (access.offset < 0 || access.offset >= access.region->bytes) return;
  Sighting seen = sighting(Sighted::subscript, access);
  seen.numbers = {index, length};
  report(seen);
}

[[gnu::always_inline]] inline void GroupChecker::read_private(const Access& access) {
  const std::byte* is_set = access.memory + frame_bytes_;
  std::uint32_t word = 0;
  if (access.bytes == 4) std::memcpy(&word, is_set, 4);
  if (word != 0x01010101 &&
      std::memchr(is_set, 0, static_cast<std::size_t>(access.bytes)) != nullptr)
    read_unset(access, is_set);
}

// Without `is_set`, no byte is.
[[gnu::noinline]] void GroupChecker::read_unset(const Access& part, const std::byte* is_set) {
  constexpr std::size_t most_readers = 6;
  bool is_poisoned = false;
  if (trial_ == nullptr) {
    // The lowest and the highest work-groups stay, since the edges of a problem differ most.
    auto& readers = unset_readers[part.site];
    readers.insert(group_);
    if (readers.size() > most_readers) readers.erase(std::next(readers.begin(), most_readers / 2));
  } else if (!trial_->spared_sites.contains(part.site)) {
    is_poisoned = tried_.reads++ < trial_->poisoned_reads;
  }
  if (is_poisoned) tried_.last_poisoned = sighting(Sighted::uninitialised, part);
  for (std::int64_t i = 0; i < part.bytes; ++i) {
    if (is_set == nullptr || is_set[i] == std::byte{0})
      part.memory[i] = is_poisoned ? std::byte{trial_->poison} : std::byte{0};
  }
}

// A Cell sorts the stamps of one place by what they mean for a new access. Each set has a bit for
// each stamp.
struct GroupChecker::Cell {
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

template <Touch touch>
[[gnu::always_inline]] inline void GroupChecker::remember(const Access& access,
                                                          const std::byte* value) {
  // A trial's work-group has run before, so global memory has its stamps already.
  if (trial_ != nullptr && access.region->space != AddressSpace::local) [[unlikely]] {
    if (touch == Touch::write) copy_bytes(access.memory, value, access.bytes);
    return;
  }
  Access part = access;
  for (std::int64_t done = 0; done < access.bytes; done += part.bytes) {
    part.offset = access.offset + done;
    part.memory = access.memory + done;
    Shadow::Page& page =
        access.region->shadow->page(access.region->start + part.offset, access.bytes - done);
    part.bytes = std::int64_t{1} << page.cell_bits;
    remember_cell<touch>(part, page, touch == Touch::write ? value + done : nullptr);
  }
}

template <Touch touch>
[[gnu::always_inline]] inline void GroupChecker::remember_cell(const Access& part,
                                                               Shadow::Page& page,
                                                               const std::byte* value) {
  const CheckedArray& region = *part.region;
  const bool is_local = region.space == AddressSpace::local;
  const auto index = static_cast<std::size_t>(
      ((region.start + part.offset) & ((1 << Shadow::page_bits) - 1)) >> page.cell_bits);
  Cell cell;
#pragma GCC unroll 3
  for (std::size_t i = 0; i < Shadow::stamps_per_cell; ++i) {
    const Shadow::Slot* plane = page.planes[i].load(std::memory_order_acquire);
    const Stamp stamp =
        cell.stamps[i] = {plane != nullptr ? plane[index].load(std::memory_order_acquire) : 0};
    const unsigned bit = 1U << i;
    // Local memory starts afresh with each work-group.
    if (stamp.bits == 0 || (is_local && !ordering.in_group(stamp))) {
      cell.empty |= bit;
      continue;
    }
    if (!is_writing(stamp.touch())) cell.reads |= bit;
    if (ordering.is_ordered(stamp, is_local ? Fenced::local : Fenced::global)) {
      if (supersedes(touch, stamp.touch())) cell.superseded |= bit;
      continue;
    }
    if (can_race(touch, stamp.touch())) cell.rivals |= bit;
    if (std::min(stamp.touch(), Touch::write) == touch) cell.peers |= bit;
  }
  const bool is_agreed = cell.rivals != 0 && judge_rivals(part, cell, value);
  // A thread that sees the stamp must see the value too.
  if (touch == Touch::write) copy_bytes(part.memory, value, part.bytes);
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
[[gnu::noinline]] bool GroupChecker::judge_rivals(const Access& part, const Cell& cell,
                                                  const std::byte* value) {
  const auto is_plain_write = [](Stamp stamp) { return stamp.touch() >= Touch::write; };
  std::optional<Stamp> rival;
  bool has_own_write = false;
  for (std::size_t i = 0; i < cell.stamps.size(); ++i) {
    const Stamp stamp = cell.stamps[i];
    if ((cell.rivals >> i & 1) == 0) {
      has_own_write =
          has_own_write || ((cell.empty >> i & 1) == 0 && is_plain_write(stamp) &&
                            stamp.item() == ordering.now().item() && ordering.in_group(stamp));
    } else if (!rival || stamp.touch() > rival->touch()) {
      rival = stamp;
    }
  }
  if (part.touch == Touch::write && is_plain_write(*rival) &&
      std::memcmp(part.memory, value, static_cast<std::size_t>(part.bytes)) == 0)
    return rival->thread() != ordering.now().thread() || rival->touch() == Touch::agreed_write;
  // The work-item's own write has been compared with the rival.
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
  constexpr std::size_t most_guesses = 8;
  const bool reads = !is_writing(part.touch);
  const bool may_be_seed = std::min(part.touch, rival.touch()) == Touch::read &&
                           std::max(part.touch, rival.touch()) == Touch::atomic_write;
  const std::uint32_t read_site = reads ? part.site : rival.site();
  if (trial_ != nullptr || (may_be_seed && seeds.contains(read_site))) return;
  if (may_be_seed && reads) {
    if (guesses_.size() == most_guesses) guesses_.erase(guesses_.begin());
    guesses_.emplace_back(part.memory, part.site);
  }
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

// The work-item's read is among its guesses, or else it came first and is in the cell.
void GroupChecker::note_seeds(const Access& access) {
  for (const auto& [memory, site] : guesses_) {
    if (memory == access.memory) seeds.insert(site);
  }
  const std::int64_t at = access.region->start + access.offset;
  const Shadow::Page& page = access.region->shadow->page(at, access.bytes);
  for (const Shadow::Slot* plane : page.planes) {
    if (plane == nullptr) return;
    const Stamp stamp{plane[(at & ((1 << Shadow::page_bits) - 1)) >> page.cell_bits]};
    if (stamp.touch() == Touch::read && ordering.in_group(stamp) && stamp.item() == runner.item)
      seeds.insert(stamp.site());
  }
}

void GroupChecker::meet(const Party& party, std::span<const Wait> waits) {
  const Wait& leader = waits[party.leader];
  if ((leader.how & Meeting::non_uniform) == 0) find_divergence(party, waits);
  if ((leader.how & Meeting::barrier) == 0) return;
  if ((leader.how & Meeting::sub_group) == 0) {
    ordering.turn_to(Stamp::copying_item);
    copies.meet(waits.size(), leader.site, [&](const AsyncCopies::Copy& made) {
      // A copy that is far too long has left its array well before this.
      const std::uint64_t count = std::min<std::uint64_t>(made.count, 1 << 22);
      for (std::uint64_t i = 0; i < count; ++i)
        copy(made.site, made.to + i * made.to_stride * made.element_bytes,
             made.from + i * made.from_stride * made.element_bytes,
             static_cast<std::int64_t>(made.element_bytes));
    });
  }
  ordering.barrier(party, leader.how);
}

void GroupChecker::find_divergence(const Party& party, std::span<const Wait> waits) {
  const Wait& leader = waits[party.leader];
  const auto members = waits.subspan(party.first, party.end - party.first);
  const auto is_there = [&](const Wait& wait) {
    return wait.state == Wait::State::waiting && wait.site == leader.site &&
           paths[static_cast<std::size_t>(&wait - waits.data())] == paths[party.leader];
  };
  const auto stray = std::ranges::find_if(
      members, [&](const Wait& wait) { return !is_there(wait) || wait.how != leader.how; });
  if (stray == members.end()) return;
  Sighting seen{is_there(*stray) ? Sighted::meetings_differ : Sighted::meeting_missed,
                {leader.site, group_, party.leader}};
  if (!is_there(*stray))
    seen.numbers = {std::ranges::count_if(members, is_there), std::ssize(members)};
  seen.other = {stray->state == Wait::State::waiting ? stray->site : 0, group_,
                party.first + static_cast<std::size_t>(stray - members.begin())};
  seen.of_sub_group = (leader.how & Meeting::sub_group) != 0;
  report(seen);
}

const std::byte* GroupChecker::read_pixel(std::uint64_t pointer, std::size_t bytes) {
  return load(0, pointer, static_cast<std::int64_t>(bytes), 1);
}

void GroupChecker::write_pixel(std::uint64_t pointer, std::span<const std::byte> value) {
  store(0, pointer, std::ssize(value), 1, value.data());
}

void GroupChecker::miss_pixel(std::uint64_t image, const std::array<std::int64_t, 3>& pixel,
                              bool writes) {
  Sighting seen =
      sighting(Sighted::outside_image, {&regions_[region_of(image)], 0, 0, nullptr, runner.site,
                                        writes ? Touch::write : Touch::read});
  seen.numbers = pixel;
  report(seen);
}

Sighting GroupChecker::sighting(Sighted what, const Access& access) const {
  return {.what = what,
          .own = {access.site, group_, ordering.now().item(), access.touch},
          .region = static_cast<std::size_t>(access.region - regions_.data()),
          .offset = access.offset,
          .bytes = access.bytes,
          .furthest_end = access.offset + access.bytes};
}

void GroupChecker::report(const Sighting& seen) {
  if (trial_ != nullptr) return;
  const auto [known, is_new] = sightings.try_emplace({seen.what, seen.own.site, seen.region}, seen);
  if (!is_new) known->second.merge(seen);
}

}  // namespace cldyno
