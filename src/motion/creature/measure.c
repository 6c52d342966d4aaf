/* From a layout to links: what each hangs from, which nodes move with it, where its bone ends, and the floor. */
#include <assert.h>

#include "motion/creature/creature.h"
#include "motion/roles/roles.h"

#define LEGLESS_UNIT 0.25f /* Of its length. */
#define BELOW_FEET \
    0.03f               /* Of its length. Skin that reaches this far below the feet, and no further, is in the floor. */
#define NEAR_FLOOR 0.1f /* Of its length. Bare joints that come this near to Y = 0 stand on it. */

const sn_link_chain *sn_creature_chain(const sn_creature *c, sn_chain_kind kind, int side, int repeat) {
    for (const sn_link_chain *chain = c->chains; chain < c->chains + c->chain_count; chain++)
        if (chain->kind == kind && (chain->side == SN_NO_SIDE || (chain->side == side && chain->repeat == repeat)))
            return chain;
    return NULL;
}

float sn_creature_way_back(const sn_creature *c, const sn_link_chain *chain, int link) {
    float way = chain->length * (chain->kind == SN_CHAIN_TAIL ? c->shapes[link].share : 1 - c->shapes[link].share);
    for (const sn_link_chain *other = c->chains; other < c->chains + c->chain_count; other++)
        if (other->kind <= SN_CHAIN_HEAD && (other->kind > chain->kind || chain->kind == SN_CHAIN_TAIL))
            way += other->length;
    return way / c->length;
}

static vec3 node_place(const sn_creature *c, int node) {
    return placed_point(&c->space, affine_origin(&c->bind.worlds[node]));
}

static int add_link(sn_creature *c, int node, int anchor) {
    vec3 rest = node < 0 ? v3(0, 0, 0) : node_place(c, node);
    int link = c->hull.link_count++;
    c->hull.links[link] = (sn_driven_link){node, anchor, rest, quat_identity(), rest};
    c->shapes[link] = (sn_link_shape){rest, 0, quat_identity(), quat_identity()};
    if (node >= 0)
        c->carriers[node] = link;
    return link;
}

/* Among the links before `end`, the one whose bone passes nearest. */
static int nearest_link(const sn_creature *c, vec3 place, int end) {
    int nearest = SN_HIPS_LINK;
    float least = INFINITY;
    for (int link = SN_HIPS_LINK; link < end; link++) {
        float distance = v3_distance(place, segment_nearest(place, c->hull.links[link].rest, c->shapes[link].end));
        if (distance <= least) {
            least = distance;
            nearest = link;
        }
    }
    return nearest;
}

/* The links of the axis come first, and `axial_end` is past those that are there so far. */
static int find_anchor(const sn_creature *c, const sn_joint_chain *chain, int axial_end) {
    if (chain->kind <= SN_CHAIN_JAW)
        return c->hull.link_count - 1;
    if (chain->kind == SN_CHAIN_TAIL)
        return SN_HIPS_LINK;
    int above = c->model->nodes[chain->joints[0]].parent;
    while (above >= 0 && c->carriers[above] < 0)
        above = c->model->nodes[above].parent;
    if (above >= 0 && c->carriers[above] >= SN_HIPS_LINK && c->carriers[above] < axial_end)
        return c->carriers[above];
    return nearest_link(c, node_place(c, chain->joints[0]),
                        chain_kind_is_leg(chain->kind) ? c->chains[0].end : axial_end);
}

static void add_chains(sn_creature *c, const sn_layout *layout) {
    int axial_end = 0;
    for (const sn_joint_chain *from = layout->chains; from < layout->chains + layout->chain_count; from++) {
        int first = c->hull.link_count;
        for (int k = 0; k < from->count; k++) {
            int anchor = k == 0 ? find_anchor(c, from, axial_end) : c->hull.link_count - 1;
            int link = add_link(c, from->joints[k], anchor);
            if (k > 0 || from->kind == SN_CHAIN_NECK || from->kind == SN_CHAIN_HEAD)
                c->shapes[anchor].end = c->hull.links[link].rest;
        }
        c->chains[c->chain_count++] =
            (sn_link_chain){from->kind, from->side, from->repeat, first, c->hull.link_count, 0, 1};
        axial_end = from->kind <= SN_CHAIN_TAIL ? c->hull.link_count : axial_end;
    }
}

/* A node moves with its parent. One that carries skin and hangs from no link, as a foot that an exporter left on the
 * root, moves with the nearest. */
static void assign_carriers(sn_creature *c, const sinew_roles *roles) {
    for (int i = 0; i < c->model->node_count; i++) {
        int node = c->bind.order[i];
        int parent = c->model->nodes[node].parent;
        if (c->carriers[node] >= 0)
            continue;
        c->carriers[node] = parent < 0 ? SN_WORLD_LINK : c->carriers[parent];
        if (c->carriers[node] < SN_HIPS_LINK && node < roles->joint_count && roles->weighted[node])
            c->carriers[node] = nearest_link(c, node_place(c, node), c->hull.link_count);
    }
}

