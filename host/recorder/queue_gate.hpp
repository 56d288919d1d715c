// Keeping other threads out of a queue: between a captured launch and its reads, and while the
// queue's profiling is off.
//
// Every wait here has an end, since a thread may be in a callback or in a blocking call that only
// the capturing thread can let go on.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace cldyno::recorder {

class QueueGate {
 public:
  // A thread holds a Passage while it enqueues a command.
  class Passage {
   public:
    Passage(QueueGate* gate, bool is_blocking) : gate_(gate), is_blocking_(is_blocking) {
      if (gate_ == nullptr) return;
      const auto enter = [&] {
        ++gate_->inside_;
        if (gate_->is_open_to_me()) return true;
        --gate_->inside_;
        return false;
      };
      if (!wait_until(enter, long_wait)) {
        ++gate_->inside_;
        gate_->was_forced_ = true;
      }
      if (is_blocking_) ++gate_->blocking_;
    }
    Passage(const Passage&) = delete;
    Passage& operator=(const Passage&) = delete;
    ~Passage() {
      if (gate_ == nullptr) return;
      if (is_blocking_) --gate_->blocking_;
      --gate_->inside_;
    }

   private:
    QueueGate* gate_;
    bool is_blocking_;
  };

  // Waits for other threads to leave. A blocking call may stay, since it enqueues before it waits.
  void close() {
    const auto take = [&] {
      std::thread::id none;
      return closer_.compare_exchange_strong(none, std::this_thread::get_id());
    };
    was_forced_ = !wait_until(take, long_wait);
    wait_until([&] { return inside_ == 0; }, std::chrono::milliseconds(200));
    if (!wait_until([&] { return inside_ == blocking_; }, long_wait)) was_forced_ = true;
  }

  // Closes the gate only if this thread's passage is the only one.
  bool try_close() {
    std::thread::id none;
    if (!closer_.compare_exchange_strong(none, std::this_thread::get_id())) return false;
    if (inside_ == 1) return true;
    closer_ = std::thread::id();
    return false;
  }

  // Returns whether the gate has kept all other threads out.
  bool open() {
    const bool has_held = !was_forced_;
    std::thread::id me = std::this_thread::get_id();
    return closer_.compare_exchange_strong(me, {}) && has_held;
  }

 private:
  static constexpr std::chrono::milliseconds long_wait{3000};

  static bool wait_until(const auto& is_done, std::chrono::milliseconds most) {
    if (is_done()) return true;
    for (const auto end = std::chrono::steady_clock::now() + most;
         std::chrono::steady_clock::now() < end;) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
      if (is_done()) return true;
    }
    return false;
  }

  [[nodiscard]] bool is_open_to_me() const {
    const std::thread::id closer = closer_;
    return closer == std::thread::id() || closer == std::this_thread::get_id();
  }

  std::atomic<int> inside_ = 0, blocking_ = 0;
  std::atomic<std::thread::id> closer_;
  std::atomic<bool> was_forced_ = false;
};

}  // namespace cldyno::recorder
