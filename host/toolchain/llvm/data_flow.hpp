// Where the values that a kernel reads from its buffers end up, as clang's optimised code shows.
#pragma once

#include <map>
#include <set>
#include <string>

namespace cldyno {

class LlvmModule;

// The numbers are the positions of a kernel function's parameters.
struct DataFlow {
  std::set<std::size_t> read;
  std::set<std::size_t> indices;  // their values may decide an address, or how long a loop runs
  std::set<std::pair<std::size_t, std::size_t>> copies;  // values of the first reach the second
};

// Returns the flow of each kernel function.
std::map<std::string, DataFlow> data_flow_of(const LlvmModule& module);

}  // namespace cldyno
