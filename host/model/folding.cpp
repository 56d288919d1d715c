#include "model/folding.hpp"

#include <cstring>

#include "support/parallel.hpp"
#include "support/process.hpp"

namespace cldyno {
namespace {

// The compiler turns a copy of a known size into one move.
template <class Body>
void with_known_size(std::size_t bytes, const Body& body) {
  if (bytes == 4) return body(std::integral_constant<std::size_t, 4>{});
  if (bytes == 8) return body(std::integral_constant<std::size_t, 8>{});
  if (bytes == 16) return body(std::integral_constant<std::size_t, 16>{});
  body(bytes);
}

// A slab is the shortest stretch of a buffer that has the same points in both orders: a plane of
// bricks, or a row of them if a brick is one plane deep.
std::int64_t slab_bytes(const Buffer& buffer) {
  const Layout& layout = buffer.layout;
  return buffer.type.bytes() *
         (layout.fold[2] > 1 ? layout.fold[2] * layout.stride_z : layout.fold[1] * layout.stride_y);
}

// Converts whole slabs. A row of bricks interleaves the rows that it is made of.
template <bool ToBricks>
void permute(const Buffer& buffer, std::span<std::byte> rows, std::span<std::byte> bricks) {
  const Layout& layout = buffer.layout;
  const Shape& fold = layout.fold;
  const std::int64_t row_bytes = layout.stride_y * buffer.type.bytes();
  const std::int64_t plane_bytes = layout.stride_z * buffer.type.bytes();
  const std::int64_t bands_in_plane = plane_bytes / row_bytes / fold[1];
  Shape starts;
  for (std::int64_t i = 0; i < fold[1] * fold[2]; ++i)
    starts.push_back(i % fold[1] * row_bytes + i / fold[1] * plane_bytes);
  const std::int64_t band_bytes = row_bytes * std::ssize(starts);
  const auto permute_band = [&](std::int64_t band, auto size) {
    const std::span<const std::int64_t> own_starts = starts;
    std::byte* brick = bricks.data() + band * band_bytes;
    std::byte* row = rows.data() + band / bands_in_plane * fold[2] * plane_bytes +
                     band % bands_in_plane * fold[1] * row_bytes;
    for (const std::byte* end = row + row_bytes; row < end; row += size) {
#pragma GCC unroll 4
      for (const std::int64_t start : own_starts) {
        std::memcpy(ToBricks ? brick : row + start, ToBricks ? row + start : brick, size);
        brick += size;
      }
    }
  };
  constexpr std::int64_t grain_bytes = 256 << 10;
  with_known_size(static_cast<std::size_t>(fold[0] * buffer.type.bytes()), [&](auto size) {
    parallel_for(std::ssize(rows) / band_bytes, grain_bytes / band_bytes + 1,
                 [&](std::int64_t begin, std::int64_t end) {
                   for (std::int64_t band = begin; band < end; ++band) permute_band(band, size);
                 });
  });
}

// A Window is the slabs that are converted at a time. The pieces of a buffer may start and end
// anywhere, so a window that two of them share is put together in memory of its own.
class Window {
 public:
  Window(const Buffer& buffer, bool writes) : total_(buffer.bytes()), writes_(writes) {
    constexpr std::int64_t usual_bytes = 16 << 20;
    const std::int64_t slab = slab_bytes(buffer);
    bytes_ = std::min(total_, std::max(slab, usual_bytes / slab * slab));
    rows_ = Pages(static_cast<std::size_t>(bytes_));
    shared_ = Pages(static_cast<std::size_t>(bytes_));
  }

  // Calls convert(offset, rows, bricks) once for each window: before the first of its bytes is
  // written to a piece, or after the last has been read from one.
  template <class Convert>
  void visit(std::int64_t offset, std::span<std::byte> piece, const Convert& convert) const {
    while (!piece.empty()) {
      const auto skipped = static_cast<std::size_t>(offset % bytes_);
      const std::int64_t start = offset - offset % bytes_;
      const auto size = static_cast<std::size_t>(std::min(bytes_, total_ - start));
      const auto part = piece.first(std::min(piece.size(), size - skipped));
      const auto rows = rows_.bytes().first(size);
      const auto shared = shared_.bytes().first(size);
      if (part.size() == size) {
        convert(start, rows, part);
      } else if (writes_) {
        if (skipped == 0) convert(start, rows, shared);
        std::memcpy(part.data(), &shared[skipped], part.size());
      } else {
        std::memcpy(&shared[skipped], part.data(), part.size());
        if (skipped + part.size() == size) convert(start, rows, shared);
      }
      offset += std::ssize(part);
      piece = piece.subspan(part.size());
    }
  }

 private:
  std::int64_t total_, bytes_;
  bool writes_;
  Pages rows_, shared_;
};

}  // namespace

Executor::Visitor folding(const Buffer& buffer, const Executor::Visitor& produce,
                          const Converting& converting) {
  if (buffer.layout.fold.empty()) return produce;
  return [=, window = Window(buffer, true)](std::int64_t offset, std::span<std::byte> piece) {
    window.visit(offset, piece, [&](std::int64_t start, auto rows, auto bricks) {
      produce(start, rows);
      converting([&] { permute<true>(buffer, rows, bricks); });
    });
  };
}

Executor::Visitor unfolding(const Buffer& buffer, const Executor::Visitor& consume,
                            const Converting& converting) {
  if (buffer.layout.fold.empty()) return consume;
  return [=, window = Window(buffer, false)](std::int64_t offset, std::span<std::byte> piece) {
    window.visit(offset, piece, [&](std::int64_t start, auto rows, auto bricks) {
      converting([&] { permute<false>(buffer, rows, bricks); });
      consume(start, rows);
    });
  };
}

std::span<std::byte> HostRows::rows_of(const Buffer& buffer) {
  Pages& rows = rows_[buffer.name];
  if (std::ssize(rows.bytes()) != buffer.bytes()) {
    rows = Pages(static_cast<std::size_t>(buffer.bytes()));
    rows.touch();
  }
  return rows.bytes();
}

template <bool to_bricks>
double HostRows::convert(const Plan& plan, const Bricks& bricks, bool inputs) {
  double seconds = 0;
  for (const Buffer& buffer : plan.buffers) {
    const bool wanted = inputs ? !buffer.write_only : buffer.written;
    if (!buffer.on_device || buffer.layout.fold.empty() || !wanted) continue;
    const double start = now_seconds();
    permute<to_bricks>(buffer, rows_of(buffer), bricks(buffer.name));
    seconds += now_seconds() - start;
  }
  return seconds;
}

double HostRows::stage(const Plan& plan, const Bricks& bricks) {
  const double start = now_seconds();
  // The outputs' rows are allocated here too, so that no conversion pays for page faults.
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.on_device && !buffer.layout.fold.empty()) rows_of(buffer);
  }
  convert<false>(plan, bricks, true);
  return now_seconds() - start;
}

double HostRows::fold_inputs(const Plan& plan, const Bricks& bricks) {
  return convert<true>(plan, bricks, true);
}

double HostRows::unfold_outputs(const Plan& plan, const Bricks& bricks) {
  return convert<false>(plan, bricks, false);
}

}  // namespace cldyno
