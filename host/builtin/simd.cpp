#include "builtin/simd.hpp"

#include <cstdlib>

#include "support/error.hpp"

namespace cldyno {
namespace {

InstructionSet widest_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    return InstructionSet::avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return InstructionSet::avx2;
#endif
  return InstructionSet::baseline;
}

InstructionSet chosen_set() {
  const char* chosen = std::getenv("CLDYNO_SIMD");
  if (chosen == nullptr) return widest_set();
  for (const auto set : {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
    if (name_of(set) == chosen) return std::min(set, widest_set());
  }
  fail(Exit::usage, "CLDYNO_SIMD is '{}'; set it to baseline, avx2 or avx512", chosen);
}

}  // namespace

InstructionSet instruction_set() {
  static const InstructionSet set = chosen_set();
  return set;
}

}  // namespace cldyno
