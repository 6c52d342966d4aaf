/* Finishing a creature's pose on the floor, and the way between its links and the model's nodes. */
#include "motion/creature/creature.h"

#define MOST_DROP 0.2f    /* Units by which the body comes down for a planted foot that it cannot reach. */
#define MOST_RAISE 1.5f   /* Radians by which one joint lifts its chain off the floor. */
#define SINKING 0.01f     /* Units that skin may lie under the floor before the whole body is lifted. */
#define FOOT_FREE 0.15f   /* Units over its stance, from which a foot no longer pulls the body down. */
#define TRUNK_RADIUS 0.2f /* Units, for a body without a skin. */

vec3 sn_creature_centre(const sn_creature *c) {
    vec3 centre = v3(0, 0, 0);
    for (const sn_leg *leg = c->legs; leg < c->legs + c->leg_count; leg++)
        centre = v3_madd(centre, c->hull.links[leg->chain->first].position, 1 / (float)c->leg_count);
    for (const sn_link_chain *chain = c->chains; c->leg_count == 0 && chain < c->chains + c->chain_count; chain++) {
        for (int link = chain->first; chain_kind_is_axial(chain->kind) && link < chain->end; link++) {
            vec3 middle =
                link_carry(&c->hull.links[link], v3_lerp(c->hull.links[link].rest, c->shapes[link].end, 0.5f));
            centre = v3_madd(centre, middle, v3_length(creature_bone(c, link)) / c->length);
        }
    }
    return centre;
}

void sn_creature_place(sn_creature *c, vec3 centre) {
    sn_driven_link *links = c->hull.links;
    for (const sn_link_chain *chain = c->chains; chain < c->chains + c->chain_count; chain++)
        for (int link = chain->first; chain->mobility < 1 && link < chain->end; link++)
            links[link].turn = quat_slerp(links[links[chain->first].anchor].turn, links[link].turn, chain->mobility);
    links[SN_HIPS_LINK].position = centre;
    for (int link = SN_HIPS_LINK + 1; link < c->hull.link_count; link++)
        links[link].position = link_carry(&links[links[link].anchor], links[link].rest);
    sn_hull_shift(&c->hull, v3_sub(centre, sn_creature_centre(c)));
}

static float needed_drop(const sn_creature *c, const sn_foot_goal *goals) {
    float drop = 0;
    for (int i = 0; i < c->leg_count; i++) {
        const sn_leg *leg = &c->legs[i];
        vec3 chord = v3_sub(c->hull.links[leg->chain->first].position, goals[i].ankle);
        float planted =
            (1 - goals[i].carried) * (1 - smoothstepf(0, FOOT_FREE * c->unit, goals[i].ankle.y - leg->stance.y));
        float height = sqrtf(maxf(squaref(leg->length) - v3_length2(level(chord)), 0));
        drop = maxf(drop, planted * minf(chord.y - height, MOST_DROP * c->unit));
    }
    return drop;
}

/* A part that hangs lower than the feet in the bind pose may stay as low. */
static float floor_under(const sn_creature *c, int first, int end) {
    float floor = 0;
    for (int link = first; link < end; link++)
        floor = minf(floor, -sn_hull_extent(&c->hull, link, v3(0, 0, 0), v3(0, -1, 0)));
    return floor;
}

static void reach_over_floor(sn_creature *c, const sn_leg *leg, sn_foot_goal goal) {
    enum { PASSES = 3 };
    for (int pass = 0; pass < PASSES; pass++) {
        sn_leg_reach(c, leg, &goal);
        float depth = -sn_hull_lowest(&c->hull, leg->ankle - (leg->ankle == leg->chain->end), leg->chain->end).y;
        if (!(depth > 0.1f * SINKING * c->unit))
            break;
        goal.ankle.y += depth;
    }
}

/* The neck lifts the head as a whole. Any other chain comes to lie along the floor. */
static void raise_chains(sn_creature *c) {
    const sn_link_chain *tail = c->chains;
    while (tail < c->chains + c->chain_count && tail->kind < SN_CHAIN_TAIL)
        tail++;
    int head_end = tail[-1].end;
    for (const sn_link_chain *chain = c->chains + 1; chain < c->chains + c->chain_count; chain++) {
        for (int link = chain->first; !chain_kind_is_leg(chain->kind) && link < chain->end; link++) {
            bool whole = chain->kind < SN_CHAIN_TAIL || chain->kind == SN_CHAIN_WING;
            int end = !whole ? link + 1 : chain->kind == SN_CHAIN_WING ? chain->end : head_end;
            sn_hull_raise(&c->hull, link, link, end, floor_under(c, link, end), MOST_RAISE);
        }
    }
}

