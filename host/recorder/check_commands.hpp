// Enqueueing a check: the application's kernel and its replacement, each on copies of the memory.
//
// All of it comes before the application's own launch, and writes none of the application's memory.
// So nothing that the application does after its launch can disturb a check, or has to wait for
// one.
#pragma once

#include "recorder/command_chain.hpp"
#include "recorder/twins.hpp"

namespace cldyno::recorder {

// Returns what a check of the launch counts against the limit for captures.
std::uint64_t room_for_check(const LaunchMemory& memory);

// The file must stay mapped until the slot has a verdict.
struct PostedCheck {
  CheckSlot* slot = nullptr;
  Mapping file;
  std::vector<Owned<cl_event>> events{};
  bool has_copies = false;  // a driver may allocate them only when a command needs them
};

struct CheckRequest {
  const Replacement& replacement;
  const TwinLaunch& twin;
  const LaunchMemory& memory;
  const std::vector<Mark>& marks;
  std::uint64_t number;  // of the launch
};

// Adds the check to the chain. It returns nothing, and enqueues nothing, if there is no room for
// the check's file or for its copies.
std::optional<PostedCheck> enqueue_check(CommandChain& chain, const Launch& launch,
                                         const CheckRequest& request);

}  // namespace cldyno::recorder
