// Functions that take turns on one thread, each with a stack of its own.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#if defined(__x86_64__)
// Saves the registers on this stack and its top in `from`, and goes on from the other stack.
extern "C" void switch_stack(void** from, void* to);
#else
#include <ucontext.h>
#endif

namespace cldyno {

// A fibre may be left unfinished, so its frames must need no destructors while it is suspended.
class Fibres {
 public:
  // `body` must never return.
  Fibres(std::size_t count, void (*body)());

  // Makes every fibre start afresh at its next turn.
  void reset();

  // The thread itself has the number `thread`. swapcontext makes a system call, which costs ten
  // times as much as the rest of a barrier.
  void pass(std::size_t from, std::size_t to) {
#if defined(__x86_64__)
    // Turns mostly go in order, and a work-group's stacks do not fit in L1.
    const auto* soon = static_cast<const char*>(contexts_[std::min(to + 2, thread)]);
    for (const int offset : {0, 64, 128, 192}) __builtin_prefetch(soon + offset);
    switch_stack(&contexts_[from], contexts_[to]);
#else
    ::swapcontext(&contexts_[from], &contexts_[to]);
#endif
  }

  const std::size_t thread;

 private:
  void (*body_)();
  std::shared_ptr<void> stacks_;
#if defined(__x86_64__)
  std::vector<void*> contexts_;
#else
  std::vector<ucontext_t> contexts_;
#endif
};

}  // namespace cldyno
