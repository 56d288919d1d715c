#include "simulator/runtime/group_runner.hpp"

#include "support/error.hpp"

namespace cldyno {

thread_local constinit GroupRunner* current_runner = nullptr;

// The program exports these to the instrumented code. Each observer exports more.
extern "C" {
std::uint64_t cldyno_ask(std::uint32_t query, std::uint32_t axis) {
  return current_runner->answers(static_cast<ItemQuery>(query))[std::min(axis, 3U)];
}
void cldyno_site(std::uint32_t site) { current_runner->site = site; }
MeetingSlot* cldyno_meet(std::uint32_t how, std::uint64_t value) {
  return current_runner->meet(how, value);
}
AddressSpace cldyno_space(std::uint64_t pointer) {
  return current_runner->observer->space_of(pointer);
}
void cldyno_image(std::uint32_t function, const HostImage* image, std::uint64_t sampler,
                  const std::byte* coordinates, std::byte* value) {
  image->perform(function, sampler, coordinates, value, *current_runner->observer);
}
int cldyno_printf(const char* /*format*/, ...) { return 0; }
}

Grid::Grid(const Launch& launch)
    : axes(launch.global.size()),
      global(launch.global),
      local(likely_local_size(launch)),
      offset(launch.offset) {
  global.resize(3, 1);
  local.resize(3, 1);
  offset.resize(3, 0);
  for (std::size_t axis = 0; axis < 3; ++axis)
    groups.push_back((global[axis] + local[axis] - 1) / local[axis]);
}

Shape Grid::position_of(std::int64_t group) const {
  return {group % groups[0], group / groups[0] % groups[1], group / groups[0] / groups[1]};
}

Shape Grid::size_of(std::int64_t group) const {
  Shape size = position_of(group);
  for (std::size_t axis = 0; axis < 3; ++axis)
    size[axis] = std::min(local[axis], global[axis] - size[axis] * local[axis]);
  return size;
}

Shape Grid::global_id(std::int64_t group, std::int64_t item) const {
  const Shape size = size_of(group);
  Shape id = position_of(group);
  for (std::size_t axis = 0; axis < 3; item /= size[axis++])
    id[axis] = offset[axis] + id[axis] * local[axis] + item % size[axis];
  id.resize(axes);
  return id;
}

GroupRunner::GroupRunner(const HostKernel& kernel, const Plan& plan, const Launch& launch,
                         std::int64_t step, const Pointers& pointers)
    : grid(launch),
      sub_group_size(static_cast<std::size_t>(kernel.sub_group != 0 ? kernel.sub_group
                                              : launch.sub_group != 0
                                                  ? launch.sub_group
                                                  : HardwareTraits().warp_size)),
      kernel_(kernel),
      fibres_(kernel.meets ? static_cast<std::size_t>(count_of(grid.local)) : 1, run_fibre) {
  for (const Argument& argument : launch.arguments) {
    const auto* passed = std::get_if<Argument::BufferName>(&argument.content);
    std::uint64_t& word = arguments_.emplace_back();
    if (passed != nullptr && passed->image != ImageKind::none) {
      word = reinterpret_cast<std::uintptr_t>(&images_.emplace_back(
          buffer_named(plan.buffers, passed->name), passed->image, pointers(argument)));
    } else if (passed != nullptr ||
               std::holds_alternative<Argument::LocalMemory>(argument.content)) {
      word = pointers(argument);
    } else if (const auto* sampler = std::get_if<ImageSampler>(&argument.content)) {
      word = sampler->bits();
    } else if (!std::holds_alternative<Argument::NullPointer>(argument.content)) {
      // A struct may want more alignment than a vector's elements have.
      constexpr std::size_t alignment = 128;
      const auto bytes = argument.bytes_in(step);
      auto& room = values_.emplace_back(bytes.size() + alignment);
      const std::size_t gap = -reinterpret_cast<std::uintptr_t>(room.data()) % alignment;
      std::ranges::copy(bytes, room.data() + gap);
      word = reinterpret_cast<std::uintptr_t>(room.data() + gap);
    }
  }
  const auto answer = [&](ItemQuery query, const Shape& sizes, std::uint64_t beyond) {
    std::ranges::copy(sizes, answers(query).begin());
    answers(query)[3] = beyond;
  };
  answer(ItemQuery::global_size, grid.global, 1);
  answer(ItemQuery::local_size, grid.local, 1);
  answer(ItemQuery::enqueued_size, grid.local, 1);
  answer(ItemQuery::group_count, grid.groups, 1);
  answer(ItemQuery::global_offset, grid.offset, 0);
  answers(ItemQuery::axes)[0] = grid.axes;
  answers(ItemQuery::sub_group_size)[0] = sub_group_size;
}

void GroupRunner::first_item() {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    answers(ItemQuery::local_id)[axis] = 0;
    answers(ItemQuery::global_id)[axis] =
        answers(ItemQuery::global_offset)[axis] +
        answers(ItemQuery::group_id)[axis] * answers(ItemQuery::enqueued_size)[axis];
  }
  observer->turn_to(item = 0);
}

