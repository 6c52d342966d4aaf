#include "runtime/skeleton.h"

#include "base/random.h"
#include "base/report.h"
#include "base/sized.h"
#include "base/tree.h"
#include "runtime/kernels.h"

bool sn_floats_are_finite(const float *values, size_t count) {
    bool finite = true;
    for (size_t i = 0; i < count; i++)
        finite &= isfinite(values[i]) != 0;
    return finite;
}

bool sn_joint_is_under(const sinew_skeleton *skeleton, int joint, int ancestor) {
    return tree_is_under((sinew_array){skeleton->parents, 0}, joint, ancestor);
}

static sinew_status check(const sinew_skeleton_desc *desc, sinew_report *report) {
    if (desc->joint_count < 0 || desc->morph_count < 0 || (desc->joint_count > 0 && !desc->parents))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "skeleton: a count is negative, or the parents are missing");
    if (desc->joint_count > SN_MAX_JOINTS || desc->morph_count > SN_MAX_MORPHS)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "skeleton: more than %d joints or morph weights", SN_MAX_JOINTS);
    for (int j = 0; j < desc->joint_count; j++) {
        if (desc->parents[j] < -1 || desc->parents[j] >= desc->joint_count)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "skeleton: joint %d: its parent %d does not exist", j,
                           desc->parents[j]);
        const transform *rest = desc->rest ? &desc->rest[j] : NULL;
        if (rest && !(v3_is_finite(rest->translation) && v3_is_finite(rest->scale) &&
                      isfinite(quat_dot(rest->rotation, rest->rotation))))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "skeleton: joint %d: its rest transform is not finite", j);
    }
    if (desc->rest_morphs && !sn_floats_are_finite(desc->rest_morphs, (size_t)desc->morph_count))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "skeleton: a rest morph weight is not finite");
    return SINEW_OK;
}

/* Breadth first. A joint on a cycle is never reached. */
static sinew_status order_by_depth(sinew_skeleton *skeleton, sinew_report *report) {
    int count = skeleton->joint_count, reached = 0;
    int *first_child = SN_RAW(&skeleton->pool, int, 2 * count);
    if (!first_child)
        return SN_NO_MEMORY(report);
    int *sibling = first_child + count;
    for (int j = 0; j < count; j++) {
        first_child[j] = -1;
        if (skeleton->parents[j] < 0)
            skeleton->order[reached++] = j;
    }
    for (int j = count - 1; j >= 0; j--)
        if (skeleton->parents[j] >= 0) {
            sibling[j] = first_child[skeleton->parents[j]];
            first_child[skeleton->parents[j]] = j;
        }
    for (int i = 0; i < reached; i++)
        for (int parent = skeleton->order[i], j = first_child[parent]; j >= 0; j = sibling[j]) {
            skeleton->order[reached++] = j;
            skeleton->links[skeleton->link_count++] =
                (sn_joint_link){(uint32_t)(j * sizeof(affine)), (uint32_t)(parent * sizeof(affine))};
        }
    sn_pool_free(&skeleton->pool, first_child);
    if (reached < count)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "skeleton: the parents form a cycle, which cuts off %d joints",
                       count - reached);
    return SINEW_OK;
}

static bool copy_names(sinew_skeleton *skeleton, const char *const *names) {
    size_t bytes = 0;
    for (int j = 0; j < skeleton->joint_count; j++)
        bytes += 1 + (names && names[j] ? strlen(names[j]) : 0);
    char *text = SN_RAW(&skeleton->pool, char, bytes);
    for (int j = 0; text && j < skeleton->joint_count; j++) {
        const char *name = names && names[j] ? names[j] : "";
        size_t length = strlen(name) + 1;
        skeleton->names[j] = memcpy(text, name, length);
        text += length;
    }
    return text != NULL;
}

static uint64_t sign(const sinew_skeleton *skeleton) {
    uint64_t hash = 0;
    for (int j = 0; j < skeleton->joint_count; j++) {
        hash = random_mix(hash + ((uint64_t)(skeleton->parents[j] + 2) << 8));
        for (const char *letter = skeleton->names[j]; *letter; letter++)
            hash = random_mix(hash + (uint8_t)*letter);
    }
    return hash;
}

static sinew_status fill(sinew_skeleton *skeleton, const sinew_skeleton_desc *desc, sinew_report *report) {
    int count = desc->joint_count;
    sn_pool *pool = &skeleton->pool;
    skeleton->kernels = sn_kernels_choose();
    skeleton->joint_count = count;
    skeleton->morph_count = desc->morph_count;
    skeleton->morphs_at = whole_rows(count) * SN_BLOCK;
    skeleton->float_count = skeleton->morphs_at + whole_rows(desc->morph_count) * SN_ROW;
    skeleton->parents = SN_COPY(pool, desc->parents, count);
    skeleton->order = SN_RAW(pool, int, count);
    skeleton->links = SN_RAW(pool, sn_joint_link, count);
    skeleton->names = SN_RAW(pool, char *, count);
    skeleton->rest = SN_NEW(pool, float, skeleton->float_count);
    if (pool->failed || !copy_names(skeleton, desc->names))
        return SN_NO_MEMORY(report);

    for (int j = 0; j < whole_rows(count) * SN_ROW; j++) {
        transform rest = desc->rest && j < count ? desc->rest[j] : transform_identity();
        /* A rotation that is already of unit length keeps its bits. */
        if (fabsf(quat_dot(rest.rotation, rest.rotation) - 1) > 1e-6f)
            rest.rotation = quat_unit(rest.rotation);
        rows_set_joint(skeleton->rest, j, &rest);
    }
    if (desc->rest_morphs)
        memcpy(skeleton->rest + skeleton->morphs_at, desc->rest_morphs, desc->morph_count * sizeof(float));
    skeleton->signature = sign(skeleton);
    return order_by_depth(skeleton, report);
}

