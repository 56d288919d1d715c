// Reading buffers piece by piece, wherever they are: on a device, in a copy on the host, or still
// to be filled.
#pragma once

#include "model/array.hpp"
#include "worker/device/monitor.hpp"

namespace cldyno {

using BufferReader = std::function<void(const Buffer&, const Executor::Visitor&)>;

BufferReader device_reader(Executor& executor, Monitor& monitor);

// Copies the outputs and the buffers to be saved to the host, so that the device is free for other
// work, and returns a reader of the copies.
BufferReader host_copy(const BufferReader& read, const Plan& plan);

// Returns a reader of the buffers' initial values, which stops after about `max_bytes` of each.
BufferReader initial_reader(const std::vector<Buffer>& buffers, std::int64_t max_bytes = INT64_MAX);

// Returns a reader that gives the same bytes for any buffer.
BufferReader pages_reader(const Pages& pages);

// Reads a buffer without halo or padding. Each element takes `slots` scalars in the result.
Array download(const BufferReader& read, const Buffer& buffer, std::int64_t slots);

// Returns a piece's term of a buffer's hash, which is the sum over its pieces. All cores take part.
std::uint64_t piece_hash(std::int64_t offset, std::span<const std::byte> piece);
// Returns a hash of the bytes of the plan's outputs.
std::uint64_t fingerprint(const BufferReader& read, const Plan& plan);
// Returns how many bytes fingerprint() reads.
std::int64_t output_bytes(const Plan& plan);

}  // namespace cldyno
