// Converting a folded buffer between the host's order, row by row, and the device's, brick by
// brick.
#pragma once

#include "model/executor.hpp"

namespace cldyno {

// These convert the whole of a buffer that has a fold, on all cores.
void fold_rows(const Buffer& buffer, std::span<std::byte> rows, std::span<std::byte> bricks);
void unfold_bricks(const Buffer& buffer, std::span<std::byte> bricks, std::span<std::byte> rows);

// The caller's way to run, and to time, each part of a conversion.
using Converting = std::function<void(const std::function<void()>&)>;

// These turn a visitor of rows into one for Executor::write or Executor::read. They convert a few
// megabytes at a time, and need the buffer's pieces in order. Without a fold they change nothing.
Executor::Visitor folding(const Buffer& buffer, const Executor::Visitor& produce,
                          const Converting& converting);
Executor::Visitor unfolding(const Buffer& buffer, const Executor::Visitor& consume,
                            const Converting& converting);

}  // namespace cldyno