void sn_creature_settle(sn_creature *c, const sn_foot_goal *goals, float resting) {
    enum { PASSES = 2 };
    float drop = needed_drop(c, goals);
    float clearance = sn_hull_lowest(&c->hull, SN_HIPS_LINK, c->chains[0].end).y;
    const sn_link_chain *tail = sn_creature_chain(c, SN_CHAIN_TAIL, SN_NO_SIDE, 0);
    if (tail && c->plan == SINEW_TEMPLATE_SERPENT) /* It may rear all of its spine. */
        clearance = minf(clearance, sn_hull_lowest(&c->hull, tail->first, (tail->first + tail->end + 1) / 2).y);
    if (!isfinite(clearance))
        clearance = c->hull.links[SN_HIPS_LINK].position.y - TRUNK_RADIUS * c->unit;
    float rise = -lerpf(minf(drop, clearance), clearance, resting);
    float risen = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        sn_hull_shift(&c->hull, v3(0, rise, 0));
        risen += rise;
        for (int i = 0; i < c->leg_count; i++) {
            sn_foot_goal goal = goals[i];
            goal.ankle.y += goal.carried * risen;
            reach_over_floor(c, &c->legs[i], goal);
        }
        raise_chains(c);
        rise = -sn_hull_lowest(&c->hull, SN_HIPS_LINK, c->hull.link_count).y - SINKING * c->unit;
        if (!(rise > 0))
            return;
    }
    sn_hull_shift(&c->hull, v3(0, rise, 0));
}

void sn_creature_place_root(sn_creature *c, sinew_root_motion motion, sn_root_place place) {
    sn_driven_link *links = c->hull.links;
    sn_placed ground = {quat_axis_angle(SN_UPWARD, place.heading), place.travel, 1};
    if (motion == SINEW_TRAVEL_ON_ROOT) {
        links[SN_ROOT_LINK].turn = ground.rotation;
        links[SN_ROOT_LINK].position = placed_point(&ground, links[SN_ROOT_LINK].rest);
    }
    sn_placed back = placed_inverse(&ground);
    for (int link = SN_HIPS_LINK; motion == SINEW_TRAVEL_REMOVED && link < c->hull.link_count; link++) {
        links[link].turn = quat_mul(back.rotation, links[link].turn);
        links[link].position = placed_point(&back, links[link].position);
    }
}

static int parent_carrier(const sn_creature *c, int node) {
    return c->model->nodes[node].parent < 0 ? SN_WORLD_LINK : c->carriers[c->model->nodes[node].parent];
}

bool sn_creature_drives(const sn_creature *c, int node) { return c->carriers[node] != parent_carrier(c, node); }

transform sn_creature_local(const sn_creature *c, int node) {
    const sn_driven_link *own = &c->hull.links[c->carriers[node]];
    const sn_driven_link *above = &c->hull.links[parent_carrier(c, node)];
    int parent = c->model->nodes[node].parent;
    affine into_parent = affine_identity();
    if (parent >= 0)
        sn_affine_invert(&c->bind.worlds[parent], &into_parent);
    sn_placed into_world = placed_inverse(&c->space);

    /* The turn against the parent's link, about the same axis as the parent sees it. A mirror reverses it. */
    transform local = c->bind.locals[node];
    quat turn = quat_mul(quat_conjugate(above->turn), own->turn);
    vec3 axis = v3_unit(affine_vector(&into_parent, quat_rotate(into_world.rotation, quat_xyz(turn))));
    axis = v3_scale(axis, copysignf(v3_length(quat_xyz(turn)), affine_determinant(&into_parent)));
    local.rotation = quat_unit(quat_mul((quat){axis.x, axis.y, axis.z, turn.w}, local.rotation));

    if (own->joint != node || own->anchor != parent_carrier(c, node) || c->carriers[node] <= SN_HIPS_LINK) {
        vec3 place = link_carry(own, placed_point(&c->space, affine_origin(&c->bind.worlds[node])));
        place = v3_add(above->rest, quat_unrotate(above->turn, v3_sub(place, above->position)));
        local.translation = affine_point(&into_parent, placed_point(&into_world, place));
    }
    return local;
}

void sn_creature_read(sn_creature *c, const sn_frame *frame) {
    for (sn_driven_link *link = c->hull.links + SN_HIPS_LINK; link < c->hull.links + c->hull.link_count; link++) {
        quat now = sn_affine_to_transform(&frame->worlds[link->joint]).rotation;
        quat bound = sn_affine_to_transform(&c->bind.worlds[link->joint]).rotation;
        link->turn =
            quat_unit(quat_mul(quat_mul(c->space.rotation, now), quat_conjugate(quat_mul(c->space.rotation, bound))));
        link->position = placed_point(&c->space, affine_origin(&frame->worlds[link->joint]));
    }
}
