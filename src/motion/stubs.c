#include "motion/stubs.h"

#include <string.h>

#define ANKLE_SHARE 0.9f /* Of the way from a leg's last joint to its sole. */

enum { MOST_VIRTUAL = 2 * SN_LIMBS + 1 };

/* The vertices that go with a limb's last joint, in the world. */
typedef struct flesh {
    vec3 *points, joint, way; /* `way` runs from the joint to their middle. */
    int count;
} flesh;

/* The skeleton as it grows. */
typedef struct frame {
    int count, *parents, roles[SN_ROLE_COUNT];
    const char **names;
    transform *rest;
    affine *worlds;
} frame;

static int last_joint(const int *roles, int limb) {
    int joint = SN_END;
    while (joint > SN_UPPER && roles[role_limb(limb, joint)] < 0)
        joint--;
    return joint;
}

/* A joint that only one side lacks was missed, or struck from a map by mistake, and that stays an error. */
static bool is_wanting(const int *roles) {
    bool wanting = false;
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        if (!sn_role_is_needed(role) || roles[role] >= 0)
            continue;
        if (roles[role_mirror(role)] >= 0)
            return false;
        wanting = true;
    }
    for (int limb = 0; limb < SN_LIMBS; limb++)
        wanting &= roles[role_limb(limb, SN_UPPER)] >= 0;
    return wanting && roles[SN_HIPS] >= 0;
}

/* What the node and those under it hold by half or more; and a robot's parts that hang from them. */
static bool gather_flesh(const sn_cast *cast, const sn_surface *scene, int node, sn_pool *pool, flesh *f) {
    const sinew_model *model = cast->model;
    bool *under = SN_NEW(pool, bool, model->node_count);
    *f = (flesh){.points = SN_NEW(pool, vec3, scene->vertex_count), .joint = affine_origin(&cast->frame.worlds[node])};
    if (pool->failed)
        return false;
    for (int i = 0; i < model->node_count; i++) {
        int at = cast->frame.order[i], parent = model->nodes[at].parent;
        under[at] = at == node || (parent >= 0 && under[parent]);
    }
    for (const sn_part *part = scene->parts; part < scene->parts + scene->part_count; part++) {
        for (int v = 0; v < part->vertex_count; v++) {
            if (model->nodes[part->node].skin < 0 ? !under[part->node] : sn_part_weight(model, part, v, under) < 0.5f)
                continue;
            f->points[f->count++] = scene->positions[part->first_vertex + v];
            f->way = v3_lerp(f->way, v3_sub(f->points[f->count - 1], f->joint), 1 / (float)f->count);
        }
    }
    return true;
}

static vec3 furthest(const flesh *f, vec3 direction) {
    vec3 best = f->points[0];
    for (int i = 1; i < f->count; i++)
        best = v3_dot(v3_sub(f->points[i], best), direction) > 0 ? f->points[i] : best;
    return best;
}

static void find_sole(const flesh *f, vec3 down, vec3 sole[SN_SOLE_POINTS]) {
    static const float slopes[] = {-1.5f, -0.4f, 0, 0.4f, 1.5f};
    vec3 first = v3_perpendicular(down), second = v3_cross(down, first);
    for (int i = 0; i < SN_SOLE_POINTS; i++)
        sole[i] = furthest(f, v3_madd(v3_madd(down, first, slopes[i % 5]), second, slopes[i / 5]));
}

static vec3 place_of(const frame *f, int role) { return affine_origin(&f->worlds[f->roles[role]]); }

static void add_joint(frame *f, int role, int parent, vec3 place) {
    int joint = f->roles[role] = f->count++;
    affine above = parent < 0 ? affine_identity() : f->worlds[parent], back = affine_identity();
    sn_affine_invert(&above, &back);
    f->parents[joint] = parent;
    f->names[joint] = "";
    f->rest[joint] = transform_identity();
    f->rest[joint].translation = affine_point(&back, place);
    affine local = affine_from_transform(f->rest[joint]);
    f->worlds[joint] = affine_mul(&above, &local);
}

/* A leg runs straight down, however far its foot juts out. An arm runs through its flesh. */
static void complete_limb(frame *f, int limb, const flesh *meat, vec3 down) {
    int upper = role_limb(limb, SN_UPPER), lower = role_limb(limb, SN_LOWER), end = role_limb(limb, SN_END);
    vec3 along = limb < SN_ARMS ? down : sn_snap_to_axis(meat->way, 10);
    float length = ANKLE_SHARE * v3_dot(v3_sub(furthest(meat, along), meat->joint), along);
    vec3 tip = f->roles[end] >= 0 ? place_of(f, end) : v3_madd(meat->joint, along, length);
    if (f->roles[lower] < 0)
        add_joint(f, lower, f->roles[upper], v3_lerp(place_of(f, upper), tip, 0.5f));
    if (f->roles[end] < 0)
        add_joint(f, end, f->roles[lower], tip);
}

static bool start_frame(frame *f, sn_cast *cast, sn_pool *pool) {
    int count = cast->model->node_count, most = count + MOST_VIRTUAL;
    *f = (frame){.count = count};
    f->parents = SN_NEW(pool, int, most);
    f->names = SN_NEW(pool, const char *, most);
    f->rest = SN_NEW(pool, transform, most);
    f->worlds = SN_NEW(pool, affine, most);
    if (pool->failed)
        return false;
    memcpy(f->roles, cast->roles, sizeof f->roles);
    for (int i = 0; i < count; i++) {
        const sn_node *node = &cast->model->nodes[i];
        f->parents[i] = node->parent;
        f->names[i] = node->name ? node->name : "";
        f->rest[i] = cast->frame.locals[i];
        f->worlds[i] = cast->frame.worlds[i];
    }
    return true;
}

