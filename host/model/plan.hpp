// One experiment, fully concrete: numbers, names and text, with no handles and no open questions.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "expr/number.hpp"
#include "model/device.hpp"
#include "model/element.hpp"
#include "model/layout.hpp"
#include "model/program.hpp"

namespace cldyno {

// How a device is divided to get a sub-device.
enum class Partition { none, equally, counts, numa };

// The names are in the order of Partition. That of `none` is empty.
std::vector<std::string> partition_names();
std::string name_of(Partition partition);

// Where a plan runs. Plans with equal placements share a worker.
struct Placement {
  std::int64_t device = 0;
  bool opencl = false;
  std::int64_t threads = 0;  // 0: the whole device
  Partition partition = Partition::none;
  bool end_to_end = false;  // buffers live on the host, and their transfers are timed
  bool mapped = false, out_of_order = false;  // kinds of round trip

  // NOLINTNEXTLINE(*-use-nullptr,*-implicit-bool-conversion): these fire on the generated body
  auto operator<=>(const Placement&) const = default;
};

// Either an expression over `index` and other buffers, or a file.
struct Fill {
  Expression expression{};
  std::string path{};
  Shape file_shape{};     // with as many axes as the buffer; those of length 1 are repeated
  bool reshaped = false;  // the file has the same values in C order, on other axes
};

struct Buffer {
  std::string name;
  ElementType type;
  Layout layout;
  Fill fill;
  bool on_device = false;   // else it only feeds other buffers' fills
  bool written = false;     // a step may change it
  bool write_only = false;  // no step reads it, so only verification needs its fill
  bool scratch = false;     // a kernel may leave anything in it
  std::string record{};     // the struct that each row holds, if any

  [[nodiscard]] std::int64_t bytes() const { return layout.size * type.bytes(); }
  // As in a file: a vector's lanes are the last axis.
  [[nodiscard]] Shape file_shape() const;
};

// What a launch passes for one parameter of its kernel.
struct Argument {
  // A scalar, a vector or a struct, in the device's representation.
  struct Bytes {
    std::vector<std::uint8_t> bytes;
  };
  // A number that changes. Its expression uses no name but `step`.
  struct PerStep {
    ElementType type;
    Expression expression;
  };
  struct BufferName {
    std::string name;
  };
  struct LocalMemory {
    std::int64_t bytes = 0;
  };

  // Returns the bytes of a value in this step, and none for memory.
  [[nodiscard]] std::vector<std::uint8_t> bytes_in(std::int64_t step) const;
  // Returns the name of the plan's buffer that is passed, or null.
  [[nodiscard]] const std::string* buffer() const;
  [[nodiscard]] std::int64_t local_bytes() const;

  std::string name;  // of the parameter
  std::variant<Bytes, PerStep, BufferName, LocalMemory> content;
};

// Launches that run once come before the first step or after the last, and are not timed.
enum class When { before, each_step, after };

struct Launch {
  std::size_t program = 0;  // among the plan's
  std::string entry;
  When when = When::each_step;
  Shape global, local;  // x first; no local size leaves it to the driver
  std::vector<Argument> arguments;
  Shape piece{};  // if set, it goes to the device in pieces of at most this size, by global offsets
};

// A chunk's part of a buffer, in bytes.
struct Extent {
  std::int64_t offset = 0, own_bytes = 0;
  std::int64_t bytes = 0;  // with padding of the chunk's own
};

// An independent part of the problem, with buffers of its own.
struct Chunk {
  std::vector<Launch> launches;
  std::map<std::string, Extent> extents;
};

// A run from given inputs, whose outputs must match the reference's.
struct Check {
  std::string name;
  std::int64_t steps = 1;
  std::vector<Buffer> buffers;
  std::vector<Buffer> expected{};  // filled from files, in place of the reference
};

struct Save {
  std::string buffer, path;
  // The plane of a volume that a picture shows; a negative position picks the strongest.
  char slice_axis = 'y';
  std::int64_t slice_position = -1;
  Shape picture_shape{};  // for a buffer of one axis
};

struct Plan {
  Placement placement;
  std::vector<Program> programs;  // the kernel under test comes first
  std::map<std::string, Number> variables;
  std::vector<Buffer> buffers;
  std::vector<Launch> launches;
  std::vector<Chunk> chunks;  // of a round trip
  std::int64_t steps = 1;
  std::vector<std::string> swap;  // none, or two buffers

  std::string reference;  // a native function's name, or the file of these launches
  std::vector<Launch> reference_launches;
  std::vector<Buffer> reference_buffers;  // if they are not the checks'
  std::vector<std::string> outputs;
  std::vector<Check> checks;
  // A step, as a share of the output's largest magnitude. By default it suits the type.
  std::optional<double> tolerance;
  double ulp = 0;  // if not 0, this bounds each value's error instead

  std::vector<Save> saves;
  bool draws = false;            // a small picture of the first output
  bool each_command = false;     // has its own span in the timeline
  std::int64_t evict_bytes = 0;  // read before each sample, for cold caches
  double timeout_seconds = 60;
  double patience_seconds = 0;  // if set, a lower limit for the launches of the kernel under test
};

// How many pieces it has along each axis.
Shape piece_counts(const Launch& launch);

// Returns the first launch in a step of the kernel under test, or null.
const Launch* main_launch(const Plan& plan);

// Whether a launch has the buffer as an argument.
bool takes_buffer(const std::vector<Launch>& launches, const std::string& name);

// Its own shape; but a flat buffer with an element for each work-item is a picture of the launch.
Shape picture_shape(const Plan& plan, const Buffer& buffer);

// The buffer must exist.
const Buffer& buffer_named(const std::vector<Buffer>& buffers, const std::string& name);

}  // namespace cldyno