sinew_status sinew_skeleton_create(const sinew_skeleton_desc *given, sinew_skeleton **skeleton, sinew_report *report) {
    if (!given || !skeleton)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_skeleton_create: an argument is NULL");
    *skeleton = NULL;
    sinew_skeleton_desc desc = SINEW_SKELETON_DESC_INIT;
    sized_copy(&desc, given);
    SN_TRY(check(&desc, report));
    sn_pool pool = sn_pool_make(desc.allocator);
    sinew_skeleton *made = SN_NEW(&pool, sinew_skeleton, 1);
    if (!made)
        return SN_NO_MEMORY(report);
    made->pool = pool;
    sinew_status status = fill(made, &desc, report);
    if (status == SINEW_OK)
        *skeleton = made;
    else
        sinew_skeleton_destroy(made);
    return status;
}

void sinew_skeleton_destroy(sinew_skeleton *skeleton) {
    if (skeleton)
        sn_pool_release(&skeleton->pool);
}

static bool has_joint(const sinew_skeleton *skeleton, int joint) { return joint >= 0 && joint < skeleton->joint_count; }

int sinew_skeleton_joint_count(const sinew_skeleton *skeleton) { return skeleton->joint_count; }
int sinew_skeleton_morph_count(const sinew_skeleton *skeleton) { return skeleton->morph_count; }

int sinew_skeleton_parent(const sinew_skeleton *skeleton, int joint) {
    return has_joint(skeleton, joint) ? skeleton->parents[joint] : -1;
}

const char *sinew_skeleton_name(const sinew_skeleton *skeleton, int joint) {
    return has_joint(skeleton, joint) ? skeleton->names[joint] : "";
}

sinew_transform sinew_skeleton_rest(const sinew_skeleton *skeleton, int joint) {
    return has_joint(skeleton, joint) ? rows_get_joint(skeleton->rest, joint) : transform_identity();
}

int sinew_skeleton_find(const sinew_skeleton *skeleton, const char *name) {
    for (int j = 0; name && j < skeleton->joint_count; j++)
        if (strcmp(skeleton->names[j], name) == 0)
            return j;
    return -1;
}

bool sn_pose_init(sinew_pose *pose, const sinew_skeleton *skeleton, sn_pool *pool) {
    pose->skeleton = skeleton;
    pose->floats = SN_COPY(pool, skeleton->rest, skeleton->float_count);
    return pose->floats != NULL;
}

sinew_status sinew_pose_create(const sinew_skeleton *skeleton, sinew_pose **pose, sinew_report *report) {
    if (!skeleton || !pose)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_pose_create: an argument is NULL");
    *pose = NULL;
    sn_pool pool = sn_pool_make(&skeleton->pool.allocator);
    sinew_pose *made = SN_NEW(&pool, sinew_pose, 1);
    if (!made || !sn_pose_init(made, skeleton, &pool)) {
        sn_pool_release(&pool);
        return SN_NO_MEMORY(report);
    }
    made->pool = pool;
    *pose = made;
    return SINEW_OK;
}

void sinew_pose_destroy(sinew_pose *pose) {
    if (pose)
        sn_pool_release(&pose->pool);
}

void sinew_pose_reset(sinew_pose *pose) {
    memcpy(pose->floats, pose->skeleton->rest, pose->skeleton->float_count * sizeof(float));
}

void sinew_pose_copy(sinew_pose *to, const sinew_pose *from) {
    if (to != from && skeletons_match(to->skeleton, from->skeleton))
        memcpy(to->floats, from->floats, to->skeleton->float_count * sizeof(float));
}

sinew_transform sinew_pose_get(const sinew_pose *pose, int joint) {
    return has_joint(pose->skeleton, joint) ? rows_get_joint(pose->floats, joint) : transform_identity();
}

void sinew_pose_set(sinew_pose *pose, int joint, const sinew_transform *local) {
    if (has_joint(pose->skeleton, joint))
        rows_set_joint(pose->floats, joint, local);
}

void sinew_pose_get_all(const sinew_pose *pose, sinew_transform *locals) {
    for (int joint = 0; joint < pose->skeleton->joint_count; joint++)
        locals[joint] = sinew_pose_get(pose, joint);
}

void sinew_pose_set_all(sinew_pose *pose, const sinew_transform *locals) {
    for (int joint = 0; joint < pose->skeleton->joint_count; joint++)
        sinew_pose_set(pose, joint, &locals[joint]);
}

float *sinew_pose_morphs(sinew_pose *pose) { return pose->floats + pose->skeleton->morphs_at; }

void sinew_pose_to_matrices(const sinew_pose *pose, sinew_matrix *matrices) {
    pose->skeleton->kernels->to_matrices(pose->skeleton, pose->floats, matrices);
}

sinew_matrix sinew_pose_attachment(const sinew_pose *pose, int joint, const sinew_transform *offset) {
    affine result = offset ? affine_from_transform(*offset) : affine_identity();
    for (int j = joint; has_joint(pose->skeleton, j); j = pose->skeleton->parents[j]) {
        affine local = affine_from_transform(rows_get_joint(pose->floats, j));
        result = affine_mul(&local, &result);
    }
    return result;
}
