// One configuration, fully resolved: numbers, names and text, with no handles and nothing left to
// decide.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/device.hpp"
#include "model/program.hpp"

namespace cldyno {

// A Partition says how a device is divided to get a sub-device.
enum class Partition { none, equally, counts, numa };
constexpr auto enum_names(Partition /*any*/) { return std::array{"", "equally", "counts", "numa"}; }

// A Placement says where a plan runs. Plans with equal placements share a worker.
struct Placement {
  std::int64_t device = 0;
  bool opencl = false;
  std::int64_t threads = 0;  // 0: the whole device
  Partition partition = Partition::none;
  bool end_to_end = false;  // buffers live on the host, and their transfers are timed
  bool mapped = false, out_of_order = false;  // kinds of end-to-end run
  bool simulated = false;                     // it runs in the checker's simulator, with no driver

  // NOLINTNEXTLINE(*-use-nullptr,*-implicit-bool-conversion): these fire on the generated body
  auto operator<=>(const Placement&) const = default;
};

constexpr Placement in_simulator{.simulated = true};

// A PixelConversion makes a buffer's elements from the pixels in a file.
struct PixelConversion {
  bool in_colour = false;  // a PNG keeps its channels and its depth
  Shape channels;          // the file's channel for each lane, or -1 for `opaque`
  double opaque = 1;
  double scale = 1;  // unless it is 1, the values of an integer type are rounded and saturated
};

// A Fill gives a buffer's initial values: an expression over `index` and other buffers, or a file.
struct Fill {
  Expression expression{};
  std::string path{};
  // This has as many axes as the buffer, and those of length 1 are repeated. It is empty for a
  // record array, which only the fields read.
  Shape file_shape{};
  bool reshaped = false;  // the file has the same values in C order, on other axes
  // A reference in another precision gets the values of the kernel under test: they are computed in
  // this type, and then converted to the buffer's.
  std::optional<Scalar> computed_as{};
  // Each value is then moved by a random fraction of itself, up to this one, to find how sensitive
  // the outputs are to rounding. The same seed with the opposite sign gives the opposite moves.
  double nudge = 0;
  std::uint64_t nudge_seed = 0;

  std::optional<PixelConversion> pixels{};  // for a file that holds an image
  // A struct's fields have fills of their own, which are written over this one. Each names its
  // field. One that is `inherited` keeps the values that the struct's fill gave it.
  std::vector<Fill> fields{};
  std::string field{};
  bool inherited = false;
  Shape record_offsets{};  // where a field's values are in each record of the file
};

struct Buffer {
  std::string name;
  ElementType type;
  Layout layout;
  Fill fill;
  bool on_device = false;   // else it only feeds other buffers' fills
  bool written = false;     // a step may change it
  bool write_only = false;  // no step should read it, so an end-to-end run does not upload it
  bool scratch = false;     // a kernel may leave anything in it
  std::string record{};     // the struct that each row holds, if any
  // If these are known, of a struct or of a packed pixel, it is compared field by field.
  std::vector<Field> fields{};
  std::optional<ImageFormat> format{};  // if its elements are pixels

  [[nodiscard]] std::int64_t bytes() const { return layout.size * type.bytes(); }
  // Returns the shape that the buffer has in a file, where a vector's lanes are the last axis.
  [[nodiscard]] Shape file_shape() const;
  // Returns whether its memory has the values of its file, with no halo, padding or unused lane.
  [[nodiscard]] bool is_dense() const {
    return layout.fold.empty() && bytes() == count_of(file_shape()) * size_of(type.scalar);
  }
  // Returns the coordinates of the scalar at `offset`, with the lane last if it holds vectors.
  [[nodiscard]] Shape position_of(std::int64_t offset) const;
  // Returns how many structs it holds, or else how many elements.
  [[nodiscard]] std::int64_t item_count() const {
    return layout.count() / (record.empty() ? 1 : layout.nx);
  }
  [[nodiscard]] std::int64_t item_bytes() const {
    return type.bytes() * (record.empty() ? 1 : layout.nx);
  }
  [[nodiscard]] ImageFormat image_format() const {
    return format.value_or(ImageFormat::usual_for(type));
  }
};

// An Argument is what a launch passes for one parameter of its kernel.
struct Argument {
  // Bytes holds a scalar, a vector or a struct, in the device's representation.
  struct Bytes {
    std::vector<std::uint8_t> bytes;
  };
  // PerStep is a number that changes from step to step. Its expression uses no name but `step`.
  struct PerStep {
    ElementType type;
    Expression expression;
  };
  struct BufferName {
    std::string name;
    std::int64_t offset_bytes = 0;  // if not 0, the kernel gets a sub-buffer from there to the end
    ImageKind image = ImageKind::none;
  };
  struct NullPointer {};
  struct LocalMemory {
    std::int64_t bytes = 0;
  };

