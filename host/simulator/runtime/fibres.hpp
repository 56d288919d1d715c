// Functions that take turns on one thread, each with a stack of its own.
#pragma once

#include <csetjmp>
#include <memory>
#include <vector>

namespace cldyno {

// A fibre may be left unfinished, so its frames must need no destructors while it is suspended.
class Fibres {
 public:
  Fibres(std::size_t count, void (*body)());
  Fibres(const Fibres&) = delete;
  Fibres& operator=(const Fibres&) = delete;

  // These two return when the fibre has called suspend(), or when its body has returned.
  void start(std::size_t fibre) { run(fibre, states_[fibre].origin); }
  void resume(std::size_t fibre) { run(fibre, states_[fibre].suspended); }
  void suspend();

 private:
  struct State {
    std::jmp_buf origin, suspended;
  };

  void run(std::size_t fibre, std::jmp_buf& place);
  [[noreturn]] static void serve();

  void (*body_)();
  std::vector<State> states_;
  std::shared_ptr<void> stacks_;
  std::jmp_buf scheduler_{};
  std::size_t running_ = 0;
};

}  // namespace cldyno
