#include "support/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

#include "support/process.hpp"

namespace cldyno {
namespace {

// The helper threads live as long as the process, because starting them would cost more than many
// of the loops do.
class Helpers {
 public:
  // Runs `work` on this thread and on `count` others.
  void run(std::int64_t count, const std::function<void()>& work) {
    for (; started_ < count; ++started_) std::thread([this] { serve(); }).detach();
    std::unique_lock lock(mutex_);
    work_ = &work;
    wanted_ = unfinished_ = count;
    lock.unlock();
    wake_.notify_all();
    work();
    lock.lock();
    done_.wait(lock, [this] { return unfinished_ == 0; });
  }

 private:
  void serve() {
    use_all_cores();
    std::unique_lock lock(mutex_);
    for (;;) {
      wake_.wait(lock, [this] { return wanted_ > 0; });
      --wanted_;
      lock.unlock();
      (*work_)();
      lock.lock();
      if (--unfinished_ == 0) done_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable wake_, done_;
  const std::function<void()>* work_ = nullptr;
  std::int64_t started_ = 0, wanted_ = 0, unfinished_ = 0;
};

}  // namespace

void parallel_for(std::int64_t count, std::int64_t grain,
                  const std::function<void(std::int64_t, std::int64_t)>& body) {
  std::atomic<std::int64_t> next = 0;
  std::once_flag first_failure;
  std::exception_ptr failure;
  static auto& helpers = *new Helpers;  // never destroyed, since its threads never end
  const auto pieces = (count + grain - 1) / grain;
  helpers.run(std::clamp<std::int64_t>(pieces, 1, usable_cores()) - 1, [&] {
    try {
      for (auto begin = next.fetch_add(grain); begin < count; begin = next.fetch_add(grain)) {
        body(begin, std::min(count, begin + grain));
      }
    } catch (...) {
      next = count;
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void on_threads(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    threads.push_back(std::async(std::launch::async, body, i));
  for (auto& thread : threads) thread.get();
}

}  // namespace cldyno
