#include "simulator/runtime/fibres.hpp"

#include <sys/mman.h>
#include <ucontext.h>

// swapcontext makes a system call, so it only enters each stack once. The fortified longjmp would
// refuse to change stacks.
extern "C" [[noreturn]] void jump_to_stack(std::jmp_buf place, int value) __asm__("_longjmp");

namespace cldyno {
namespace {

// Only the used part of a stack takes memory. The odd size keeps the stacks in different cache
// sets.
constexpr std::size_t fibre_stack_bytes = (1 << 20) + 4096 + 320;

thread_local Fibres* entering_fibres = nullptr;

}  // namespace

// NOLINTBEGIN(cert-err52-cpp)
Fibres::Fibres(std::size_t count, void (*body)()) : body_(body), states_(count) {
  const std::size_t bytes = count * fibre_stack_bytes;
  void* stacks = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stacks == MAP_FAILED) throw std::bad_alloc();
  ::madvise(stacks, bytes, MADV_NOHUGEPAGE);
  stacks_ = {stacks, [bytes](void* address) { ::munmap(address, bytes); }};
  ucontext_t context;
  ::getcontext(&context);
  entering_fibres = this;
  for (; running_ < states_.size(); ++running_) {
    context.uc_stack = {static_cast<std::byte*>(stacks_.get()) + running_ * fibre_stack_bytes, 0,
                        fibre_stack_bytes};
    ::makecontext(&context, serve, 0);
    if (_setjmp(scheduler_) == 0) ::setcontext(&context);
  }
}

void Fibres::serve() {
  Fibres* const volatile self = entering_fibres;
  if (_setjmp(self->states_[self->running_].origin) != 0) self->body_();
  jump_to_stack(self->scheduler_, 1);
}

void Fibres::run(std::size_t fibre, std::jmp_buf& place) {
  running_ = fibre;
  if (_setjmp(scheduler_) == 0) jump_to_stack(place, 1);
}

void Fibres::suspend() {
  if (_setjmp(states_[running_].suspended) == 0) jump_to_stack(scheduler_, 1);
}
// NOLINTEND(cert-err52-cpp)

}  // namespace cldyno
