#include "features/tune/builders.hpp"

namespace cldyno {
namespace {

// A worker keeps every program that it has built.
constexpr int builds_per_worker = 200;
// A GPU's driver opens and closes one context at a time, at over 0.1 s each. So another builder is
// opened only while each of the others has this much work waiting.
constexpr double least_backlog_seconds = 0.3;

std::size_t builders_for(const Device& device) {
  if (!device.is_opencl()) return 1;
  if (device.type == DeviceType::cpu) return static_cast<std::size_t>(std::min(usable_cores(), 8));
  // Timing a GPU needs a core that no builder disturbs, and each context takes some hundred MB.
  const std::int64_t by_memory = std::clamp<std::int64_t>(device.memory_bytes >> 31, 4, 16);
  return static_cast<std::size_t>(std::clamp<std::int64_t>(usable_cores() - 1, 1, by_memory));
}

Outcome run_quietly(Runner& runner, const Job& job) {
  return runner.run(job, [](const Progress&) {});
}

}  // namespace

Builders::Builders(RunnerFactory make_runner, const Device& device)
    : make_runner_(std::move(make_runner)),
      placement_{device.index, true},
      on_cpu_(device.type == DeviceType::cpu),
      count_(builders_for(device)) {}

Builders::~Builders() { stop(); }

std::shared_future<Prebuilt> Builders::compile(const Execution& execution) {
  Program program = execution.plan().programs.front();
  for (const std::string& name : execution.prepared().unread_defines) program.defines.erase(name);
  if (const auto known = builds_.find(program); known != builds_.end()) return known->second;
  const BuildJob job{placement_, program, execution.configuration().timeout_seconds};
  const bool takes_binary = !execution.device().driver_traits.compiles_per_local_size;
  return builds_[program] = submit([job, takes_binary](Runner& runner) {
           Prebuilt built{*job.program,
                          OutcomeOf<BuildResult>(
                              run_quietly(runner, takes_binary ? Job{CompileJob{job}} : Job{job}))};
           if (const auto* compiled = std::get_if<CompileResult>(&built.outcome.result)) {
             static_cast<BuildResult&>(built.outcome) = compiled->built;
             built.code = precompiled(built.code, Route::binary, compiled->binary.payload, {});
           }
           built.code.signature = built.outcome.entries;
           return built;
         });
}

std::shared_future<Prebuilt> Builders::launch(const Plan& plan) {
  return submit([job = Job{StartJob{plan}}](Runner& runner) {
    return Prebuilt{{}, OutcomeOf<BuildResult>(run_quietly(runner, job))};
  });
}

std::shared_future<Prebuilt> Builders::submit(const std::function<Prebuilt(Runner&)>& work) {
  if (retiring_) join();
  const std::lock_guard lock(mutex_);
  auto& task = queue_.emplace_back(work);
  if (threads_.size() < count_) threads_.emplace_back(&Builders::serve, this, threads_.size());
  wake_.notify_all();
  return task.get_future();
}

void Builders::cancel() {
  {
    const std::lock_guard lock(mutex_);
    queue_.clear();
  }
  std::erase_if(builds_, [](const auto& build) {
    try {
      if (build.second.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
        build.second.get();
      return false;
    } catch (const std::exception&) {
      return true;  // it was still waiting its turn
    }
  });
  wake_.notify_all();
}

void Builders::retire() {
  const std::lock_guard lock(mutex_);
  retiring_ = true;
  wake_.notify_all();
}

void Builders::stop() {
  cancel();
  retire();
  join();
}

void Builders::join() {
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
  retiring_ = false;
  opened_ = 0;
}

bool Builders::open_in_turn(Runner& runner, std::size_t number) {
  std::unique_lock lock(mutex_);
  const auto wait_until = [&](const auto& may_go) {
    wake_.wait(lock, [&] {
      const double backlog = static_cast<double>(queue_.size()) * build_seconds_;
      return is_over() ||
             (may_go() && backlog > least_backlog_seconds * static_cast<double>(opened_));
    });
    return !is_over();
  };
  const auto unlocked = [&](const auto& work) {
    lock.unlock();
    try {
      work();
    } catch (const Error&) {
      // The first build fails likewise, and reports it.
    }
    lock.lock();
  };
  // Loading the drivers can overlap with another builder's turn.
  if (!wait_until([&] { return number <= opened_ + 2; })) return false;
  unlocked([&] { runner.devices(); });
  if (!wait_until([&] { return !opening_; })) return false;
  opening_ = true;
  unlocked([&] { run_quietly(runner, {BuildJob{placement_}}); });
  opening_ = false;
  ++opened_;
  wake_.notify_all();
  return true;
}

// A worker dies with the thread that started it, so the thread lasts.
void Builders::serve(std::size_t number) {
  const auto runner = make_runner_();
  if (!on_cpu_ && !open_in_turn(*runner, number)) return;
  for (int done = 1;; ++done) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return retiring_ || !queue_.empty(); });
    if (is_over()) return;
    auto task = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    const double start = now_seconds();
    task(*runner);
    const double seconds = now_seconds() - start;
    if (done % builds_per_worker == 0) runner->release();
    lock.lock();
    build_seconds_ = seconds;
    wake_.notify_all();
  }
}

}  // namespace cldyno