  // Returns the bytes of a value in this step. Other arguments have none.
  [[nodiscard]] std::vector<std::uint8_t> bytes_in(std::int64_t step) const;
  // Returns the name of the plan's buffer that is passed, or null.
  [[nodiscard]] const std::string* buffer() const;
  [[nodiscard]] std::int64_t local_bytes() const;

  std::string name;  // of the parameter
  std::variant<Bytes, PerStep, BufferName, LocalMemory, NullPointer, ImageSampler> content;
};

// Launches that run once come before the first step or after the last, and are not timed.
enum class When { before, each_step, after };

struct Launch {
  std::size_t program = 0;  // an index into Plan::programs
  std::string entry;
  When when = When::each_step;
  Shape global, local;  // x first; if `local` is empty, the driver chooses
  std::vector<Argument> arguments;
  // If this is set, the launch is split, by global offsets, into pieces of at most this size.
  Shape piece{};
  Shape offset{};              // the global offset, on every axis; empty if it is 0
  std::int64_t sub_group = 0;  // the size that the device gives its sub-groups, for the simulator
};

// An Extent locates a chunk's part of a buffer, in bytes.
struct Extent {
  std::int64_t offset = 0, own_bytes = 0;
  std::int64_t bytes = 0;  // with padding of the chunk's own
};

// A Chunk is an independent part of the problem, with buffers of its own.
struct Chunk {
  std::vector<Launch> launches;
  std::map<std::string, Extent> extents;
};

// A VerificationRun starts from given inputs, and its outputs are then judged.
struct VerificationRun {
  enum class Kind {
    run,      // by the reference, on the plan's own inputs
    probe,    // by the reference, on the inputs that the workload gives for that
    set,      // by the reference, on an input set of cldyno's
    late,     // by the reference, from the kernel's own state before the step `first`
    whole,    // by the reference, over all steps where `run` leaves some out
    expect,   // by files
    checker,  // by the user's program
    // These two are not planned. They are reported where a later run of the kernel was wrong.
    timed,
    repeat,
  };

  [[nodiscard]] bool has_own_inputs() const { return kind == Kind::probe || is_tentative(); }
  // Nobody has vouched for the reference in such a run, so only gross errors count.
  [[nodiscard]] bool is_tentative() const {
    return kind == Kind::set || kind == Kind::late || kind == Kind::whole;
  }

  Kind kind = Kind::run;
  std::int64_t steps = 1;
  std::vector<Buffer> buffers;
  std::vector<Buffer> expected{};  // filled from files, in place of the reference
  std::int64_t first = 0;          // the step that it starts with
  std::string set{};               // the name of its input set
  // The rest are for a tentative run. The first two describe the plan's first run: the kernel's
  // relative error, and whether the expected values were finite.
  double usual_error = 0;
  bool usually_finite = true;
  bool may_overflow = false;  // the reference does signed arithmetic on integers of the set
};
constexpr auto enum_names(VerificationRun::Kind) {
  return std::array{"run",    "probe",   "set",   "late",  "all-steps",
                    "expect", "checker", "timed", "repeat"};
}

// A Question is what a further verification run is to find out.
enum class Question {
  agreement,   // whether the kernel agrees with the reference
  reliance,    // whether the kernel relies on its outputs' initial values, unlike the reference
  dependence,  // whether the reference gives its usual outputs all the same
  pace,        // how long a step of the reference takes
};

// Match says what of an output must agree: each value, their sum, or the values in any order.
enum class Match { each, sum, unordered };
constexpr auto enum_names(Match /*any*/) { return std::array{"each", "sum", "unordered"}; }

// A Criterion is what the user has said about comparing one output.
struct Criterion {
  Match match = Match::each;
  // If either is set, a value may be off by atol + rtol * |expected|.
  std::optional<double> rtol{}, atol{};
};

struct Save {
  std::string buffer, path;
  // These choose the plane of a volume that a picture shows. A negative position picks the plane
  // with the largest sum of squares.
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
  std::vector<Chunk> chunks;  // of an end-to-end run
  std::int64_t steps = 1;
  std::vector<std::string> swap;  // none, or two buffers

