// dst = src / 2 on bytes, and the plain copy that bounds its speed.
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <cstring>

#include "builtin/registry.hpp"
#include "builtin/streaming.hpp"
#include "support/parallel.hpp"

namespace cldyno {
namespace {

using Byte = std::uint8_t;

// `count` is a multiple of 16. Stores that bypass the cache save fetching each line of `dst` only
// to overwrite it, which pays where the image would not stay in the cache anyway.
template <class M>
void halve(const Byte* src, Byte* dst, std::int64_t count, [[maybe_unused]] bool bypass) {
#ifdef __SSE2__
  if (bypass) {
    using Pixels [[gnu::vector_size(16)]] = Byte;
    for (std::int64_t i = 0; i < count; i += 16) {
      [[maybe_unused]] const auto halves = M::load(reinterpret_cast<const Pixels*>(src + i)) >> 1;
      if constexpr (M::traced) {
        record_access(dst + i, 16, AccessKind::streaming_store, std::source_location::current());
      } else {
        _mm_stream_si128(reinterpret_cast<__m128i*>(dst + i), reinterpret_cast<__m128i>(halves));
      }
    }
    _mm_sfence();
    return;
  }
#endif
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i)
    M::store(dst + i, static_cast<decltype(M::load(src))>(M::load(src + i) >> 1));
}

// Computes dst = src / divisor for a reference, over buffers with `rank` axes.
void divide_bytes(const Call& call, std::size_t rank, int divisor) {
  const auto* src = call.buffer<Byte>("src");
  auto* dst = call.buffer<Byte>("dst");
  parallel_for(
      count_of(call.common_shape({"src", "dst"}, rank)), 1 << 20, [=](auto begin, auto end) {
        for (auto i = begin; i < end; ++i)
          dst[i] = static_cast<Byte>(static_cast<float>(src[i]) / static_cast<float>(divisor));
      });
}

}  // namespace

template <class M>
static void modulate_step(const Call& call) {
  const auto* src = call.buffer<Byte>("src");
  auto* dst = call.buffer<Byte>("dst");
  const bool bypass = call.integer("BYPASS") != 0;
  stream<M>(call.integer("pitch") * call.integer("height"), 64,
            [=](std::int64_t begin, std::int64_t end) {
              halve<M>(src + begin, dst + begin, end - begin, bypass);
            });
}

Function modulate_kernel() {
  return {"modulate",
          {reads("src", "uchar"), writes("dst", "uchar"), takes("pitch"), takes("height")},
          modulate_step<Direct>,
          modulate_step<Traced>};
}

Function modulate_reference() {
  return {"modulate", {reads("src", "uchar"), writes("dst", "uchar")}, [](const Call& call) {
            divide_bytes(call, 2, 2);
          }};
}

Function copy_kernel() {
  return {
      "copy", {reads("src", "uchar"), writes("dst", "uchar"), takes("n")}, [](const Call& call) {
        const auto* src = call.buffer<Byte>("src");
        auto* dst = call.buffer<Byte>("dst");
        stream<Direct>(call.integer("n"), 64, [=](std::int64_t begin, std::int64_t end) {
          std::memcpy(dst + begin, src + begin, static_cast<std::size_t>(end - begin));
        });
      }};
}

Function copy_reference() {
  return {"copy", {reads("src", "uchar"), writes("dst", "uchar")}, [](const Call& call) {
            divide_bytes(call, 1, 1);
          }};
}

}  // namespace cldyno
