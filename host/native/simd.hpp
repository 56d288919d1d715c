// One binary for every x86-64: a kernel is compiled for each instruction set, and picked at run
// time.
#pragma once

#include <cstring>
#include <string>

namespace cldyno {

enum class InstructionSet { baseline, avx2, avx512 };

// The widest that the CPU has, or a narrower one that CLDYNO_SIMD names.
InstructionSet instruction_set();
std::string name_of(InstructionSet set);

// Tells a kernel how many floats a register holds, and gives it that vector type.
template <int Count>
struct Lanes {
  static constexpr int count = Count;
  using Floats [[gnu::vector_size(Count * sizeof(float)), gnu::may_alias, gnu::aligned(4)]] = float;
};

// `flatten` inlines the body and all that it calls, which are thereby compiled for the target.
template <class Body>
[[gnu::flatten]] void run_baseline(const Body& body) {
  body(Lanes<4>{});
}

#ifdef __x86_64__
template <class Body>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_avx2(const Body& body) {
  body(Lanes<8>{});
}

template <class Body>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl,fma"), gnu::flatten]] void run_avx512(
    const Body& body) {
  body(Lanes<16>{});
}
#endif

// Call it inside a parallel region: a region in `body` would be outlined for the baseline.
template <class Body>
void with_simd(const Body& body) {
#ifdef __x86_64__
  if (instruction_set() == InstructionSet::avx512) return run_avx512(body);
  if (instruction_set() == InstructionSet::avx2) return run_avx2(body);
#endif
  run_baseline(body);
}

}  // namespace cldyno
