// One binary for every x86-64: a kernel is compiled for each instruction set, and picked at run
// time.
#pragma once

#include <cstdint>
#include <utility>

#include "support/text.hpp"

namespace cldyno {

enum class InstructionSet { baseline, avx2, avx512 };

// Returns the widest instruction set that the CPU has, or a narrower one that CLDYNO_SIMD names.
InstructionSet instruction_set();
constexpr auto enum_names(InstructionSet) { return std::array{"baseline", "avx2", "avx512"}; }

template <int Count>
struct FloatVector {
  using Type [[gnu::vector_size(Count * sizeof(float)), gnu::may_alias, gnu::aligned(4)]] = float;
};

// Tells a kernel how many floats a register holds, and gives it that vector type with its loads and
// stores.
template <int Count>
struct Lanes {
  static constexpr int count = Count;
  using Floats = typename FloatVector<Count>::Type;

  static Floats broadcast(float value) { return value - Floats{}; }
  static Floats load(const float* address) { return *reinterpret_cast<const Floats*>(address); }
  // This load is volatile, so that it happens once, at this place in the code, and the value then
  // stays in a register.
  static Floats load_here(const float* address) {
    return *reinterpret_cast<const volatile Floats*>(address);
  }
  static Floats reload(const Floats& value) { return static_cast<const volatile Floats&>(value); }

  // Loads the vector that starts `Shift` floats from an aligned address. With 16 lanes every such
  // load would straddle two cache lines, so two aligned vectors are shuffled, in one instruction.
  template <int Shift>
  static Floats load_shifted(const float* aligned) {
    if constexpr (Count < 16) {
      return load_here(aligned + Shift);
    } else {
      constexpr int rest = (Shift % Count + Count) % Count;
      const auto* pair = reinterpret_cast<const Floats*>(aligned + Shift - rest);
      return [&]<int... I>(std::integer_sequence<int, I...>) {
        return __builtin_shufflevector(pair[0], pair[rest != 0], (I + rest)...);
      }
      (std::make_integer_sequence<int, Count>{});
    }
  }

  static void store(float* address, Floats value, std::int64_t lanes = Count) {
    if (lanes >= Count) {
      *reinterpret_cast<Floats*>(address) = value;
    } else {
      for (std::int64_t i = 0; i < lanes; ++i) address[i] = value[i];
    }
  }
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

// Calls body(Lanes<N>), compiled for instruction_set(). Call it inside a parallel region: a region
// inside `body` would be outlined, and compiled for the baseline.
template <class Body>
void with_simd(const Body& body) {
#ifdef __x86_64__
  if (instruction_set() == InstructionSet::avx512) return run_avx512(body);
  if (instruction_set() == InstructionSet::avx2) return run_avx2(body);
#endif
  run_baseline(body);
}

}  // namespace cldyno
