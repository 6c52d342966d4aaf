/* Setting up spring bones: checks, order, and each link's share of its chain's stiffness. */
#include "runtime/secondary/springs.h"

#include <string.h>

#include "base/report.h"
#include "base/sized.h"
#include "runtime/skeleton.h"

static bool within(float value, float low, float high) { return value >= low && value <= high; }

static sinew_status check_spring(const sinew_spring *spring, int index, int joint_count, sinew_report *report) {
    if (spring->joint < 0 || spring->joint >= joint_count)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "spring %d: there is no joint %d", index, spring->joint);
    if (!v3_is_finite(spring->tail) || !(v3_length2(spring->tail) > 0))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "spring %d: its tail must be finite and not at its joint", index);
    if (!within(spring->frequency, 0.01f, 30) || !within(spring->damping, 0, 10) || !within(spring->sag, 0, 100) ||
        !within(spring->radius, 0, 1e30f) || !within(spring->max_angle, 0, 4))
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "spring %d: its frequency (0.01 to 30), damping (0 to 10), sag (0 to 100), radius or angle "
                       "(0 to 4) is out of range",
                       index);
    return SINEW_OK;
}

static sinew_status read_desc(const sinew_skeleton *skeleton, const sinew_springs_desc *desc, sinew_springs *s,
                              sinew_report *report) {
    memset(s->spring_of, -1, (size_t)s->joint_count * sizeof(int));
    for (int i = 0; i < desc->spring_count; i++) {
        const sinew_spring *spring = array_at(desc->springs, (size_t)i, sizeof *spring);
        SN_TRY(check_spring(spring, i, s->joint_count, report));
        if (s->spring_of[spring->joint] >= 0)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "spring %d: joint %d has one already", i, spring->joint);
        s->spring_of[spring->joint] = i;
        s->order[spring->joint] = 1;
    }
    for (int i = 0; i < desc->collider_count; i++) {
        sinew_collider c = s->colliders[i] = *(const sinew_collider *)array_at(desc->colliders, (size_t)i, sizeof c);
        if (c.joint < 0 || c.joint >= s->joint_count || !v3_is_finite(c.start) || !v3_is_finite(c.end) ||
            !within(c.radius, 0, 1e30f))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "collider %d: its joint, ends or radius are out of range", i);
        s->order[c.joint] = 1;
    }
    for (int i = 0; i < s->joint_count; i++) {
        int joint = skeleton->order[i], given = s->spring_of[joint];
        if (given >= 0) {
            s->springs[s->spring_count] =
                *(const sinew_spring *)array_at(desc->springs, (size_t)given, sizeof *s->springs);
            s->spring_of[joint] = s->spring_count++;
        }
    }
    return SINEW_OK;
}

/* On entry `order` flags the joints that have a spring or a collider. */
static void list_needed_joints(const sinew_skeleton *skeleton, sinew_springs *s, int *needed) {
    memcpy(needed, s->order, (size_t)s->joint_count * sizeof(int));
    for (int i = s->joint_count - 1; i >= 0; i--)
        if (needed[skeleton->order[i]] && s->parents[skeleton->order[i]] >= 0)
            needed[s->parents[skeleton->order[i]]] = 1;
    for (int i = 0; i < s->joint_count; i++)
        if (needed[skeleton->order[i]])
            s->order[s->order_count++] = skeleton->order[i];
}

static void measure_links(sinew_springs *s, const affine *rest, int *nearest) {
    vec3 low = affine_origin(&rest[s->joint_count - 1]), high = low;
    for (int joint = 0; joint < s->joint_count; joint++) {
        low = v3_min(low, affine_origin(&rest[joint]));
        high = v3_max(high, affine_origin(&rest[joint]));
    }
    for (int i = 0; i < s->order_count; i++) {
        int joint = s->order[i], k = s->spring_of[joint],
            above = s->parents[joint] < 0 ? -1 : nearest[s->parents[joint]];
        nearest[joint] = k < 0 ? above : k;
        if (k < 0)
            continue;
        vec3 tail = affine_point(&rest[joint], s->springs[k].tail);
        low = v3_min(low, tail);
        high = v3_max(high, tail);
        s->links[k].above = above;
        s->links[k].length = v3_length(affine_vector(&rest[joint], s->springs[k].tail));
    }
    s->size = v3_largest(v3_sub(high, low));
}

typedef struct chain_sums {
    int root;
    double load, bend, reach;                /* Of one link. */
    double first, second, most_bend, length; /* Of the whole chain, at its root. */
} chain_sums;

