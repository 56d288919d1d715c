// Timing a sample of launches, on a simulated GPU whose true times are known, and choosing one to
// capture. The recorder is no part of the program, so its files are compiled here.
#include "recorder/sampling.cpp"        // NOLINT(bugprone-suspicious-include)
#include "recorder/capture_choice.cpp"  // NOLINT(bugprone-suspicious-include)

#include "features/record/ledger.hpp"
#include "helpers/made_up_log.hpp"
#include "helpers/scratch.hpp"
#include "recorder/queue_gate.hpp"

namespace cldyno {
namespace {

// A launch takes the host 4 us, or 12 with an event. Kernels are numbered from 1.
class SimulatedQueue {
 public:
  explicit SimulatedQueue(std::uint32_t seed) : sampler_(seed) {
    for (std::uint32_t kernel = 1; kernel < times_.size(); ++kernel)
      log_.add(recorder::Record::kernel, recorder::KernelRecord{kernel, 7}, std::to_string(kernel));
  }

  void launch(std::uint32_t kernel, double seconds) {
    const auto [is_timed, odds] = sampler_.choose(times_.at(kernel), pace_.pitch());
    recorder::CommandRecord command{};
    command.kernel = kernel;
    command.is_timed = command.adds_event = is_timed ? 1 : 0;
    command.called = MadeUpLog::at(host_);
    pace_.count(host_);
    command.returned = MadeUpLog::at(host_ += is_timed ? 12e-6 : 4e-6);
    log_.add(recorder::Record::launched,
             recorder::LaunchRecord{command, 1, 0, recorder::Function::clEnqueueNDRangeKernel});
    const double start = std::max(host_, device_) + 1e-6;
    device_ = start + seconds;
    true_seconds[std::to_string(kernel)] += seconds;
    if (is_timed) {
      pending_.push_back({command, sampler_.close(), host_, start, seconds, odds});
    } else {
      sampler_.skip(times_.at(kernel), kernel, host_);
    }
  }

  void finish() {
    const double began = host_;
    host_ = std::max(host_, device_) + 5e-6;
    log_.call(recorder::Function::clFinish, recorder::Role::wait, began, host_);
    for (const auto& [command, before, enqueued, start, seconds, odds] : pending_) {
      place(before, enqueued, start);
      sampler_.note_end(start + seconds);
      const double tail = sampler_.take(times_.at(command.kernel), seconds);
      log_.add(recorder::Record::completed,
               recorder::CompletionRecord{command, command.called, 0, MadeUpLog::at(start),
                                          MadeUpLog::at(start + seconds), static_cast<float>(odds),
                                          static_cast<float>(tail)});
    }
    pending_.clear();
    place(sampler_.close(), began, host_);
  }

  Application summed() {
    Ledger ledger(MadeUpLog::origin, 10);
    ledger.read("process", log_.bytes);
    return ledger.summarise(host_, report);
  }

  std::map<std::string, double> true_seconds;
  Report report;

 private:
  struct Timed {
    recorder::CommandRecord command;
    recorder::Stretch before;
    double enqueued, start, seconds, odds;
  };

  void place(const recorder::Stretch& stretch, double next_enqueued, double next_start) {
    if (stretch.commands == 0) return;
    const auto [start, end, delay, delayer] = sampler_.place(stretch, next_enqueued, next_start);
    sampler_.note_end(end);
    log_.add(recorder::Record::untimed,
             recorder::UntimedRecord{MadeUpLog::origin + start, MadeUpLog::origin + end,
                                     static_cast<float>(stretch.launch_seconds), 0,
                                     static_cast<float>(delay), stretch.launches, 0, 0, delayer});
  }

