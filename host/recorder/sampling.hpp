// Choosing the launches to time. On NVIDIA an event costs about 8 us, and a short launch under 5.
//
// Launches are timed at random, each with a known chance, so that the totals can be estimated. A
// sample would miss a rare long launch, but such a launch delays the next timed command. So each
// delay is measured, and one that matters has every launch timed for a while, to find its kernel.
//
// Times are seconds on the host's clock. Nothing here calls a driver or takes a lock.
#pragma once

#include <cstdint>
#include <random>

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

 private:
  double launches_ = 0, timed_ = 0;
  double typical_ = 0;
  double sum_ = 0, squares_ = 0;  // of the times without their tails
  double tails_ = 0;
};

// A Stretch is the untimed launches between two timed commands of a queue.
struct Stretch {
  std::uint32_t launches = 0;
  bool is_held = false;  // it, or the command after it, may have waited for an event
  double first_enqueued = 0;
  double seconds = 0;       // the launches' typical times, summed
  double with_gaps = 0;     // the same, with the time that the device takes between launches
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
  Choice choose(LaunchTimes& times, double now);

  // Adds an untimed launch to the open stretch.
  void skip(const LaunchTimes& times, double enqueued);
  void hold() { open_.is_held = true; }
  // Call this for each timed command, and before a wait for the whole queue.
  Stretch close();

  struct Placed {
    double start, end;
    double delay;  // the time that typical launches do not explain, or 0
  };
  // Places a stretch in time, given when the command after it was enqueued and when that started.
  // For a wait, those are its start and its end.
  Placed place(const Stretch& stretch, double next_enqueued, double next_start);
  void note_end(double end) { last_end_ = end; }

 private:
  std::mt19937 random_;
  Stretch open_;
  double last_launch_ = 0, pitch_ = 0;  // the second is the mean time between launches
  double last_end_ = 0;
  double gap_ = 0;  // it is negative where an event reports more than a launch takes in a batch
  double all_seconds_ = 0, delays_ = 0;
  double search_launches_ = 0;  // this many more are timed, to find the cause of the delays
};

}  // namespace cldyno::recorder
