/* Every kernel, for the path that includes this. */
#ifndef SN_RUNTIME_SIMD_TABLE_H
#define SN_RUNTIME_SIMD_TABLE_H

#include "runtime/simd/deform.h"
#include "runtime/simd/pose.h"
#include "runtime/simd/sample.h"
#include "runtime/simd/subspace.h"
#if LANES <= 8
#include "runtime/simd/sample_coded.h"
#endif

#define KERNEL_TABLE(name)                                                                                      \
    {                                                                                                           \
        name, LANES, sample_rows, sample_coded, blend, add, to_matrices, make_palette, rigid_dual_quats, morph, \
            deform_linear, deform_dual, deform_mixed, multiply_rows, turn_clusters                              \
    }

#endif
