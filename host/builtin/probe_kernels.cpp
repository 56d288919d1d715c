// The OpenMP forms of the probes in kernels/peaks/probes.cl, which says what they do.

#include "builtin/registry.hpp"
#include "builtin/simd.hpp"

namespace cldyno {
namespace {

template <class Real, int Bytes>
struct Pack {
  using Type [[gnu::vector_size(Bytes)]] = Real;
};

// This forces the value into a register of its own, so that the compiler cannot optimise it away.
#ifdef __x86_64__
#define CLDYNO_KEEP(value) asm volatile("" : "+v"(value))
#else
#define CLDYNO_KEEP(value) asm volatile("" : "+w"(value))
#endif

enum class Arithmetic { scalar, vector, fma };

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the attributes of the vectors
template <class Real, Arithmetic Kind>
void arithmetic_probe(const Call& call) {
  const std::int64_t groups = call.integer("groups");
  const std::int64_t rounds = call.integer("rounds");
#pragma omp parallel for schedule(dynamic)
  for (std::int64_t group = 0; group < groups; ++group) {
    // A debug build does not flatten, and would leave this body without the wide registers.
    with_simd([rounds]<class Width>(Width) __attribute__((always_inline)) {
      using Vector = typename Pack<Real, Width::count * 4>::Type;
      using Value = std::conditional_t<Kind == Arithmetic::scalar, Real, Vector>;
      Value one = Value{} + 1;
      Value small = Value{} + static_cast<Real>(1e-3);
      CLDYNO_KEEP(one);
      CLDYNO_KEEP(small);
      Value chains[12] = {one, one, one, one, one, one, one, one, one, one, one, one};
      for (std::int64_t round = 0; round < 8 * rounds; ++round) {
#pragma GCC unroll 12
        for (int i = 0; i < 12; ++i) {
          Value chain = chains[i];
          if constexpr (Kind == Arithmetic::fma) {
            chain = chain * one + small;
          } else {
            chain = i % 2 == 0 ? chain * one : chain + small;
          }
          CLDYNO_KEEP(chain);
          chains[i] = chain;
        }
      }
    });
  }
}

template <bool Updates>
void memory_probe(const Call& call) {
  auto* a = Updates ? call.buffer<float>("a") : nullptr;
  const auto* b = call.buffer<float>("b");
  const auto* c = Updates ? call.buffer<float>("c") : nullptr;
  const std::int64_t groups = call.integer("groups");
  const std::int64_t rounds = call.integer("rounds");
  const std::int64_t span = call.integer("span");
#pragma omp parallel for schedule(dynamic)
  for (std::int64_t group = 0; group < groups; ++group) {
    with_simd([=]<class Width>(Width) {
      constexpr std::int64_t lanes = Width::count;
      for (std::int64_t round = 0; round < rounds; ++round) {
        for (std::int64_t at = group * span * lanes; at < (group + 1) * span * lanes;
             at += 8 * lanes) {
#pragma GCC unroll 8
          for (std::int64_t k = 0; k < 8; ++k) {
            const std::int64_t i = at + k * lanes;
            [[maybe_unused]] const auto value = Width::load_here(b + i);
            if constexpr (Updates)
              Width::store(a + i, Width::load_here(a + i) + value * Width::load(c + i));
          }
        }
      }
    });
  }
}
// NOLINTEND(modernize-avoid-c-arrays)
#undef CLDYNO_KEEP

void empty_probe(const Call& /*call*/) {
#pragma omp parallel
  asm volatile("");
}

}  // namespace

std::vector<Function> probe_kernels() {
  return {{"probe_scalar_float", {}, arithmetic_probe<float, Arithmetic::scalar>},
          {"probe_vector_float", {}, arithmetic_probe<float, Arithmetic::vector>},
          {"probe_fma_float", {}, arithmetic_probe<float, Arithmetic::fma>},
          {"probe_scalar_double", {}, arithmetic_probe<double, Arithmetic::scalar>},
          {"probe_vector_double", {}, arithmetic_probe<double, Arithmetic::vector>},
          {"probe_fma_double", {}, arithmetic_probe<double, Arithmetic::fma>},
          {"probe_read", {reads("b", "float")}, memory_probe<false>},
          {"probe_update",
           {writes("a", "float"), reads("b", "float"), reads("c", "float")},
           memory_probe<true>},
          {"probe_empty", {}, empty_probe}};
}

}  // namespace cldyno
