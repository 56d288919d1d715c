// What the recorder and `cldyno record` exchange. Both come from one build, and the files are
// temporary, so nothing here is a stored format.
//
// The folder that CLDYNO_RECORDING names holds:
//   settings           Entries that say what to capture and to replace
//   log/PROCESS.N      each process's records, in chunks that are numbered from 0
//   captures/KEY-N     the Nth launch of a kernel: Entries that name it in `about`, all its Entries
//                      in `launch`, each region's bytes in R.before and R.after, then `done`, and
//                      `problem` if it failed. KEY is a hash of the kernel's name and program.
//   captures/KEY       a folder whose file `chosen` has the N that the recorder has chosen, if it
//                      was given none
// check_format.hpp describes the rest.
#pragma once

#include <array>
#include <cstdint>

#include "recorder/functions.hpp"

namespace cldyno::recorder {

constexpr const char* folder_variable = "CLDYNO_RECORDING";

// A record is a Header, the struct of its kind, and any text, padded with zeros to 8 bytes.
enum class Record : std::uint32_t {
  none,        // the process has written no more
  continued,   // the next record is in the next chunk
  consumed,    // the reader has put this first in a chunk, which the process may now use again
  process,     // a Named with the process id
  device,      // a DeviceRecord, with the name and the platform on a line each
  kernel,      // a KernelRecord, with the name
  entered,     // a CallRecord with no end yet, for a wait or a build, which may never return
  call,        // a CallRecord
  enqueued,    // a CommandRecord, for any command but a launch
  launched,    // a LaunchRecord
  completed,   // a CompletionRecord
  build,       // a BuildRecord, with the names of the program's kernels
  bypass,      // a Named, for an extension function whose calls are not seen
  untimed,     // an UntimedRecord
  own,         // an OwnRecord
  failed,      // a FailureRecord, with the name of the kernel if there is one
  references,  // a ReferenceRecord
};

struct Header {
  Record kind;
  std::uint32_t bytes;  // of the whole record
};

struct Named {
  std::uint32_t id;
};

// Kernels of one name differ if their programs do. Ids are counted from 1.
struct KernelRecord {
  std::uint64_t id, program;
};

struct DeviceRecord {
  std::uint32_t id, shares_host_memory;
};

enum class Role : std::uint8_t { other, wait, build };

// Host times are nanoseconds of CLOCK_MONOTONIC.
struct CallRecord {
  std::uint64_t start, end;
  std::uint32_t thread;
  Function function;
  Role role;
  std::uint8_t calls = 1;  // it stands for so many, of which only the last was timed
};

// Sizes beyond `axes` are 0, and so is a local size that is left to the driver.
struct Geometry {
  std::uint64_t axes;
  std::array<std::uint64_t, 3> global, local, offset;

  bool operator==(const Geometry&) const = default;
};

// A `check` or a `capture` stands for a run of the recorder's own commands.
enum class Activity : std::uint8_t {
  launch,
  upload,
  download,
  on_device,
  fill,
  map,
  unmap,
  check,
  capture,
  other
};

// This says whether a replacement took a launch's place, or why not. It is `none` for a kernel
// whose name no replacement has. If several replacements have reasons, the last in this list
// counts.
enum class Swap : std::uint8_t {
  none,
  replaced,
  other_program,
  unknown_source,
  other_device,
  other_size,
  captured,
  failed,
  stopped,
  checked,
  unchecked,
  no_room
};

struct CommandRecord {
  std::uint64_t called, returned;  // the host's times of the call that enqueued it
  std::uint64_t bytes;
  std::array<std::uint64_t, 3> global;  // a copy or a fill has its bytes here too
  std::array<std::uint32_t, 3> local;
  std::uint32_t queue, device, kernel;
  Activity activity;
  Swap swap;
  std::uint8_t axes;
  std::uint8_t is_first;     // of this kernel and work-group size, so the driver may compile now
  std::uint8_t is_repeated;  // it uploads the same bytes as the buffer's last upload did
  std::uint8_t is_timed;
  std::uint8_t adds_event;  // the application would not have had it profiled
};

// Launches are the commonest commands, so one record also stands for the call that enqueued it, and
// for the recorder's short work since the thread's last launch.
struct LaunchRecord {
  CommandRecord command;
  std::uint32_t thread, own_nanoseconds;
  Function function;
};

// The four times are nanoseconds of the device's clock. sampling.hpp explains the rest.
struct CompletionRecord {
  CommandRecord command;
  std::uint64_t queued, submitted, started, ended;
  float odds, tail_seconds;
};

// A failed command has no times, and some drivers give the same small numbers for all.
inline bool has_real_times(const CompletionRecord& done) {
  return done.ended >= 1000 && done.ended >= done.started;
}

// A long launch that was seen explains so many times its tail of the delays among untimed ones.
constexpr double explained_per_tail = 4;
// Delays with no known cause matter once they come to this share of the kernels' time.
constexpr double unexplained_share = 0.03;

// This places a stretch of untimed commands. Its times are seconds of the host's clock.
struct UntimedRecord {
  double start, end;
  float launch_seconds, copy_seconds, delay_seconds;
  std::uint32_t launches, queue, device;
  std::uint32_t delayer;  // the kernel that must have caused the delay, or 0
};

// This is host time that the recorder took. With a kernel's id, it is the part of such time that
// went to loading or checking the kernel's replacement.
struct OwnRecord {
  std::uint64_t start, end;
  std::uint32_t thread, kernel;
};

struct FailureRecord {
  std::int32_t error;
  Function function;
};

enum class Object : std::uint32_t { memory, event, kernel, program, sampler, queue, context };
constexpr std::size_t object_kinds = 7;

// The application holds `change` more references to such objects than at the last of these records.
struct ReferenceRecord {
  Object object;
  std::int32_t change;
};

enum class BuildKind : std::uint32_t { source, binary, il, compile, link, binary_query, failed };

struct BuildRecord {
  std::uint64_t nanoseconds;
  std::uint64_t program;  // a hash of its source and options
  BuildKind kind;
};

}  // namespace cldyno::recorder
