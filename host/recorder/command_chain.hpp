// Commands of the recorder's own, which run one after another in the application's queue.
//
// Enqueueing them never blocks. The first waits for what a launch of the application waits for, and
// that launch may wait for the chain. This orders no two of the application's commands that were
// not ordered before, so it cannot deadlock on a user event.
#pragma once

#include <vector>

#include "recorder/driver_call.hpp"

namespace cldyno::recorder {

class CommandChain {
 public:
  CommandChain(const Api& driver, cl_command_queue handle, WaitList first_waits)
      : api(driver), queue(handle), given_(first_waits) {}
  CommandChain(const CommandChain&) = delete;
  CommandChain& operator=(const CommandChain&) = delete;

  // Takes a command's arguments between its queue and its wait list. Once the driver has refused a
  // command, this does nothing.
  void enqueue(auto command, auto... arguments) {
    if (status != CL_SUCCESS) return;
    const WaitList after = events.empty() ? given_ : WaitList{1, &last_};
    cl_event event = nullptr;
    status = command(queue, arguments..., after.count, after.events, &event);
    if (status == CL_SUCCESS) follow(event);
  }

  // Makes another command the last one, and takes over one reference to its event.
  void follow(cl_event event) { events.emplace_back(last_ = event, api.clReleaseEvent); }

  [[nodiscard]] cl_event last() const { return last_; }

  // Returns what the application's launch is to wait for. It keeps its own events, since not every
  // driver passes a failure down a chain.
  WaitList launch_waits() {
    if (last_ == nullptr) return given_;
    launch_waits_.assign(given_.events, given_.events + given_.count);
    launch_waits_.push_back(last_);
    return {static_cast<cl_uint>(launch_waits_.size()), launch_waits_.data()};
  }

  const Api& api;
  cl_command_queue queue;
  cl_int status = CL_SUCCESS;  // of the first command that the driver refused
  // These must be kept until the last has ended. PoCL 3 aborts if a released event is cancelled.
  std::vector<Owned<cl_event>> events;

 private:
  WaitList given_;
  cl_event last_ = nullptr;
  std::vector<cl_event> launch_waits_;
};

}  // namespace cldyno::recorder
