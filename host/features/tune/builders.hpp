// Compiling configurations ahead, each builder with a worker of its own.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include "engine/session.hpp"

namespace cldyno {

using RunnerFactory = std::function<std::unique_ptr<Runner>()>;

class Builders {
 public:
  Builders(RunnerFactory make_runner, const Device& device);
  Builders(const Builders&) = delete;
  Builders& operator=(const Builders&) = delete;
  ~Builders();

  [[nodiscard]] std::size_t count() const { return count_; }

  // Configurations that differ only in values that the source never reads share one
  // build.
  std::shared_future<Prebuilt> compile(const Execution& execution);
  // A driver that compiles for each work-group size does so at a launch, and passes the code on
  // through its cache. Asking for a binary would have it compile a general version too.
  std::shared_future<Prebuilt> launch(const Plan& plan);
  // Drops the builds that have not begun.
  void cancel();
  // Lets each worker end once nothing is left to build. On a GPU that takes a while.
  void retire();
  // Waits for the builds under way, and ends the workers. The binaries stay.
  void stop();

 private:
  std::shared_future<Prebuilt> submit(const std::function<Prebuilt(Runner&)>& work);
  void join();
  // Opens the device once that is worth its time. Returns false if the work has ended before then.
  bool open_in_turn(Runner& runner, std::size_t number);
  void serve(std::size_t number);
  [[nodiscard]] bool is_over() const { return retiring_ && queue_.empty(); }

  RunnerFactory make_runner_;
  Placement placement_;
  bool on_cpu_;
  std::size_t count_;
  std::map<Program, std::shared_future<Prebuilt>> builds_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::packaged_task<Prebuilt(Runner&)>> queue_;
  bool retiring_ = false, opening_ = false;
  std::size_t opened_ = 0;
  double build_seconds_ = 0.1;  // of the latest build
  std::vector<std::thread> threads_;
};

}  // namespace cldyno
