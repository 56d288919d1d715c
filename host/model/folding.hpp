// Converting a folded buffer between the host's order, row by row, and the device's, brick by
// brick.
#pragma once

#include "model/executor.hpp"

namespace cldyno {

// The caller's way to run, and to time, each part of a conversion.
using Converting = std::function<void(const std::function<void()>&)>;

// These turn a visitor of rows into one for Executor::write or Executor::read. They convert a few
// megabytes at a time, and need the buffer's pieces in order. Without a fold they change nothing.
Executor::Visitor folding(const Buffer& buffer, const Executor::Visitor& produce,
                          const Converting& converting);
Executor::Visitor unfolding(const Buffer& buffer, const Executor::Visitor& consume,
                            const Converting& converting);

// A program has its grids in rows, so an end-to-end run folds its inputs first and unfolds what was
// written last. HostRows is that program's copy of the plan's folded buffers.
class HostRows {
 public:
  using Bricks = std::function<std::span<std::byte>(const std::string& buffer)>;

  // Each returns the seconds that it took. `bricks` gives the memory that kernels get. Executors
  // are given their inputs as bricks, so stage() must first make the rows from those.
  double stage(const Plan& plan, const Bricks& bricks);
  double fold_inputs(const Plan& plan, const Bricks& bricks);
  double unfold_outputs(const Plan& plan, const Bricks& bricks);

 private:
  template <bool to_bricks>
  double convert(const Plan& plan, const Bricks& bricks, bool inputs);
  std::span<std::byte> rows_of(const Buffer& buffer);

  std::map<std::string, Pages> rows_;
};

}  // namespace cldyno
