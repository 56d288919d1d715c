// What an instrumented run of one step has counted and simulated.
#pragma once

#include <optional>
#include <vector>

#include "model/access.hpp"
#include "model/device.hpp"

namespace cldyno {

constexpr std::int64_t cpu_line_bytes = 64;

// A SimulatedMachine describes the hardware that the cache simulation models.
struct SimulatedMachine {
  std::vector<Cache> caches;
  std::int64_t units = 1;
  std::int64_t warp = 0;             // work-items in lockstep; 0 for a CPU
  std::int64_t groups_per_unit = 1;  // work-groups resident on a GPU's core
  HardwareTraits hardware{};
  bool cold = false;
  double seconds = 0;  // the time limit, after which the rest is extrapolated
};

enum class Pattern { unknown, uniform, unit, strided, random };

struct Stride {
  Pattern pattern = Pattern::unknown;
  std::int64_t bytes = 0;  // if it is strided
  bool operator==(const Stride&) const = default;
};

// A LineAccess sums the accesses of one source line that have the same kind, size, buffer and
// pattern.
struct LineAccess {
  Site site;
  std::string buffer;  // empty for local memory
  double count = 0;
  Stride across_items, along_loop;
  double run_length = 0;   // consecutive executions by one work-item
  double moved_bytes = 0;  // the lines that a CPU's L1 fetches for them, or a GPU's sectors
  std::optional<bool> coalesced;
  // A GPU's local memory serves a warp in passes. The conflicts are the passes that only occur
  // because lanes want different words of one bank.
  double bank_passes = 0, bank_conflicts = 0;

  [[nodiscard]] double bytes() const { return count * static_cast<double>(site.bytes); }
  // This is 32 for a 32-way bank conflict, and 1 for none.
  [[nodiscard]] double conflict_factor() const {
    return bank_passes > 0 ? bank_passes / (bank_passes - bank_conflicts) : 1;
  }
};

// Instructions are counted for each work-item, and for each lane of a vector.
struct LineWork {
  std::string file;
  std::int64_t line = 0;
  double instructions = 0;
  // On a GPU, work-items sit out this many instructions of their warps after they part at this
  // line.
  double idle_instructions = 0;
};

struct Loop {
  std::string file;
  std::int64_t line = 0;
  double entries = 0, trips = 0;  // `trips` is the mean number of iterations per entry
};

// A call of sin, exp or the like counts as this many FLOPs, about those of a polynomial.
constexpr int elementary_flops = 20;
// An integer division by a variable takes about this many instructions.
constexpr int division_instructions = 20;

struct Operations {
  double flops = 0, double_flops = 0;  // `flops` includes `double_flops`
  double float_instructions = 0;
  double index_operations = 0, index_divisions = 0;  // integer work that goes into addresses
  double integer_operations = 0;                     // all other integer work
  double barriers = 0;
  double private_accesses = 0;  // to arrays that the compiler could not keep in registers

  void add(const Operations& other, double times) {
    for (const auto member :
         {&Operations::flops, &Operations::double_flops, &Operations::float_instructions,
          &Operations::index_operations, &Operations::index_divisions,
          &Operations::integer_operations, &Operations::barriers, &Operations::private_accesses})
      this->*member += other.*member * times;
  }
};

// A Flow counts the bytes moved between a level of memory and the next one nearer the cores.
struct Flow {
  double read = 0, written = 0;

  void add(const Flow& other, double times = 1) {
    read += other.read * times;
    written += other.written * times;
  }
};

// The text reads like "mine.cl:12".
inline std::string line_text(const std::string& file, std::int64_t line) {
  return file.substr(file.rfind('/') + 1) + ":" + std::to_string(line);
}

struct SourceText {
  std::string file, text;
};

template <class T>
double sum_of(const std::vector<T>& items, double T::*member) {
  double sum = 0;
  for (const T& item : items) sum += item.*member;
  return sum;
}

struct Trace {
  Operations operations;
  double loads = 0, stores = 0, local_bytes = 0;
  std::vector<LineAccess> accesses;
  std::vector<Loop> loops;
  std::vector<Flow> flows;      // for each cache, then DRAM
  double compulsory_bytes = 0;  // each value that is used, moved once each way
  double busy_units = 0;
  double simulated_fraction = 1;    // of the accesses
  std::vector<SourceText> sources;  // of the accesses and the loops
  std::vector<LineWork> lines;      // of an OpenCL kernel
  double warp_instructions = 0;     // that a GPU issues, each for a whole warp

  // Returns the sum of a member over the lines, or over the accesses.
  [[nodiscard]] double total(double LineWork::*member) const { return sum_of(lines, member); }
  [[nodiscard]] double total(double LineAccess::*member) const { return sum_of(accesses, member); }
};

}  // namespace cldyno
