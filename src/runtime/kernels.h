/* The inner loops, as a table for each instruction set. They have one source: simd/PATH.c defines a vector of LANES
 * floats and a few operations on it, then includes simd/table.h. The scalar reference is the path with one lane. */
#ifndef SN_RUNTIME_KERNELS_H
#define SN_RUNTIME_KERNELS_H

#include "runtime/clip.h"
#include "runtime/mesh.h"
#include "runtime/skeleton.h"
#include "runtime/subspace.h"

/* Poses, as their floats. `mask` has a factor a joint in whole rows, then one a morph weight; or it is NULL. */
typedef struct sn_mixing {
    const sinew_skeleton *skeleton;
    float *result;
    const float *base, *pose, *reference, *mask;
    float weight;
} sn_mixing;

typedef struct sn_kernels {
    const char *name; /* NULL where the path was not compiled. */
    int lanes;
    void (*sample_rows)(const sn_clip_rows *rows, sn_moment moment, float *pose);
    void (*sample_coded)(const sinew_clip *clip, float time, float *pose);
    void (*blend)(const sn_mixing *mixing);
    void (*add)(const sn_mixing *mixing);
    void (*to_matrices)(const sinew_skeleton *skeleton, const float *pose, affine *matrices);
    void (*palette)(const sinew_skin *skin, const affine *matrices, affine *palette);
    /* False, with the results of no use, if any matrix stretches. */
    bool (*rigid_dual_quats)(const affine *palette, int count, sinew_dual_quat *dual_quats);
    void (*morph)(const sinew_mesh *mesh, const sn_morph_patch *patch, float weight, float *stage);
    void (*deform_linear)(const sn_deform_run *run);
    void (*deform_dual)(const sn_deform_run *run);
    /* Dual quaternions with stretches or a linear share, or centres of rotation. */
    void (*deform_mixed)(const sn_deform_run *run);
    void (*multiply_rows)(const sn_product *product);
    void (*turn_clusters)(const sinew_subspace *subspace, const float *covariances, float *turns, float *inputs);
} sn_kernels;

extern const sn_kernels sn_kernels_scalar, sn_kernels_avx2, sn_kernels_avx512, sn_kernels_neon;

/* Each object keeps the table that it was made with, so there is no global state. */
const sn_kernels *sn_kernels_choose(void);

#endif
