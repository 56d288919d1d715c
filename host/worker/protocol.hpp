// The messages between cldyno and its workers. Both ends are the same program, so there are no
// versions. They use a descriptor of their own, since kernels print.
#pragma once

#include <optional>

#include "model/runner.hpp"

namespace cldyno {

constexpr const char* worker_command = "__worker";
constexpr int channel_descriptor = 3;
constexpr int heartbeat_descriptor = 4;

struct Query {
  bool wants_devices = false;  // if false, the worker runs `job`
  Job job;
};

struct Reply {
  Inventory inventory;
  Outcome outcome;
  Exit error_code = Exit::success;  // set for an Error that is not the kernel's fault
  std::string error;
};

// If the other end is gone, sending returns false and receiving returns nothing.
bool send_message(int channel, const Query& query);
bool send_message(int channel, const Reply& reply);
std::optional<Query> receive_query(int channel);
std::optional<Reply> receive_reply(int channel);

}  // namespace cldyno
