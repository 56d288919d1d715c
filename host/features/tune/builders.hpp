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
  Builders(RunnerFactory make_runner, std::size_t count)
      : make_runner_(std::move(make_runner)), count_(count) {}
  Builders(const Builders&) = delete;
  Builders& operator=(const Builders&) = delete;
  ~Builders();

  // Configurations that differ only in values that the source never reads share one
  // build.
  std::shared_future<Prebuilt> compile(const Execution& execution);
  // A driver that compiles for each work-group size does so at a launch, and passes the code on
  // through its cache. Asking for a binary would have it compile a general version too.
  std::shared_future<Prebuilt> launch(const Plan& plan);
  // Waits for the builds under way, and ends the workers. The binaries stay.
  void stop();

 private:
  std::shared_future<Prebuilt> submit(const Job& job);
  void serve();

  RunnerFactory make_runner_;
  std::size_t count_;
  std::map<Program, std::shared_future<Prebuilt>> builds_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::packaged_task<Prebuilt(Runner&)>> queue_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace cldyno
