// Rewriting a kernel's LLVM text, so that it reports each access and each block that it runs.
#pragma once

#include "model/trace.hpp"
#include "simulator/instrument/builtins.hpp"

namespace cldyno {

struct CountedLoop {
  Site place;
  std::size_t header = 0;  // this and `back_edges` index the counters
  std::vector<std::size_t> back_edges;
  bool tests_first = true;  // so the header runs once more than the body
};

// What one count of a counter stands for: a basic block, or an edge, which has no work and no rank.
struct CountedBlock {
  Operations operations;
  std::vector<std::pair<Site, double>> lines;  // the instructions of each source line
  double instructions = 0;                     // of all those lines
  Site branch;                                 // where the block ends
  std::optional<std::uint32_t> rank;           // a warp runs the lowest first
};

// Instruments says what the site and counter numbers that the instrumented code reports stand for.
struct Instruments {
  std::vector<Site> sites = std::vector<Site>(Event::first_site);
  std::vector<CountedBlock> counters;
  std::vector<CountedLoop> loops;
  std::size_t meetings = 0;  // calls that wait for other work-items
};

// Returns the instrumented LLVM text, and fills in `instruments`.
std::string instrument(const LlvmModule& module, const Builtins& builtins,
                       Instruments& instruments);

}  // namespace cldyno
