// Reading a buffer off a device, piece by piece and on all cores.
#pragma once

#include <array>
#include <mutex>

#include "model/executor.hpp"
#include "support/parallel.hpp"

namespace cldyno {

// A ScalarRun is a run of a buffer's consecutive scalars, with the lanes of vectors side by side.
struct ScalarRun {
  static constexpr std::int64_t longest = 512;

  std::int64_t offset;  // in the padded buffer, in scalars
  std::int64_t index;   // in the dense array; negative in halo and padding
  std::span<const double> values;
  const std::byte* bytes;
};

// Returns a visitor for Executor::read. Threads call Tally::add(ScalarRun) on copies of `blank`,
// which are then merged into `total`. They see halo and padding only where it is not all zero
// bytes. A margin that the layout hides is skipped.
template <class Tally>
Executor::Visitor scanner(const Buffer& buffer, const Tally& blank, Tally& total) {
  return [&buffer, blank, &total](std::int64_t byte_offset, std::span<std::byte> piece) {
    const std::int64_t bytes = buffer.type.bytes();
    const std::int64_t lanes = buffer.type.lanes;
    const std::int64_t first = byte_offset / bytes;
    std::mutex mutex;
    parallel_for(std::ssize(piece) / bytes, 1 << 16, [&](std::int64_t begin, std::int64_t end) {
      Tally tally = blank;
      std::array<double, ScalarRun::longest> storage;
      const auto address = [&](std::int64_t offset) {
        return piece.data() + (offset - first) * bytes;
      };
      const auto visit = [&](std::int64_t offset, std::int64_t index, std::int64_t count) {
        const std::span values(storage.data(), static_cast<std::size_t>(count * lanes));
        load(buffer.type.scalar, address(offset), 1, values);
        tally.add({offset * lanes, index * lanes, values, address(offset)});
      };
      std::int64_t reached = first + begin;
      const auto visit_gap = [&](std::int64_t stop) {
        const auto is_zero = [](std::byte byte) { return byte == std::byte{}; };
        if (std::all_of(address(reached), address(stop), is_zero)) return;
        for (; reached < stop; ++reached) visit(reached, -1, 1);
      };
      // Vectors of three have a gap after each.
      const std::int64_t longest = lanes == 3 ? 1 : ScalarRun::longest / lanes;
      buffer.layout.with_margin().for_each_run(
          reached, first + end, INT32_MAX, [&](const Run& row) {
            visit_gap(row.offset);
            reached = row.offset + row.count;
            buffer.layout.for_each_run(row.offset, reached, longest, [&](const Run& run) {
              visit(run.offset, run.index, run.count);
            });
          });
      visit_gap(first + end);
      const std::lock_guard lock(mutex);
      total.merge(tally);
    });
  };
}

}  // namespace cldyno
