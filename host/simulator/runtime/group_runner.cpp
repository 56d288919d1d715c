#include "simulator/runtime/group_runner.hpp"

#include <sys/mman.h>

#include "support/error.hpp"

namespace cldyno {
namespace {

thread_local GroupRunner* current_runner = nullptr;
// Only the used part of a stack takes memory. The odd size keeps the stacks in different cache
// sets.
constexpr std::size_t fibre_stack_bytes = (1 << 20) + 4096 + 320;
constexpr std::size_t max_handles = 32;

}  // namespace

// The program exports these to the instrumented code.
extern "C" {
void cldyno_access(std::uint32_t site, std::uint64_t address) {
  current_runner->recorder->add({site, address});
}
void cldyno_count(std::uint32_t counter, bool plus_one) {
  ++current_runner->counters[counter + (plus_one ? 1 : 0)];
  if (current_runner->paths != nullptr) current_runner->paths->add(current_runner->item, counter);
}
std::uint64_t cldyno_ask(std::uint32_t what, std::uint32_t axis) {
  return current_runner->answers[what][std::min(axis, 3U)];
}
void cldyno_image_site(std::uint32_t site) { current_runner->image_site = site; }
void cldyno_image(std::uint32_t function, const HostImage* image, std::uint64_t sampler,
                  const std::byte* coordinates, std::byte* value) {
  image->perform(function, sampler, coordinates, value, *current_runner->recorder,
                 current_runner->image_site);
}
void cldyno_barrier() { current_runner->wait_at_barrier(); }
int cldyno_printf(const char* /*format*/, ...) { return 0; }
}

Shape local_size_of(const Launch& launch) {
  Shape local = launch.local;
  std::int64_t room = 256;
  for (std::size_t axis = local.size(); axis < launch.global.size(); ++axis) {
    std::int64_t size = room;
    while (launch.global[axis] % size != 0) --size;
    room /= local.emplace_back(size);
  }
  local.resize(3, 1);
  return local;
}

GroupRunner::GroupRunner(const HostCode& code, std::size_t thread, const Plan& plan,
                         const Launch& launch, const Buffers& buffers, std::int64_t step)
    : counters(code.instruments.counters.size()), function_(code.function(launch.entry, thread)) {
  bind(plan, launch, buffers, step);
  const Shape local = local_size_of(launch);
  for (std::size_t axis = 0; axis < 4; ++axis) {
    const bool exists = axis < launch.global.size();
    answers[global_size][axis] = exists ? static_cast<std::uint64_t>(launch.global[axis]) : 1;
    answers[local_size][axis] = exists ? static_cast<std::uint64_t>(local[axis]) : 1;
    if (axis < launch.offset.size())
      answers[global_offset][axis] = static_cast<std::uint64_t>(launch.offset[axis]);
    answers[group_count][axis] = answers[global_size][axis] / answers[local_size][axis];
  }
  answers[axes][0] = launch.global.size();
  if (!code.instruments.has_barrier) return;
  fibres_.resize(static_cast<std::size_t>(count_of(local)));
  const std::size_t bytes = fibres_.size() * fibre_stack_bytes;
  void* stacks = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stacks == MAP_FAILED) throw std::bad_alloc();
  ::madvise(stacks, bytes, MADV_NOHUGEPAGE);
  stacks_ = {stacks, [bytes](void* address) { ::munmap(address, bytes); }};
  for (Fibre& fibre : fibres_) ::getcontext(&fibre.context);
}

void GroupRunner::bind(const Plan& plan, const Launch& launch, const Buffers& buffers,
                       std::int64_t step) {
  for (const Argument& argument : launch.arguments) {
    const std::byte* address = nullptr;
    if (const auto* passed = std::get_if<Argument::BufferName>(&argument.content)) {
      std::byte* memory = buffers.at(passed->name).bytes().data();
      address = memory + passed->offset_bytes;
      if (passed->image != ImageKind::none)
        handles_.push_back(reinterpret_cast<std::uintptr_t>(&images_.emplace_back(
            buffer_named(plan.buffers, passed->name), passed->image, memory)));
    } else if (const auto* sampler = std::get_if<ImageSampler>(&argument.content)) {
      handles_.push_back(sampler->bits());
    } else if (!std::holds_alternative<Argument::NullPointer>(argument.content)) {
      const auto bytes = argument.bytes_in(step);
      const Pages& memory =
          values_.emplace_back(bytes.size() + static_cast<std::size_t>(argument.local_bytes()));
      std::ranges::copy(bytes, memory.as<std::uint8_t>());
      address = memory.bytes().data();
    }
    arguments_.push_back(reinterpret_cast<std::uintptr_t>(address));
  }
  if (handles_.size() > max_handles)
    fail(Exit::device, "it has over {} images and samplers", max_handles);
  if (!handles_.empty()) handles_.resize(max_handles);
}

// In C's calling conventions a function ignores the arguments that it does not have.
void GroupRunner::call_kernel() const {
  if (handles_.empty()) return function_(arguments_.data());
  [&]<std::size_t... index>(std::index_sequence<index...>) {
    using WithHandles = void (*)(const std::uint64_t*, decltype(std::uint64_t{index})...);
    reinterpret_cast<WithHandles>(reinterpret_cast<void*>(function_))(arguments_.data(),
                                                                      handles_[index]...);
  }
  (std::make_index_sequence<max_handles>());
}

template <class Body>
void GroupRunner::for_each_item(const Body& body) {
  auto& id = answers[local_id];
  const auto& size = answers[local_size];
  std::size_t number = 0;
  for (id[2] = 0; id[2] < size[2]; ++id[2]) {
    for (id[1] = 0; id[1] < size[1]; ++id[1]) {
      for (id[0] = 0; id[0] < size[0]; ++id[0]) {
        for (std::size_t axis = 0; axis < 3; ++axis)
          answers[global_id][axis] =
              answers[global_offset][axis] + answers[group_id][axis] * size[axis] + id[axis];
        recorder->add({number == 0 ? Event::first_item : Event::next_item, 0});
        item = number;
        body(number++);
      }
    }
  }
}

void GroupRunner::run(std::int64_t group, Recorder& target, PathObserver* observer) {
  current_runner = this;
  paths = observer;
  recorder = &target;
  auto rest = static_cast<std::uint64_t>(group);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    answers[group_id][axis] = rest % answers[group_count][axis];
    rest /= answers[group_count][axis];
  }
  if (!fibres_.empty()) return run_fibres();
  for_each_item([&](std::size_t) { call_kernel(); });
}

void GroupRunner::run_fibres() {
  void (*const start)() = [] {
    current_runner->call_kernel();
    current_runner->running_->done = true;
  };
  auto* stack = static_cast<std::byte*>(stacks_.get());
  for (Fibre& fibre : fibres_) {
    fibre.context.uc_stack = {std::exchange(stack, stack + fibre_stack_bytes), 0,
                              fibre_stack_bytes};
    fibre.context.uc_link = &scheduler_;
    fibre.done = false;
    ::makecontext(&fibre.context, start, 0);
  }
  while (!std::ranges::all_of(fibres_, &Fibre::done)) {
    for_each_item([&](std::size_t number) {
      running_ = &fibres_[number];
      if (!running_->done) ::swapcontext(&scheduler_, &running_->context);
    });
  }
}

void GroupRunner::wait_at_barrier() { ::swapcontext(&running_->context, &scheduler_); }

}  // namespace cldyno
