// One experiment, fully concrete: numbers, names and text, with no handles and no open questions.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/number.hpp"
#include "model/device.hpp"
#include "model/element.hpp"
#include "model/layout.hpp"

namespace cldyno {

// Where a plan runs. Plans with equal placements share a worker.
struct Placement {
  std::int64_t device = 0;
  bool opencl = false;
  std::int64_t threads = 0;  // 0: the whole device
  std::string partition{};   // "equally", "counts" or "numa", for a sub-device
  bool round_trip = false;   // buffers live on the host, and their transfers are timed
  bool mapped = false, out_of_order = false;  // kinds of round trip

  // NOLINTNEXTLINE(*-use-nullptr,*-implicit-bool-conversion): these fire on the generated body
  auto operator<=>(const Placement&) const = default;
};

struct Program {
  std::string path, source;  // OpenCL
  std::string source_hash;   // covers the includes
  std::string function;      // OpenMP
  std::map<std::string, std::string> defines;
  std::vector<std::string> include_folders;
  std::string options;
  bool flush_denormals = true;

  // NOLINTNEXTLINE(*-use-nullptr,*-implicit-bool-conversion): these fire on the generated body
  auto operator<=>(const Program&) const = default;
};

// A kernel function's argument, as declared.
struct Parameter {
  enum class Space { value, global, constant, local };
  std::string name;
  std::string type;  // without the pointer's star
  Space space = Space::value;
  bool read_only = false;
};

// A built kernel function's signature and needs.
struct Entry {
  std::string name;
  std::vector<Parameter> parameters;
  std::int64_t local_memory_bytes = 0;
  Shape required_local;
};

// Either an expression over `index` and other buffers, or a file.
struct Fill {
  std::string expression;
  std::string path;
  Shape file_shape;  // with as many axes as the buffer; those of length 1 are repeated
};

struct Buffer {
  std::string name;
  ElementType type;
  Layout layout;
  Fill fill;
  bool on_device = false;   // else it only feeds other buffers' fills
  bool written = false;     // a step may change it
  bool write_only = false;  // no step reads it, so only verification needs its fill

  [[nodiscard]] std::int64_t bytes() const { return layout.size * type.bytes(); }
  // As in a file: a vector's lanes are the last axis.
  [[nodiscard]] Shape file_shape() const;
};

struct Argument {
  std::string name;
  bool is_buffer = false;
  std::vector<std::uint8_t> bytes;  // of a scalar
};

struct Launch {
  std::string entry;
  Shape global, local;  // x first; no local size leaves it to the driver
  std::vector<Argument> arguments;
};

// A chunk's part of a buffer, in bytes.
struct Extent {
  std::int64_t offset = 0, own_bytes = 0;
  std::int64_t bytes = 0;  // with padding of the chunk's own
};

// An independent part of the problem, with buffers of its own.
struct Chunk {
  Launch launch;
  std::map<std::string, Extent> extents;
};

// A run from given inputs, whose outputs must match the reference's.
struct Check {
  std::string name;
  std::int64_t steps = 1;
  std::vector<Buffer> buffers;
};

struct Save {
  std::string buffer, path;
  // The plane of a volume that a picture shows; a negative position picks the strongest.
  char slice_axis = 'y';
  std::int64_t slice_position = -1;
};

struct Plan {
  Placement placement;
  Program program;
  std::map<std::string, Number> variables;
  std::vector<Buffer> buffers;
  Launch launch;
  std::vector<Chunk> chunks;  // of a round trip
  std::int64_t steps = 1;
  std::vector<std::string> swap;  // none, or two buffers

  std::string reference;
  std::vector<std::string> outputs;
  std::vector<Check> checks;
  double tolerance = 0;  // a step, as a share of the output's largest magnitude
  double ulp = 0;        // if not 0, this bounds each value's error instead

  std::vector<Save> saves;
  std::int64_t evict_bytes = 0;  // read before each sample, for cold caches
  double timeout_seconds = 60;
};

// The buffer must exist.
const Buffer& buffer_named(const std::vector<Buffer>& buffers, const std::string& name);

}  // namespace cldyno
