#include "simulator/machine/group_tracer.hpp"

#include <dlfcn.h>
#include <bit>

namespace cldyno {
namespace {

GroupTracer& current_tracer() { return static_cast<GroupTracer&>(*current_runner->observer); }

}  // namespace

// The program exports these to the instrumented code.
extern "C" {
void cldyno_access(std::uint32_t site, std::uint64_t address) {
  current_tracer().recorder->add({site, address});
}
void cldyno_count(std::uint32_t counter, bool plus_one) {
  GroupTracer& tracer = current_tracer();
  ++tracer.counters[counter + (plus_one ? 1 : 0)];
  if (tracer.paths != nullptr) tracer.paths->add(current_runner->item, counter);
}
}

GroupTracer::GroupTracer(const HostCode& code, std::size_t thread, const Plan& plan,
                         const Launch& launch, const Buffers& buffers, std::int64_t step)
    : counters(code.instruments.counters.size()),
      buffers_(buffers),
      runner_(code.kernel(launch.entry, thread), plan, launch, step,
              [this](const Argument& argument) { return pointer_for(argument); }) {}

std::uint64_t GroupTracer::pointer_for(const Argument& argument) {
  const auto* passed = std::get_if<Argument::BufferName>(&argument.content);
  return reinterpret_cast<std::uintptr_t>(
      passed != nullptr
          ? buffers_.at(passed->name).as<std::byte>() + passed->offset_bytes
          : local_buffers_.emplace_back(static_cast<std::size_t>(argument.local_bytes()))
                .as<std::byte>());
}

void GroupTracer::run(std::int64_t group, Recorder& target, PathObserver* observer) {
  recorder = &target;
  paths = observer;
  runner_.run(group, *this);
}

void GroupTracer::turn_to(std::size_t item) {
  recorder->add({item == 0 ? Event::first_item : Event::next_item, 0});
}

// A variable of the code's own is taken for a local one.
AddressSpace GroupTracer::space_of(std::uint64_t pointer) const {
  const auto holds = [&](const Pages& pages) {
    return pointer - reinterpret_cast<std::uintptr_t>(pages.as<void>()) < pages.bytes().size();
  };
  for (const auto& [name, pages] : buffers_) {
    if (holds(pages)) return AddressSpace::global;
  }
  Dl_info library{};
  return std::ranges::any_of(local_buffers_, holds) ||
                 ::dladdr(std::bit_cast<void*>(pointer), &library) != 0
             ? AddressSpace::local
             : AddressSpace::private_memory;
}

const std::byte* GroupTracer::read_pixel(std::uint64_t pointer, std::size_t bytes) {
  recorder->add({runner_.site + static_cast<std::size_t>(std::countr_zero(bytes)), pointer});
  return std::bit_cast<const std::byte*>(pointer);
}

void GroupTracer::write_pixel(std::uint64_t pointer, std::span<const std::byte> value) {
  read_pixel(pointer, value.size());  // the site tells that it is a store
  std::ranges::copy(value, std::bit_cast<std::byte*>(pointer));
}

}  // namespace cldyno
