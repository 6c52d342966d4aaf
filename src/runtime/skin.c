/* Palettes. A matrix splits into a stretch and a rigid motion by polar decomposition. */
#include "base/report.h"
#include "base/rotation.h"
#include "base/sized.h"
#include "runtime/kernels.h"

static sinew_status fill(sinew_skin *skin, const sinew_skin_desc *desc, sinew_report *report) {
    skin->kernels = sn_kernels_choose();
    skin->joint_count = desc->joint_count;
    skin->joints = SN_RAW(&skin->pool, int, desc->joint_count);
    skin->inverse_binds = SN_RAW(&skin->pool, affine, desc->joint_count);
    skin->origins = SN_RAW(&skin->pool, vec3, desc->joint_count);
    if (skin->pool.failed)
        return SN_NO_MEMORY(report);
    for (int j = 0; j < desc->joint_count; j++) {
        skin->joints[j] = desc->joints ? desc->joints[j] : j;
        skin->inverse_binds[j] = desc->inverse_binds ? desc->inverse_binds[j] : affine_identity();
        if (skin->joints[j] < 0 || !sn_affine_is_finite(&skin->inverse_binds[j]))
            return SN_FAIL(report, SINEW_ERROR_INPUT,
                           "skin: entry %d: its joint is negative, or its matrix is not finite", j);
        affine bind;
        sn_affine_invert(&skin->inverse_binds[j], &bind);
        skin->origins[j] = affine_origin(&bind);
    }
    return SINEW_OK;
}

sinew_status sinew_skin_create(const sinew_skin_desc *given, sinew_skin **skin, sinew_report *report) {
    if (!given || !skin)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_skin_create: an argument is NULL");
    *skin = NULL;
    sinew_skin_desc desc = SINEW_SKIN_DESC_INIT;
    sized_copy(&desc, given);
    if (desc.joint_count < 1 || desc.joint_count > UINT16_MAX + 1)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "skin: it has %d joints, and must have 1 to 65536",
                       desc.joint_count);
    sn_pool pool = sn_pool_make(desc.allocator);
    sinew_skin *made = SN_NEW(&pool, sinew_skin, 1);
    if (!made)
        return SN_NO_MEMORY(report);
    made->pool = pool;
    sinew_status status = fill(made, &desc, report);
    if (status == SINEW_OK)
        *skin = made;
    else
        sinew_skin_destroy(made);
    return status;
}

void sinew_skin_destroy(sinew_skin *skin) {
    if (skin)
        sn_pool_release(&skin->pool);
}

int sinew_skin_joint_count(const sinew_skin *skin) { return skin->joint_count; }

void sinew_skin_palette(const sinew_skin *skin, const sinew_matrix *matrices, sinew_matrix *palette) {
    skin->kernels->palette(skin, matrices, palette);
}

/* The size of a matrix as one scale, which is negative for a mirror. */
static float signed_size(const affine *m) {
    float sum = v3_length2(v3_load(m->m[0])) + v3_length2(v3_load(m->m[1])) + v3_length2(v3_load(m->m[2]));
    return copysignf(sqrtf(sum / 3), affine_determinant(m));
}

/* The rotation nearest to the matrix, or to its negative where it mirrors. */
static quat rotation_part(const affine *m, float size) {
    vec3 columns[3];
    for (int i = 0; i < 3; i++)
        columns[i] = v3_scale(affine_column(m, i), size < 0 ? -1 : 1);
    return sn_nearest_rotation(columns);
}

/* The median of the sizes that wait in the dual parts, by quickselect. */
static float median_size(sinew_dual_quat *slots, int count) {
    int low = 0, high = count - 1, middle = count / 2;
    while (low < high) {
        float pivot = slots[middle].dual.x;
        int i = low, j = high;
        while (i <= j) {
            while (slots[i].dual.x < pivot)
                i++;
            while (slots[j].dual.x > pivot)
                j--;
            if (i <= j) {
                float held = slots[i].dual.x;
                slots[i++].dual.x = slots[j].dual.x;
                slots[j--].dual.x = held;
            }
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
    return slots[middle].dual.x;
}

static void split_matrices(const sinew_skin *skin, const affine *palette, sinew_dual_quat *dual_quats,
                           affine *stretches) {
    for (int j = 0; j < skin->joint_count; j++) {
        float size = signed_size(&palette[j]);
        dual_quats[j].real = rotation_part(&palette[j], size);
        dual_quats[j].dual.x = isfinite(size) ? size : 1;
    }

    /* Each joint stretches about itself, but a scale that the whole model shares must also bring the joints closer:
     * left to the rigid parts, that would be blended as if it were a bend. */
    float shared = stretches ? median_size(dual_quats, skin->joint_count) : 1;
    for (int j = 0; j < skin->joint_count; j++) {
        quat turn = dual_quats[j].real;
        vec3 origin = skin->origins[j], scaled = v3_scale(origin, shared), c[3];
        vec3 shift = v3_sub(affine_point(&palette[j], origin), quat_rotate(turn, scaled));
        dual_quats[j].dual = quat_scale(quat_mul((quat){shift.x, shift.y, shift.z, 0}, turn), 0.5f);
        if (!stretches)
            continue;
        for (int i = 0; i < 3; i++)
            c[i] = quat_unrotate(turn, affine_column(&palette[j], i));
        vec3 moved = quat_unrotate(turn, affine_vector(&palette[j], origin));
        stretches[j] = affine_from_columns(c[0], c[1], c[2], v3_sub(scaled, moved));
    }
}

bool sinew_skin_dual_quats(const sinew_skin *skin, const sinew_matrix *palette, sinew_dual_quat *dual_quats,
                           sinew_matrix *stretches) {
    bool rigid = skin->kernels->rigid_dual_quats(palette, skin->joint_count, dual_quats);
    if (!rigid)
        split_matrices(skin, palette, dual_quats, stretches);
    for (int j = 0; rigid && stretches && j < skin->joint_count; j++)
        stretches[j] = affine_identity();
    return !rigid;
}