  std::string reference;  // a built-in function's name, or the file of `reference_launches`
  std::vector<Launch> reference_launches;
  std::vector<Buffer> reference_buffers;            // if they are not the verification runs'
  std::map<std::string, Scalar> reference_types;    // of the buffers that it takes in another type
  std::map<std::string, Layout> reference_layouts;  // of those that it takes with another fold
  std::vector<std::string> reference_inputs;        // the buffers that it takes as const
  bool own_reference = false;                       // it is the very code under test
  // The user's reference stands for a result, which the kernel may compute more accurately. An
  // application's kernel or a file is itself the result.
  bool reference_may_err = false;
  std::vector<std::string> checker;  // a command that judges the outputs
  std::vector<std::string> outputs;
  std::vector<VerificationRun> verifications;
  std::map<std::string, Criterion> criteria;  // by output
  // These are `programs` as source, from which double-precision versions are made. Without them,
  // the effect of rounding is not estimated.
  std::vector<Program> sources;
  // This is the allowed error per step, as a fraction of the output's largest magnitude. The
  // default depends on the type.
  std::optional<double> tolerance;
  double ulp = 0;  // if not 0, this bounds each value's error instead

  std::vector<Save> saves;
  bool wants_thumbnail = false;  // make a thumbnail of the first output
  bool each_command = false;     // give each command its own span in the timeline
  std::int64_t evict_bytes = 0;  // read before each sample, for cold caches
  bool on_host_cores = false;    // so other programs can take time from the kernel
  double timeout_seconds = 60;
  double launch_timeout_seconds = 0;  // if not 0, a shorter timeout for the kernel under test
};

// Returns how many pieces the launch is split into along each axis.
Shape piece_counts(const Launch& launch);

// Returns the launch's work-group size, or else one that a driver would likely choose.
Shape likely_local_size(const Launch& launch);

// Returns the kernel functions that the launches take from one program.
std::vector<std::string> entries_of(const std::vector<Launch>& launches, std::size_t program);

// Returns the first launch in a step of the kernel under test, or null.
const Launch* main_launch(const Plan& plan);

// Returns the bricks that the plan's grids are stored in, or nothing.
Shape fold_of(const Plan& plan);

// Returns whether any of the launches has the buffer as an argument.
bool takes_buffer(const std::vector<Launch>& launches, const std::string& name);

// Returns the kind of image that the plan's launches take the buffer as, or the one that it is
// swapped with.
ImageKind image_kind(const Plan& plan, const std::string& name);

// Returns a field's values as a buffer of their own, which is named like "p.mass". It has a row for
// each struct.
Buffer field_buffer(const Buffer& owner, const Field& field);

// Returns the shape in which to draw a buffer. That is its own shape, except that a flat buffer
// with one element per work-item takes the shape of the launch.
Shape picture_shape(const Plan& plan, const Buffer& buffer);

// Returns the names of the buffers that the verification runs compare.
std::vector<std::string> compared_outputs(const Plan& plan);
// A field has its buffer's match, and its tolerance unless it has its own. Structs in any order are
// sorted whole, and then compared each.
Criterion criterion_of(const Plan& plan, const std::string& output);

// Returns the buffer with the same values in another real type.
Buffer converted_to(Buffer buffer, Scalar scalar);

// Returns the buffers as the kernels see them, with their margins as part of the interior.
std::vector<Buffer> with_margins(std::vector<Buffer> buffers);

// Returns the buffer of this name, and throws if there is none.
const Buffer& buffer_named(const std::vector<Buffer>& buffers, const std::string& name);

// An event costs up to 8 us on a GPU. This returns how many of the plan's launches in a row share
// one, given the rough time of a step, or 0 if that is not known.
std::int64_t launches_per_event(const Plan& plan, double step_seconds);

}  // namespace cldyno
