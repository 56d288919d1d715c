#include "simulator/checker/group_checker.hpp"

#include <cstring>

#include "support/process.hpp"

namespace cldyno {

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
  copies.end_group(runner.item + 1, has_finished);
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
}

AddressSpace GroupChecker::space_of(std::uint64_t pointer) const {
  return regions_[region_of(pointer)].space;
}

GroupChecker::Access GroupChecker::place(std::uint32_t site, std::uint64_t pointer,
                                         std::int64_t bytes, std::int64_t alignment, Touch touch) {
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

void GroupChecker::refuse(const Access& access, std::size_t region, std::int64_t alignment) {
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
void GroupChecker::fill_buffer(const Access& access) {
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

const std::byte* GroupChecker::load_slowly(std::uint32_t site, std::uint64_t pointer,
                                           std::int64_t bytes, std::int64_t alignment) {
  const Access access = place(site, pointer, bytes, alignment, Touch::read);
  if (access.region == nullptr) return scrap(bytes);
  if (access.region->shadow != nullptr) {
    remember(access);
  } else if (access.region->space == AddressSpace::private_memory) {
    const std::byte* is_set = access.memory + frame_bytes_;
    if (std::memchr(is_set, 0, static_cast<std::size_t>(bytes)) != nullptr)
      read_unset(access, is_set);
  }
  return access.memory;
}

void GroupChecker::store_slowly(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
                                std::int64_t alignment, const std::byte* value) {
  const Access access = place(site, pointer, bytes, alignment, Touch::write);
  if (access.region == nullptr) return;
  if (access.region->shadow != nullptr) return remember(access, value);
  std::memmove(access.memory, value, static_cast<std::size_t>(bytes));
  if (access.region->space == AddressSpace::private_memory)
    std::memset(access.memory + frame_bytes_, 1, static_cast<std::size_t>(bytes));
}

// A compare-and-swap that fails only reads. It still publishes, since another thread may yet make
// it succeed.
std::byte* GroupChecker::atomic(std::uint32_t site, std::uint64_t pointer, std::int64_t bytes,
                                Atomicity atomicity, const std::byte* compared) {
  Access access = place(site, pointer, bytes, bytes,
                        atomicity == Atomicity::load ? Touch::atomic_read : Touch::atomic_write);
  if (access.region == nullptr) return scrap(bytes);
  if (access.region->shadow == nullptr) return access.memory;
  if (atomicity >= Atomicity::seeded_update) note_seed(access);
  if (atomicity == Atomicity::compare_and_swap &&
      std::memcmp(access.memory, compared, static_cast<std::size_t>(bytes)) != 0)
    access.touch = Touch::atomic_read;
  remember(access);
  ordering.note_atomic(access.region->space == AddressSpace::local ? Fenced::local : Fenced::global,
                       atomicity != Atomicity::load);
  last_atomics_[runner.item] = access.memory;
  return access.memory;
}

// What is unset stays so in a private copy. Elsewhere, a member of over 8 bytes may have unset
// parts: it is an array, whose tail may be unused and whose elements may have padding.
void GroupChecker::copy(std::uint32_t site, std::uint64_t to, std::uint64_t from,
                        std::int64_t bytes) {
  const Access source = bytes > 0 ? place(site, from, bytes, 1, Touch::read) : Access();
  if (source.region == nullptr) return;
  if (source.region->space == AddressSpace::private_memory &&
      space_of(to) == AddressSpace::private_memory) {
    const Access target = place(site, to, bytes, 1, Touch::write);
    for (const std::int64_t part : {std::int64_t{0}, frame_bytes_}) {
      if (target.region != nullptr)
        std::memmove(target.memory + part, source.memory + part, static_cast<std::size_t>(bytes));
    }
    return;
  }
  forgives_unset_ = bytes > 8;
  const std::byte* value = load_slowly(site, from, bytes, 1);
  forgives_unset_ = false;
  store_slowly(site, to, bytes, 1, value);
}

void GroupChecker::fill(std::uint32_t site, std::uint64_t pointer, std::uint8_t value,
                        std::int64_t bytes) {
  if (bytes <= 0 || place(site, pointer, bytes, 1, Touch::write).region == nullptr) return;
  std::byte* values = scrap(bytes);
  std::memset(values, value, static_cast<std::size_t>(bytes));
  store_slowly(site, pointer, bytes, 1, values);
}

// A kernel's own argument comes by its real address.
void GroupChecker::pass(std::uint32_t site, std::uint64_t variable, std::uint64_t given) {
  const std::int64_t bytes = regions_[region_of(variable)].bytes;
  if (TaggedPointer::array(given) == 0 && given >= guard_bytes)
    return store_slowly(site, variable, bytes, 1, std::bit_cast<const std::byte*>(given));
  copy(site, variable, given, bytes);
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

// Without `is_set`, no byte is.
void GroupChecker::read_unset(const Access& part, const std::byte* is_set) {
  constexpr std::size_t most_readers = 6;
  bool is_poisoned = false;
  if (trial_ == nullptr && !forgives_unset_) {
    // The lowest and the highest work-groups stay, since the edges of a problem differ most.
    auto& readers = unset_readers[part.site];
    readers.insert(group_);
    if (readers.size() > most_readers) readers.erase(std::next(readers.begin(), most_readers / 2));
  } else if (!forgives_unset_ && !trial_->spared_sites.contains(part.site)) {
    is_poisoned = tried_.reads++ < trial_->poisoned_reads;
  }
  if (is_poisoned) tried_.last_poisoned = sighting(Sighted::uninitialised, part);
  for (std::int64_t i = 0; i < part.bytes; ++i) {
    if (is_set == nullptr || is_set[i] == std::byte{0})
      part.memory[i] = is_poisoned ? std::byte{trial_->poison} : std::byte{0};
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
      const auto bytes = static_cast<std::int64_t>(made.element_bytes);
      for (std::uint64_t i = 0; i < count; ++i)
        store_slowly(made.site, made.to + i * made.to_stride * made.element_bytes, bytes, 1,
                     load_slowly(made.site, made.from + i * made.from_stride * made.element_bytes,
                                 bytes, 1));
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
