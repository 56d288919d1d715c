// Compiling configurations ahead, each builder with a worker of its own.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include "study/study.hpp"

namespace cldyno {

using RunnerFactory = std::function<std::unique_ptr<Runner>()>;

class Builders {
 public:
  Builders(RunnerFactory make_runner, std::size_t count)
      : make_runner_(std::move(make_runner)), count_(count) {}
  Builders(const Builders&) = delete;
  Builders& operator=(const Builders&) = delete;
  ~Builders();

  // The row is resolved. Rows that differ only in values that the source never reads share one
  // build.
  std::shared_future<Outcome> compile(const Row& row);
  // Waits for the builds under way, and ends the workers. The binaries stay.
  void stop();

 private:
  void serve();

  RunnerFactory make_runner_;
  std::size_t count_;
  std::map<Program, std::shared_future<Outcome>> builds_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::packaged_task<Outcome(Runner&)>> queue_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace cldyno
