// Marks a function whose loops should use AVX2 where the CPU has it. It does not enable fused
// multiply-add, so the results are the same on every machine.
#pragma once

#if defined(__x86_64__) && !defined(__clang__)
#define CLDYNO_VECTORISED [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define CLDYNO_VECTORISED
#endif
