#include "features/tune/builders.hpp"

namespace cldyno {
namespace {

// A worker keeps every program that it has built.
constexpr int builds_per_worker = 200;

}  // namespace

Builders::~Builders() { stop(); }

std::shared_future<Prebuilt> Builders::compile(const Execution& execution) {
  Program program = execution.plan().programs.front();
  for (const std::string& name : execution.prepared().unread_defines) program.defines.erase(name);
  if (const auto known = builds_.find(program); known != builds_.end()) return known->second;
  Job job{execution.device().driver_traits.compiles_per_local_size ? Job::Kind::build
                                                                   : Job::Kind::compile,
          {}};
  job.plan.placement = {execution.device().index, true};
  job.plan.timeout_seconds = execution.configuration().timeout_seconds;
  job.plan.programs = {program};
  return builds_[program] = submit(job);
}

std::shared_future<Prebuilt> Builders::launch(const Plan& plan) {
  return submit({Job::Kind::start, plan});
}

std::shared_future<Prebuilt> Builders::submit(const Job& job) {
  const std::lock_guard lock(mutex_);
  auto& task = queue_.emplace_back([job](Runner& runner) {
    Prebuilt built{job.plan.programs.front(), runner.run(job, [](const Progress&) {})};
    const Outcome& outcome = built.outcome;
    built.code.signature = outcome.entries;
    if (job.kind == Job::Kind::compile)
      built.code = precompiled(built.code, Route::binary, outcome.binary.payload, outcome.entries);
    return built;
  });
  if (threads_.size() < count_) threads_.emplace_back(&Builders::serve, this);
  wake_.notify_one();
  return task.get_future();
}

void Builders::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
  queue_.clear();
  stopping_ = false;
  std::erase_if(builds_, [](const auto& build) {
    try {
      build.second.get();
      return false;
    } catch (const std::exception&) {
      return true;  // it was still waiting its turn
    }
  });
}

// A worker dies with the thread that started it, so the thread lasts.
void Builders::serve() {
  const auto runner = make_runner_();
  for (int done = 1;; ++done) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    if (stopping_) return;
    auto task = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    task(*runner);
    if (done % builds_per_worker == 0) runner->release();
  }
}

}  // namespace cldyno
