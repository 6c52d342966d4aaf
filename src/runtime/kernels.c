#include "runtime/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "base/cpu.h"

static bool can_run(const sn_kernels *kernels) {
    if (!kernels->name)
        return false;
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_MSC_VER)
    __builtin_cpu_init();
    if (kernels != &sn_kernels_scalar && !sn_cpu_has_avx2())
        return false;
#ifndef SN_EMULATE_AVX512
    if (kernels == &sn_kernels_avx512)
        return __builtin_cpu_supports("avx512f");
#endif
#endif
    return true;
}

const sn_kernels *sn_kernels_choose(void) {
    const sn_kernels *rising[] = {&sn_kernels_scalar, &sn_kernels_neon, &sn_kernels_avx2, &sn_kernels_avx512};
    const sn_kernels *best = rising[0];
    const char *forced = getenv("SINEW_SIMD");
    for (int i = 0; i < SN_COUNT(rising); i++) {
        if (!can_run(rising[i]))
            continue;
        best = rising[i];
        if (forced && strcmp(forced, best->name) == 0)
            break;
    }
    return best;
}

const char *sinew_simd_path(void) { return sn_kernels_choose()->name; }
