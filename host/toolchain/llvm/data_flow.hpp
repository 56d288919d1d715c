// Where the values that a kernel reads from its buffers end up, as clang's optimised code shows.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

namespace cldyno {

class LlvmModule;

// The numbers are the positions of a kernel function's parameters.
struct DataFlow {
  std::set<std::size_t> read;
  std::set<std::size_t> indices;  // their values may decide an address, or how long a loop runs
  std::set<std::pair<std::size_t, std::size_t>> copies;  // values of the first reach the second
  // Values of the first index the second as they are. Such a use does not count for `indices`.
  std::set<std::pair<std::size_t, std::size_t>> lookups;
  std::set<std::size_t> tested;           // their values are compared, clamped or masked somewhere
  std::set<std::size_t> signed_operands;  // their values reach arithmetic that must not overflow
};

// These are by kernel function.
using DataFlows = std::map<std::string, DataFlow>;

DataFlows data_flow_of(const LlvmModule& module);

// Flows are cached as text. Text that is damaged gives nothing.
std::string flows_text(const DataFlows& flows);
std::optional<DataFlows> parse_flows(const std::string& text);

}  // namespace cldyno