static sinew_status recast(sn_cast *cast, const frame *f, sn_pool *pool, sinew_report *report) {
    bool *weighted = SN_NEW(pool, bool, f->count);
    if (!weighted)
        return SN_NO_MEMORY(report);
    memcpy(weighted, cast->desc.weighted, (size_t)cast->model->node_count * sizeof *weighted);
    sinew_skeleton_desc desc = SINEW_SKELETON_DESC_INIT;
    desc.joint_count = f->count;
    desc.parents = f->parents;
    desc.names = f->names;
    desc.rest = f->rest;
    desc.allocator = &pool->allocator;
    sinew_skeleton *skeleton;
    SN_TRY(sinew_skeleton_create(&desc, &skeleton, report));
    sinew_skeleton_destroy(cast->skeleton);
    cast->desc.skeleton = cast->skeleton = skeleton;
    cast->desc.weighted = weighted;
    memcpy(cast->roles, f->roles, sizeof cast->roles);
    return SINEW_OK;
}

sinew_status sn_stubs_complete(sn_stubs *stubs, sn_cast *cast, sn_pool *pool, sinew_report *report) {
    *stubs = (sn_stubs){.any = false};
    if (!is_wanting(cast->roles) || cast->model->skin_count == 0)
        return SINEW_OK;
    sn_surface scene;
    SN_TRY(sn_surface_gather(cast->model, &cast->frame, SN_SURFACE_SCENE, pool, &scene, report));
    flesh meats[SN_LIMBS];
    for (int limb = 0; limb < SN_LIMBS; limb++) {
        if (!gather_flesh(cast, &scene, cast->roles[role_limb(limb, last_joint(cast->roles, limb))], pool,
                          &meats[limb]))
            return SN_NO_MEMORY(report);
        if (meats[limb].count == 0)
            return SINEW_OK;
    }
    frame f;
    if (!start_frame(&f, cast, pool))
        return SN_NO_MEMORY(report);
    vec3 legs = v3(0, 0, 0);
    for (int limb = 0; limb < SN_ARMS; limb++)
        legs =
            v3_add(legs, v3_sub(v3_add(meats[limb].joint, meats[limb].way), place_of(&f, role_limb(limb, SN_UPPER))));
    vec3 down = sn_snap_to_axis(legs, 40);
    for (int limb = 0; limb < SN_LIMBS; limb++) {
        stubs->stiff[limb] = f.roles[role_limb(limb, SN_LOWER)] < 0;
        if (limb < SN_ARMS) {
            stubs->carriers[limb] = last_joint(f.roles, limb);
            find_sole(&meats[limb], down, stubs->soles[limb]);
        }
        complete_limb(&f, limb, &meats[limb], down);
    }
    /* A trunk of one bone must lean as the source's whole trunk does, and not as its pelvis. */
    if (f.roles[SN_SPINE] < 0 && f.roles[SN_CHEST] < 0 && f.roles[SN_UPPER_CHEST] < 0) {
        int trunk = f.roles[SN_SPINE] = f.roles[SN_HIPS];
        add_joint(&f, SN_HIPS, f.parents[trunk], place_of(&f, SN_SPINE));
    }
    stubs->any = true;
    return recast(cast, &f, pool, report);
}

/* The one bone points where the two would have reached. */
static void straighten(sn_transfer *t, int limb) {
    sn_driven_link *top = &t->links[t->limbs[limb].links[SN_UPPER]], *end = &t->links[t->limbs[limb].links[SN_END]];
    vec3 from = v3_unit(v3_sub(link_carry(top, end->rest), top->position));
    top->turn = quat_mul(quat_between(from, v3_unit_or(v3_sub(end->position, top->position), from)), top->turn);
    vec3 moved = v3_sub(link_carry(top, end->rest), end->position);
    for (sn_driven_link *link = end; link < t->links + t->link_count; link++) {
        const sn_driven_link *above = link;
        while (above > end)
            above = &t->links[above->anchor];
        if (above == end)
            link->position = v3_add(link->position, moved);
    }
}

void sn_stubs_fold(const sn_stubs *stubs, sn_transfer *t, const sn_placement *placement, float *pose_floats) {
    for (int limb = 0; limb < SN_LIMBS; limb++)
        if (stubs->stiff[limb])
            straighten(t, limb);

    /* A leg that cannot bend, or a foot that cannot lie flat, reaches lower than the virtual one. The body rises so
     * that its lowest point is as high as that sole; high in a jump, it only keeps out of the floor. */
    float wanted = INFINITY, lowest = INFINITY;
    for (int leg = 0; leg < SN_ARMS; leg++) {
        wanted = minf(wanted, placement->ankles[leg].y - sole_lift(&t->target.limbs[leg], placement->turns[leg]));
        const sn_driven_link *carrier = &t->links[t->limbs[leg].links[stubs->carriers[leg]]];
        for (int i = 0; i < SN_SOLE_POINTS; i++)
            lowest = minf(lowest, link_carry(carrier, placed_point(&t->target.rest_space, stubs->soles[leg][i])).y);
    }
    float rise = maxf((wanted - lowest) * (1 - smoothstepf(0, 0.5f, wanted)), -lowest);
    for (int link = SN_HIPS_LINK; link < t->link_count; link++)
        t->links[link].position.y += rise;
    sn_transfer_store(t, pose_floats);
}
