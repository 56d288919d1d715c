// What the recorder and `cldyno record` exchange about the checks of replacements.
//
// A check runs the application's kernel and its replacement on copies of a launch's memory. The
// recorder enqueues it, and `cldyno record` compares the results. Neither waits for the other. The
// recording's folder holds:
//   board     a Board, which every process maps
//   checks/N  the memory of the Nth check, and then the Entries that describe it
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace cldyno::recorder {

// A copy of a buffer has a guard zone on each side, which a write out of bounds changes. The size
// is a multiple of every device's alignment of sub-buffers.
constexpr std::size_t check_guard_bytes = 4096;

enum class CheckVerdict : std::uint32_t {
  none,
  passed,
  passed_idle,  // the two agree, but a replacement that does nothing would have passed too
  not_passed,   // they differ, or the driver refused a part of the check
};

// The first launches of a kind often have blank data, but some kinds never change any memory.
constexpr int idle_passes_needed = 3;

struct CheckSlot {
  // The recorder sets this once the file is described, and all commands are enqueued.
  std::atomic<std::uint64_t> description_start;
  // The queue itself sets these, by a read that follows those of the kernel's results. So they need
  // neither a callback nor a later call of the application.
  std::atomic<std::uint32_t> original_ended, replacement_ended;
  std::atomic<std::uint32_t> is_abandoned;
  std::atomic<CheckVerdict> verdict;
};

struct ReplacementState {
  // A paused replacement is still checked, but not launched. A stopped one is neither.
  std::atomic<std::uint32_t> is_paused, is_stopped;
  std::atomic<std::uint32_t> was_launched;
};

struct Board {
  std::atomic<std::uint64_t> checks;    // that have been begun, which may be more than the slots
  std::atomic<std::uint64_t> verdicts;  // that have been given
  std::array<ReplacementState, 1024> replacements;
  std::array<CheckSlot, 65536> slots;
};

// This is all that matters of an argument, apart from a value's bytes and a buffer's contents.
struct ArgumentShape {
  std::uint64_t bytes;  // of its memory, or else of its value
  // These are 0 unless it is a buffer or an image. Arguments that overlap lie in one region, which
  // is named by the first of them, counted from 1.
  std::uint64_t region, offset;
  std::uint64_t channel_order, channel_type;
  std::array<std::uint64_t, 3> pixels;
  std::uint64_t is_sampler, addressing, is_linear, is_normalised;
};

// This says how to read the bytes of an argument that is a value.
struct ValueType {
  std::uint32_t lane_bytes;  // 0 if the argument is no value
  std::uint32_t lanes;       // without padding
  std::uint32_t is_real, is_signed;
};

}  // namespace cldyno::recorder
