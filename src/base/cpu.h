/* Choosing wider instructions while the program runs. SN_PLAIN_C asks for none. */
#ifndef SN_BASE_CPU_H
#define SN_BASE_CPU_H

#include <stdbool.h>

#if defined(__GNUC__) && defined(__x86_64__) && !defined(_MSC_VER)
/* Whether the processor has both AVX2 and fused multiply-add. */
static inline bool sn_cpu_has_avx2(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

/* SN_AVX2, where defined, compiles one function for such a processor. GCC cannot align a Windows stack for that. */
#if !defined(_WIN32) && !defined(SN_PLAIN_C)
#define SN_AVX2 __attribute__((target("avx2,fma")))
#endif
#endif

#endif
