// Choosing the launches to time. On NVIDIA an event costs about 8 us, and a short launch under 5.
//
// Launches are timed at random, each with a known chance, so that the totals can be estimated. A
// sample would miss a rare long launch, but such a launch delays the next timed command. So each
// delay is measured. If several kernels could have caused one that matters, every launch is timed
// until a long one has been seen. Copies and fills on the device are sampled like launches.
//
// Times are seconds on the host's clock. Nothing here calls a driver or takes a lock.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace cldyno::recorder {

// LaunchTimes sums up the launches of one kernel with one geometry.
class LaunchTimes {
 public:
  // Counts a launch, and returns how many like it may go untimed for each that is timed.
  // `all_seconds` is the time of all kernels so far.
  double count_launch(double all_seconds);
  // Takes a launch's time, and returns its tail: the part beyond a typical launch, if it is far
  // longer than one.
  double take(double seconds);

  [[nodiscard]] double typical_seconds() const { return typical_; }

  double last_skipped = 0;  // when the last untimed one was enqueued

 private:
  double launches_ = 0, timed_ = 0;
  double typical_ = 0;
  double sum_ = 0, squares_ = 0;  // of the times without their tails
  double tails_ = 0;
};

// Pace follows the mean time between a process's commands.
class Pace {
 public:
  void count(double now);
  [[nodiscard]] double pitch() const { return pitch_; }

 private:
  double last_ = 0, pitch_ = 0;
};

// A Stretch is the untimed commands between two timed ones of a queue.
struct Stretch {
  std::uint32_t commands = 0, launches = 0;
  std::uint32_t only_kernel = 0;  // the id of all those launches' kernel, or 0
  bool is_held = false;           // it, or the command after it, may have waited for an event
  double first_enqueued = 0;
  double launch_seconds = 0, copy_seconds = 0;  // the commands' typical times, summed
  double with_gaps = 0;     // both, with the time that the device takes between commands
  double earliest_end = 0;  // if each launch had started as soon as it was enqueued
};

// A QueueSampler chooses for one in-order queue.
class QueueSampler {
 public:
  explicit QueueSampler(std::uint32_t seed) : random_(seed) {}

  struct Choice {
    bool is_timed = true;
    double odds = 0;  // against its being timed, which is how many untimed launches it stands for
  };
  Choice choose(LaunchTimes& times, double pitch);
  // Takes the time of a timed command, and returns its tail.
  double take(LaunchTimes& times, double seconds);

  // Adds an untimed command to the open stretch. The kernel of a copy is 0.
  void skip(LaunchTimes& times, std::uint32_t kernel, double enqueued);
  void hold() { open_.is_held = true; }
  // Call this for each timed command, and before a wait for the whole queue.
  Stretch close();
  // Notes that the application has an event for the last command, which is not timed.
  void mark(const void* event);
  // Call this before a wait for an event. It closes as much of the open stretch as that covers.
  Stretch close_at(const void* event);

  struct Placed {
    double start, end;
    double delay;           // the time that typical launches do not explain, or 0
    std::uint32_t delayer;  // the kernel that must have caused it, or 0
  };
  // Places a stretch in time, given when the command after it was enqueued and when that started.
  // For a wait, those are its start and its end.
  Placed place(const Stretch& stretch, double next_enqueued, double next_start);
  void note_end(double end) { last_end_ = end; }

  bool shares_device = false;  // with other work, which can cause any delay

 private:
  std::minstd_rand random_;
  Stretch open_;
  std::vector<std::pair<const void*, Stretch>> marks_;  // the open stretch as it was at each
  double last_end_ = 0;
  double gap_ = 0;  // it is negative where an event reports more than a launch takes in a batch
  double all_seconds_ = 0;
  double unexplained_ = 0;  // the delays with no known cause, less some of the tails seen since
  double unexplained_since_ = 0;
};

}  // namespace cldyno::recorder
