// Reading a launch's memory before and after it, for a capture.
//
// The launch waits for the first reads, and the later reads wait for the launch.
#pragma once

#include "recorder/command_chain.hpp"
#include "recorder/command_times.hpp"
#include "recorder/launch_description.hpp"

namespace cldyno::recorder {

using EventCallback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

class Snapshot {
 public:
  // Enqueues the reads before the `number`th launch. It returns null if that launch is not wanted,
  // if another process has taken it, or if it cannot be captured. Otherwise no other thread
  // enqueues in the queue until finish().
  static std::shared_ptr<Snapshot> begin(const Api& api, cl_command_queue queue,
                                         const TrackedKernel& kernel, const Geometry& geometry,
                                         std::uint64_t number, WaitList waits);
  // Returns what the launch is to wait for.
  WaitList waits() { return chain_.launch_waits(); }
  // Enqueues the reads after the launch, whose event is null if the driver refused it.
  static void finish(const std::shared_ptr<Snapshot>& snapshot, cl_event launch);
  // Call this once the launch is tracked, since commands are tracked in their order.
  void time_later_reads();

  // Ends the snapshots whose reads have ended. After a wait the application may go on to change or
  // free a launch's memory, so this then waits for the reads of the launches that have ended.
  static void settle_all(bool after_wait);
  // A callback may do the same. If the event is a captured launch's, this has the callback called
  // after the last read, and returns true.
  static bool delay_callback(cl_event event, EventCallback callback, void* data);
  // Returns the list with the last read added for each captured launch in it, or nothing if there
  // is none. `kept` keeps those events alive.
  static std::vector<cl_event> extend(WaitList waits, std::vector<std::shared_ptr<Snapshot>>& kept);

  Snapshot(const Api& api, cl_command_queue queue, const TrackedKernel& kernel,
           std::uint64_t number, WaitList waits);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

 private:
  bool prepare(const TrackedKernel& kernel, const Geometry& geometry);
  [[nodiscard]] std::uint64_t bytes() const;
  bool has_room_to_speculate();
  bool reserve_files();
  void give_up_room();
  void time_reads(std::size_t first);
  void offer_to_choice();
  // Removes the files of the kernel's `number`th launch, unless the user has named it.
  void drop(std::uint64_t number) const;
  void read_regions(bool after);
  void read_region(const Region& region, char* target);
  [[nodiscard]] bool has_failed() const;
  bool settle(bool after_wait);

  const Api& api_;
  CommandChain chain_;
  std::shared_ptr<TrackedQueue> queue_;
  SharedKernel& kernel_;
  std::vector<std::uint64_t> wanted_;
  CaptureChoice::Candidate candidate_;
  CaptureChoice::Need need_ = CaptureChoice::Need::none;
  std::uint64_t speculative_bytes_ = 0;
  std::uint64_t reads_called_ = 0;
  std::size_t later_reads_ = 0;  // the place of the first among the chain's events
  std::string stem_, folder_, problem_;
  std::vector<Region> regions_;
  std::vector<Mapping> before_, after_;
  std::vector<Owned<cl_event>> awaited_;  // the application's wait list
  cl_event launch_ = nullptr;
};

}  // namespace cldyno::recorder
