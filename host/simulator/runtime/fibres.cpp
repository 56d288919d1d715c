#include "simulator/runtime/fibres.hpp"

#include <sys/mman.h>

#if defined(__x86_64__)
// It ends with `ret`, so the processor predicts the returns of fibres that wait at the same call.
__asm__(R"(
  .pushsection .text
  .globl switch_stack
  .hidden switch_stack
  .type switch_stack, @function
switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");
#endif

namespace cldyno {
namespace {

// Only the used part of a stack takes memory. The odd size keeps the stacks in different cache
// sets.
constexpr std::size_t fibre_stack_bytes = (1 << 20) + 4096 + 320;

}  // namespace

Fibres::Fibres(std::size_t count, void (*body)())
    : thread(count), body_(body), contexts_(count + 1) {
  const std::size_t bytes = count * fibre_stack_bytes;
  void* stacks = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stacks == MAP_FAILED) throw std::bad_alloc();
  ::madvise(stacks, bytes, MADV_NOHUGEPAGE);
  stacks_ = {stacks, [bytes](void* address) { ::munmap(address, bytes); }};
  reset();
}

void Fibres::reset() {
  for (std::size_t i = 0; i < thread; ++i) {
    std::byte* stack = static_cast<std::byte*>(stacks_.get()) + i * fibre_stack_bytes;
#if defined(__x86_64__)
    // Below the top are the body's own return address, the body, and six registers.
    auto* top = reinterpret_cast<void (**)()>(stack + fibre_stack_bytes);
    top[-2] = body_;
    contexts_[i] = top - 8;
#else
    ::getcontext(&contexts_[i]);
    contexts_[i].uc_stack.ss_sp = stack;
    contexts_[i].uc_stack.ss_size = fibre_stack_bytes;
    ::makecontext(&contexts_[i], body_, 0);
#endif
  }
}

}  // namespace cldyno