/* A chain is a beam in shear. Its bend under its own weight gives its frequency, by Rayleigh's quotient, and so the
 * stiffness that makes that the one asked for, whatever the number of links. */
static void share_stiffness(sinew_springs *s, chain_sums *sums) {
    for (int k = s->spring_count - 1; k >= 0; k--) {
        sn_spring_link *link = &s->links[k];
        link->mass = s->size > 0 ? maxf(link->length / s->size, 1e-6f) : 1;
        sums[k].load += link->mass;
        if (link->above >= 0)
            sums[link->above].load += sums[k].load;
    }
    for (int k = 0; k < s->spring_count; k++) {
        const sn_spring_link *link = &s->links[k];
        chain_sums above = link->above < 0 ? (chain_sums){.root = k} : sums[link->above], *root = &sums[above.root];
        double bend = above.bend + sums[k].load * link->mass;
        sums[k].root = above.root;
        sums[k].bend = bend;
        sums[k].reach = above.reach + link->mass;
        root->first += link->mass * bend;
        root->second += link->mass * bend * bend;
        root->most_bend = fmax(root->most_bend, bend);
        root->length = fmax(root->length, sums[k].reach);
    }
    for (int k = 0; k < s->spring_count; k++) {
        sn_spring_link *link = &s->links[k];
        const chain_sums *root = &sums[sums[k].root];
        double omega = 2 * SN_PI * s->springs[k].frequency, gain = omega * omega * root->second / root->first;
        link->stiffness = (float)(gain / link->mass);
        link->lag = (float)(2 * s->springs[k].damping / omega);
        link->gravity = (float)(s->springs[k].sag * root->length * gain / root->most_bend / link->mass);
    }
}

static sinew_status set_up(const sinew_skeleton *skeleton, const sinew_springs_desc *desc, sinew_springs *s,
                           sn_pool *scratch, sinew_report *report) {
    s->joint_count = skeleton->joint_count;
    s->collider_count = desc->collider_count;
    s->springs = SN_NEW(&s->pool, sinew_spring, desc->spring_count);
    s->links = SN_NEW(&s->pool, sn_spring_link, desc->spring_count);
    s->colliders = SN_NEW(&s->pool, sinew_collider, desc->collider_count);
    s->parents = SN_COPY(&s->pool, skeleton->parents, s->joint_count);
    s->spring_of = SN_NEW(&s->pool, int, s->joint_count);
    s->order = SN_NEW(&s->pool, int, s->joint_count);
    affine *rest = SN_NEW(scratch, affine, s->joint_count);
    int *per_joint = SN_NEW(scratch, int, s->joint_count);
    chain_sums *sums = SN_NEW(scratch, chain_sums, desc->spring_count);
    sinew_pose pose;
    if (s->pool.failed || scratch->failed || !sn_pose_init(&pose, skeleton, scratch))
        return SN_NO_MEMORY(report);
    SN_TRY(read_desc(skeleton, desc, s, report));
    sinew_pose_to_matrices(&pose, rest);
    list_needed_joints(skeleton, s, per_joint);
    measure_links(s, rest, per_joint);
    share_stiffness(s, sums);
    return SINEW_OK;
}

sinew_status sinew_springs_create(const sinew_skeleton *skeleton, const sinew_springs_desc *desc,
                                  sinew_springs **springs, sinew_report *report) {
    sinew_springs_desc d = SINEW_SPRINGS_DESC_INIT;
    sized_copy(&d, desc);
    if (springs)
        *springs = NULL;
    if (!skeleton || !springs || d.spring_count < 1 || !d.springs.data || d.collider_count < 0 ||
        (d.collider_count > 0 && !d.colliders.data))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a skeleton, at least one spring and a place for them are needed");
    sn_pool pool = sn_pool_make(d.allocator), scratch = pool;
    sinew_springs *made = SN_NEW(&pool, sinew_springs, 1);
    if (!made)
        return SN_NO_MEMORY(report);
    made->pool = pool;
    sinew_status status = set_up(skeleton, &d, made, &scratch, report);
    sn_pool_release(&scratch);
    if (status == SINEW_OK)
        *springs = made;
    else
        sinew_springs_destroy(made);
    return status;
}

void sinew_springs_destroy(sinew_springs *springs) {
    if (springs)
        sn_pool_release(&springs->pool);
}

bool sinew_springs_get(const sinew_springs *springs, int index, sinew_spring *spring) {
    if (!springs || index < 0 || index >= springs->spring_count)
        return false;
    *spring = springs->springs[index];
    return true;
}