/* Through its flesh; or to its furthest descendant; or else on as the bone before it. */
static vec3 find_tip(const sn_creature *c, int link) {
    const sn_link_flesh *flesh = &c->hull.flesh[link];
    vec3 joint = c->hull.links[link].rest;
    vec3 way = v3(0, 0, 0);
    for (int i = 0; i < flesh->count; i++) {
        vec3 offset = v3_sub(flesh->points[i].rest, joint);
        way = v3_madd(way, offset, squaref(v3_length2(offset) / maxf(squaref(flesh->radius), 1e-30f)));
    }
    if (v3_length2(way) > 0)
        return v3_madd(joint, v3_unit(way), sn_hull_extent(&c->hull, link, joint, v3_unit(way)));
    for (int node = 0; node < c->model->node_count; node++)
        if (c->carriers[node] == link && v3_distance2(node_place(c, node), joint) > v3_length2(way))
            way = v3_sub(node_place(c, node), joint);
    return v3_length2(way) > 0 ? v3_add(joint, way)
                               : v3_lerp(c->hull.links[c->hull.links[link].anchor].rest, joint, 1.3f);
}

static void measure_chains(sn_creature *c) {
    for (sn_link_chain *chain = c->chains; chain < c->chains + c->chain_count; chain++) {
        if (v3_length2(creature_bone(c, chain->end - 1)) == 0)
            c->shapes[chain->end - 1].end = find_tip(c, chain->end - 1);
        for (int link = chain->first; link < chain->end; link++) {
            float length = v3_length(creature_bone(c, link));
            c->shapes[link].share = chain->length + length / 2;
            chain->length += length;
        }
        for (int link = chain->first; link < chain->end; link++)
            c->shapes[link].share = chain->length > 0 ? c->shapes[link].share / chain->length : 0.5f;
        c->length += chain_kind_is_axial(chain->kind) ? chain->length : 0;
    }
}

/* Under the legs' skin, or else the whole skin's. Bare joints that stand near the world's origin stand on it. */
static float find_floor(const sn_creature *c) {
    float legs = INFINITY;
    float all = INFINITY;
    for (const sn_link_chain *chain = c->chains; chain < c->chains + c->chain_count; chain++) {
        float lowest = sn_hull_lowest(&c->hull, chain->first, chain->end).y;
        for (int link = chain->first; !c->hull.any && link < chain->end; link++)
            lowest = minf(lowest, c->hull.links[link].rest.y);
        all = minf(all, lowest);
        legs = chain_kind_is_leg(chain->kind) ? minf(legs, lowest) : legs;
    }
    float floor = legs - all < BELOW_FEET * c->length ? legs : all;
    return !c->hull.any && fabsf(floor) < NEAR_FLOOR * c->length ? 0 : floor;
}

static void lower_onto(sn_creature *c, float floor) {
    c->space.position.y -= floor;
    for (int link = SN_ROOT_LINK; link < c->hull.link_count; link++) {
        c->hull.links[link].rest.y -= floor;
        c->hull.links[link].position.y -= floor;
        c->shapes[link].end.y -= floor;
        for (int i = 0; i < c->hull.flesh[link].count; i++)
            c->hull.flesh[link].points[i].rest.y -= floor;
    }
}

sinew_status sn_creature_measure(sn_creature *c, const sinew_model *model, const sinew_roles *roles, int root,
                                 sn_pool *pool, sinew_report *report) {
    const sn_layout *layout = roles->layout;
    assert(layout->chain_count > 0 && roles->joint_count <= model->node_count);
    int most = SN_HIPS_LINK;
    for (int i = 0; i < layout->chain_count; i++)
        most += layout->chains[i].count;
    *c = (sn_creature){.model = model, .plan = layout->plan};
    c->hull.links = SN_NEW(pool, sn_driven_link, most);
    c->shapes = SN_NEW(pool, sn_link_shape, most);
    c->carriers = SN_NEW(pool, int, model->node_count);
    if (pool->failed || !sn_frame_bind(model, pool, &c->bind))
        return SN_NO_MEMORY(report);
    for (int node = 0; node < model->node_count; node++)
        c->carriers[node] = -1;
    vec3 hips = affine_origin(&c->bind.worlds[layout->chains[0].joints[0]]);
    sn_placed into_world = {upright_frame(layout->up, v3_cross(layout->up, layout->forward)),
                            v3_reject(hips, layout->up), 1};
    c->space = placed_inverse(&into_world);

    add_link(c, -1, SN_WORLD_LINK);
    add_link(c, root, SN_WORLD_LINK);
    add_chains(c, layout);
    assign_carriers(c, roles);
    SN_TRY(sn_hull_gather(&c->hull, model, &c->bind, &c->space, c->carriers, pool, report));
    measure_chains(c);
    float floor = find_floor(c);
    if (!(c->length > 0) || !isfinite(squaref(c->length)) || !isfinite(floor))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: its spine has no usable length", sn_model_label(model));
    lower_onto(c, floor);
    c->unit = LEGLESS_UNIT * c->length;
    sn_creature_measure_legs(c);
    c->centre = sn_creature_centre(c);
    sn_creature_find_neutral(c);
    return sn_creature_limit_wings(c, pool, report);
}