[[gnu::always_inline]] inline bool GroupRunner::next_item() {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::uint64_t& id = answers(ItemQuery::local_id)[axis];
    if (id + 1 < answers(ItemQuery::local_size)[axis]) {
      ++id;
      ++answers(ItemQuery::global_id)[axis];
      observer->turn_to(++item);
      return true;
    }
    answers(ItemQuery::global_id)[axis] -= std::exchange(id, 0);
  }
  return false;
}

[[gnu::always_inline]] inline void GroupRunner::pass_on() {
  std::size_t next = fibres_.thread;
  for (;;) {
    if (!next_item()) {
      if (!release_sub_groups() && !release_group()) break;
      first_item();
    }
    if (waits_[item].state != Wait::State::ready) continue;
    site = waits_[next = item].site;
    break;
  }
  if (next != running_) fibres_.pass(std::exchange(running_, next), next);
}

void GroupRunner::run_fibre() {
  GroupRunner& self = *current_runner;
  for (;;) {
    self.kernel_.function(self.arguments_.data());
    if (self.kernel_.meets) {
      self.waits_[self.item].state = Wait::State::finished;
      self.pass_on();
    } else if (!self.next_item()) {
      self.fibres_.pass(0, self.fibres_.thread);
    }
  }
}

bool GroupRunner::run(std::int64_t group, GroupObserver& watcher) {
  current_runner = this;
  observer = &watcher;
  std::size_t items = 1;
  auto rest = static_cast<std::uint64_t>(group);
  for (std::size_t axis = 0; axis < 3; rest /= answers(ItemQuery::group_count)[axis++]) {
    const std::uint64_t id = answers(ItemQuery::group_id)[axis] =
        rest % answers(ItemQuery::group_count)[axis];
    const std::uint64_t usual = answers(ItemQuery::enqueued_size)[axis];
    items *= answers(ItemQuery::local_size)[axis] =
        std::min(usual, answers(ItemQuery::global_size)[axis] - id * usual);
  }
  if (kernel_.meets) waits_.assign(items, {});
  slots_.resize(waits_.size());
  first_item();
  fibres_.pass(fibres_.thread, running_ = 0);
  if (abandoned_) fibres_.reset();
  return !std::exchange(abandoned_, false);
}

void GroupRunner::abandon() {
  abandoned_ = true;
  for (;;) fibres_.pass(running_, fibres_.thread);
}

MeetingSlot* GroupRunner::meet(std::uint32_t how, std::uint64_t value) {
  waits_[item] = {Wait::State::waiting, how, site, value};
  has_sub_groups_ = has_sub_groups_ || (how & Meeting::sub_group) != 0;
  pass_on();
  return (how & Meeting::sub_group) != 0 ? &slots_[item - item % sub_group_size] : slots_.data();
}

// A function that only some work-items call goes first, so that they can catch up with the rest.
bool GroupRunner::release_sub_groups() {
  bool released = false;
  for (std::size_t first = 0; has_sub_groups_ && first < waits_.size(); first += sub_group_size) {
    const std::size_t end = std::min(first + sub_group_size, waits_.size());
    const auto turn = [&](std::size_t each) {
      return std::pair(~waits_[each].how & (Meeting::divergent | Meeting::non_uniform),
                       waits_[each].site);
    };
    std::size_t leader = end;
    for (std::size_t each = first; each < end; ++each) {
      if (waits_[each].state == Wait::State::waiting &&
          (waits_[each].how & Meeting::sub_group) != 0 &&
          (leader == end || turn(each) < turn(leader)))
        leader = each;
    }
    if (leader != end) release({first, end, leader});
    released = released || leader != end;
  }
  return released;
}

bool GroupRunner::release_group() {
  const auto leader = std::ranges::find(waits_, Wait::State::waiting, &Wait::state);
  if (leader == waits_.end()) return false;
  release({0, waits_.size(), static_cast<std::size_t>(leader - waits_.begin())});
  return true;
}

// Work-items that wait at different barriers all go on, as they do on most devices.
void GroupRunner::release(const Party& party) {
  observer->meet(party, waits_);
  const Wait leader = waits_[party.leader];
  for (std::size_t each = party.first; each < party.end; ++each) {
    Wait& wait = waits_[each];
    const bool present = wait.state == Wait::State::waiting &&
                         (wait.site == leader.site || (leader.how & Meeting::sub_group) == 0);
    slots_[each] = {wait.value, present ? 1U : 0U};
    if (present) wait.state = Wait::State::ready;
  }
}

}  // namespace cldyno
