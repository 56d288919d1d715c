// Rewriting a kernel's LLVM text, so that it reports each access and each block that it runs.
#pragma once

#include "model/trace.hpp"
#include "simulator/builtins.hpp"

namespace cldyno {

struct CountedLoop {
  Site place;
  std::size_t header = 0;  // counters
  std::vector<std::size_t> back_edges;
};

// What the numbers in the reports stand for.
struct Instruments {
  std::vector<Site> sites = std::vector<Site>(Event::first_site);
  std::vector<Operations> counters;  // the work behind one count of each
  std::vector<CountedLoop> loops;
  bool has_barrier = false;
};

// Returns text that compiles for the host.
std::string instrument(const std::string& llvm, const Builtins& builtins, Instruments& instruments);

}  // namespace cldyno
