// A buffer's fill, compiled into a function that gives its values a short run at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "model/array.hpp"
#include "model/plan.hpp"

namespace cldyno {

// A run is short enough for the intermediate values of an expression to stay in L1.
constexpr std::int64_t longest_run = 256;

// A Source writes run.count values of one lane. They depend on the position alone, so any thread
// can compute any part, and the same part again. Integers are carried as doubles, exactly up to
// 2^53.
using Source = std::function<void(const Run& run, std::int64_t lane, double* values)>;

Source compile_fill(const std::vector<Buffer>& buffers, const Buffer& buffer);

// Fills `values` with numbers in [0, 1), from position `first` of the sequence on. Each has 31
// random bits, or 53 if `fine`.
void uniform(std::uint64_t seed, std::int64_t first, bool fine, std::span<double> values);

Source file_source(const Buffer& buffer);

// Writes one lane of a run to every `stride`th scalar at `target`, bit for bit.
using Copy =
    std::function<void(const Run& run, std::int64_t lane, std::byte* target, std::int64_t stride)>;
// Returns an exact Copy if the buffer is filled from a file of its own type, and otherwise an empty
// function. Going through doubles would lose the low bits of 64-bit integers.
Copy file_copy(const Buffer& buffer);

// Both take `count` structs, or packed pixels, of the buffer. `values` has a row for each.
void gather_field(const Buffer& buffer, const Field& field, const std::byte* structs,
                  std::int64_t count, std::byte* values);
void scatter_field(const Buffer& buffer, const Field& field, const std::byte* values,
                   std::int64_t count, std::byte* structs);

// Returns the field's values in the shape of its field_buffer(). `structs` is the whole buffer.
Array field_values(const Buffer& buffer, const Field& field, const Array& structs);

}  // namespace cldyno
