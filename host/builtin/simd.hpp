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

// Assembly can name a wide register only after it has been inlined into one of the functions at the
// end of this file. An unoptimised build does not inline, and clang checks operands before
// inlining.
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__clang__)
#define CLDYNO_VECTOR_ASSEMBLY
#endif

template <int Count>
struct FloatVector {
  using Type [[gnu::vector_size(Count * sizeof(float))]] = float;
  using InMemory [[gnu::vector_size(Count * sizeof(float)), gnu::may_alias, gnu::aligned(4)]] =
      float;
  using Integers [[gnu::vector_size(Count * sizeof(float))]] = std::int32_t;
};

// Tells a kernel how many floats a register holds, and gives it that vector type with its loads and
// stores.
template <int Count>
struct Lanes {
  static constexpr int count = Count;
  using Floats = typename FloatVector<Count>::Type;
  using InMemory = typename FloatVector<Count>::InMemory;
  using Integers = typename FloatVector<Count>::Integers;

  static Floats broadcast(float value) { return value - Floats{}; }
  static Floats load(const float* address) { return *reinterpret_cast<const InMemory*>(address); }
  // This load is volatile, so that it happens once, at this place in the code, and the value then
  // stays in a register.
  static Floats load_here(const float* address) {
    return *reinterpret_cast<const volatile InMemory*>(address);
  }
  static Floats reload(const Floats& value) { return static_cast<const volatile Floats&>(value); }
  static void store(float* address, Floats value) { *reinterpret_cast<InMemory*>(address) = value; }

  // Makes the compiler finish computing the value at this point in the code. It would otherwise put
  // all of a long sum's loads first, and spill them.
  static Floats here(Floats value) {
#ifdef CLDYNO_VECTOR_ASSEMBLY
    asm volatile("" : "+v"(value));
#endif
    return value;
  }

  // Treats each `Group` lanes of `low` and the same lanes of `high` as one sequence, and returns
  // the part of it that starts at `Shift`.
  template <int Group, int Shift>
  static Floats window(Floats low, Floats high) {
    if constexpr (Shift == 0) return low;
#ifdef CLDYNO_VECTOR_ASSEMBLY
    // g++ does not find these instructions by itself.
    if constexpr (Count == 16) {
      Floats result;
      if constexpr (Group == 4) {
        asm("vpalignr %3, %1, %2, %0" : "=v"(result) : "v"(low), "v"(high), "n"(4 * Shift));
      } else {
        asm("valignd %3, %1, %2, %0" : "=v"(result) : "v"(low), "v"(high), "n"(Shift));
      }
      return result;
    } else if constexpr (Count == 4 && Shift % 2 == 1) {
      Floats middle = __builtin_shufflevector(low, high, 2, 3, 4, 5);
      asm("" : "+v"(middle));
      return Shift == 1 ? __builtin_shufflevector(low, middle, 1, 2, 5, 6)
                        : __builtin_shufflevector(middle, high, 1, 2, 5, 6);
    }
#endif
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return (Floats)__builtin_shufflevector(
          (Integers)low, (Integers)high,
          (I + Shift + (I % Group + Shift < Group ? 0 : Count - Group))...);
    }
    (std::make_integer_sequence<int, Count>{});
  }

  // Takes the first `lanes` of each four, in the first `groups` of four, from `inside`.
  static Floats corner(Floats inside, Floats outside, int lanes, int groups) {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return ((Integers{I % 4 ...} < lanes) & (Integers{I / 4 ...} < groups)) ? inside : outside;
    }
    (std::make_integer_sequence<int, Count>{});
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
