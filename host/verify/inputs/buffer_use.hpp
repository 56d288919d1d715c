// What the launches of a plan do with the values of its buffers, which decides what other values
// they can be given.
#pragma once

#include <functional>
#include <optional>

#include "model/plan.hpp"
#include "toolchain/llvm/data_flow.hpp"

namespace cldyno {

struct BufferUse {
  std::set<std::string> read;
  std::set<std::string> indices;  // their values may decide an address, or how long a loop runs
  std::set<std::string> tested;   // their values are compared or clamped somewhere
  std::set<std::string> signed_operands;  // their values reach arithmetic that must not overflow
  // These of `indices` do nothing but index other buffers. Each has the shortest one's length.
  std::map<std::string, std::int64_t> index_limits;
};

// This returns where the values of a launch's arguments go, or null if that cannot be traced.
using FlowOfLaunch = std::function<const DataFlow*(const Launch&)>;

// Follows values through these launches. It returns nothing if any of them cannot be traced.
std::optional<BufferUse> buffer_use(const Plan& plan, const std::vector<Launch>& launches,
                                    const FlowOfLaunch& flow_of);

}  // namespace cldyno