  MadeUpLog log_;
  recorder::QueueSampler sampler_;
  recorder::Pace pace_;
  std::array<recorder::LaunchTimes, 4> times_;
  std::vector<Timed> pending_;
  double host_ = 0, device_ = 0;
};

TEST_CASE("few short launches are timed, and every long one") {
  SimulatedQueue queue(1);
  for (int step = 1; step <= 50000; ++step) {
    queue.launch(1, 5e-6);
    if (step % 1000 == 0) queue.launch(2, 200e-6);
    if (step % 500 == 0) queue.finish();
  }
  const Application application = queue.summed();
  const Hotspot& brief = application.kernels.at(0);
  CHECK((brief.launches == 50000 && brief.timed + brief.estimated == 50000));
  CHECK(brief.timed < 50000 / 30);
  CHECK(brief.seconds == doctest::Approx(0.25).epsilon(0.005).scale(0));
  CHECK((application.kernels.at(1).timed == 50 && application.kernels.at(1).estimated == 0));
  // The events' cost is cldyno's own.
  CHECK(application.overhead_seconds ==
        doctest::Approx(8e-6 * static_cast<double>(brief.timed + 50)).epsilon(0.01).scale(0));
}

TEST_CASE("estimates are within 10% although launches are long at a period, or rarely") {
  for (const auto& [period, periodic, distance, rare] : {std::tuple(16, 100e-6, 2000U, 5e-3),
                                                         {64, 300e-6, 4000U, 20e-3},
                                                         {100, 60e-6, 500U, 300e-6}}) {
    for (std::uint32_t seed = 1; seed <= 5; ++seed) {
      SimulatedQueue queue(seed);
      std::mt19937 random(seed);
      for (int step = 1; step <= 20000; ++step) {
        queue.launch(1, step % period == 0 ? periodic : 5e-6);
        queue.launch(2, random() % distance == 0 ? rare : 5e-6);
        queue.launch(3, 3e-6 + 1e-6 * static_cast<double>(random() % 5));
        if (step % 100 == 0) queue.finish();
      }
      for (const Hotspot& kernel : queue.summed().kernels) {
        const double ratio = kernel.seconds / queue.true_seconds.at(kernel.name);
        const auto tried = fmt::format("period {}, seed {}, kernel {}", period, seed, kernel.name);
        CHECK_MESSAGE(std::abs(ratio - 1) < 0.1, tried);
      }
    }
  }
}

TEST_CASE("a single long launch that was not timed gets a note, and no kernel is blamed") {
  SimulatedQueue queue(1);
  for (int step = 1; step <= 20000; ++step) {
    queue.launch(1, 5e-6);
    queue.launch(2, step == 15000 ? 20e-3 : 5e-6);
    if (step % 100 == 0) queue.finish();
  }
  for (const Hotspot& kernel : queue.summed().kernels)
    CHECK(kernel.seconds == doctest::Approx(0.1).epsilon(0.01).scale(0));
  check_has(queue.report.notices.at(0), {"were delayed by", "--every-launch"});
}

TEST_CASE("the true total mostly lies within the stated uncertainty") {
  int within = 0;
  for (std::uint32_t seed = 1; seed <= 40; ++seed) {
    SimulatedQueue queue(seed);
    std::mt19937 random(seed);
    for (int step = 1; step <= 5000; ++step) {
      queue.launch(1, 3e-6 + 1e-6 * static_cast<double>(random() % 5));
      if (step % 100 == 0) queue.finish();
    }
    const Hotspot kernel = queue.summed().kernels.at(0);
    REQUIRE((kernel.estimated > 0 && kernel.uncertainty_seconds < 0.1 * kernel.seconds));
    if (std::abs(kernel.seconds - queue.true_seconds.at("1")) <= kernel.uncertainty_seconds)
      ++within;
  }
  CHECK(within >= 35);
}

// Offers each launch in turn, and returns the chosen number and the number of tries.
std::pair<std::uint64_t, int> choice_among(
    const std::function<recorder::CaptureChoice::Candidate(std::uint64_t)>& launch_of) {
  recorder::CaptureChoice choice;
  int tries = 0;
  for (std::uint64_t number = 1; number <= 5000; ++number) {
    const auto launch = launch_of(number);
    if (choice.decide(number, launch.work_items).need != recorder::CaptureChoice::Need::none) {
      choice.settle(launch);
      ++tries;
    }
    choice.take_time(launch.seconds);
  }
  return {choice.chosen(), tries};
}

TEST_CASE("a capture is of a launch that changes memory and is not far smaller than the others") {
  using Launch = recorder::CaptureChoice::Candidate;
  CHECK(choice_among([](auto n) { return Launch{n, 64, 1e-3, true}; }) == std::pair(1UL, 1));
  CHECK(choice_among([](auto n) { return Launch{n, 64, 1e-3, n > 2}; }).first == 3);
  CHECK(choice_among([](auto n) {
          return Launch{n, n < 50 ? 64U : 4096U, 1e-3, true};
        }) == std::pair(50UL, 2));
  CHECK(choice_among([](auto n) { return Launch{n, 64, n < 3 ? 1e-5 : 1e-2, true}; }).first >= 3);
  CHECK(choice_among([](auto n) { return Launch{n, 64, 1e-3, false}; }).second == 16);
}

TEST_CASE("a capture waits for another thread's slow enqueue, but not for its blocking call") {
  for (const bool is_blocking : {false, true}) {
    recorder::QueueGate gate;
    std::atomic<bool> is_inside = false;
    std::atomic<bool> is_closed = false;
    const std::jthread other([&] {
      const recorder::QueueGate::Passage passage(&gate, is_blocking);
      is_inside = true;
      is_inside.notify_one();
      if (is_blocking) return is_closed.wait(false);
      std::this_thread::sleep_for(std::chrono::milliseconds(400));
      is_inside = false;
    });
    is_inside.wait(false);
    gate.close();
    CHECK(is_inside == is_blocking);
    CHECK(gate.open());
    is_closed = true;
    is_closed.notify_one();
  }
}

}  // namespace
}  // namespace cldyno
