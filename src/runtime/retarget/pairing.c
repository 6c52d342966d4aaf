/* Builds the target's links, and decides what in the source drives each. */
#include <stdio.h>
#include <string.h>

#include "runtime/retarget/transfer.h"

typedef struct builder {
    sn_transfer *t;
    int *link_of; /* A joint each: the link that it moves with, or -1. */
} builder;

/* A joint that a map names twice keeps its first link; the second moves nothing. */
static int add_link(builder *b, int joint, int anchor) {
    sn_transfer *t = b->t;
    vec3 rest = joint < 0 ? v3(0, 0, 0) : t->target.rest[joint].position;
    bool vacant = joint >= 0 && b->link_of[joint] < 0;
    t->links[t->link_count] = (sn_driven_link){vacant ? joint : -1, anchor, rest, quat_identity(), rest};
    if (vacant)
        b->link_of[joint] = t->link_count;
    return t->link_count++;
}

static int add_blend(builder *b, int joint, int anchor, int from, int to, float share) {
    int link = add_link(b, joint, anchor);
    b->t->blends[b->t->blend_count++] = (sn_turn_blend){link, from, to, share};
    return link;
}

/* Chains of different counts meet by their shares of the way. Returns the last link. */
static int add_chain(builder *b, int which, int anchor) {
    const sn_chain *theirs = &b->t->source.chains[which], *ours = &b->t->target.chains[which];
    for (int i = 1, k = 0; i < ours->count; i++) {
        while (k + 2 < theirs->count && theirs->shares[k + 1] < ours->shares[i])
            k++;
        int next = mini(k + 1, theirs->count - 1);
        float span = theirs->shares[next] - theirs->shares[k];
        anchor = add_blend(b, ours->joints[i], anchor, theirs->joints[k], theirs->joints[next],
                           span > 0 ? clampf((ours->shares[i] - theirs->shares[k]) / span, 0, 1) : 0);
    }
    return anchor;
}

static int finger_length(const sn_character *body, int side, int finger) {
    int count = 0;
    for (int k = 0; k < SN_FINGER_JOINTS; k++)
        count += body->roles[role_finger(side, finger, k)] >= 0;
    return count;
}

/* At rest, toward the next joint; a last joint without a tip goes on as the bone before it. */
static vec3 finger_axis(const sn_character *body, int side, int finger, int k) {
    const int *joints = &body->roles[role_finger(side, finger, 0)];
    int next = k + 1 < SN_FINGER_JOINTS && joints[k + 1] >= 0 ? joints[k + 1] : sn_body_furthest_child(body, joints[k]);
    int parent = maxi(body->skeleton->parents[joints[k]], 0);
    const sn_placed *at = &body->rest[joints[k]], *above = &body->rest[parent];
    vec3 before = v3_unit_or(v3_sub(at->position, above->position), SN_LEFTWARD);
    vec3 onward = quat_rotate(at->rotation, quat_unrotate(above->rotation, before));
    onward = v3_angle(onward, before) < radiansf(60) ? onward : before;
    return next < 0 || v3_distance(body->rest[next].position, at->position) < 1e-4f
               ? onward
               : v3_unit(v3_sub(body->rest[next].position, at->position));
}

/* A finger that the source lacks moves with its nearest neighbour. One joint alone is a marker, not a finger. */
static int source_finger(const sn_character *source, int side, int finger) {
    for (int apart = 0; apart < (finger == SN_THUMB ? 1 : SN_FINGERS); apart++)
        for (int other = finger - apart; other <= finger + apart; other += maxi(2 * apart, 1))
            if ((other > SN_THUMB || other == finger) && other < SN_FINGERS && finger_length(source, side, other) > 1)
                return other;
    return -1;
}

static void add_fingers(builder *b, int side, sn_target_limb *limb) {
    sn_transfer *t = b->t;
    limb->first_pointer = t->pointer_count;
    int anchors[SN_FINGERS];
    /* Knuckles first: then no joint waits for the one just before it. */
    for (int k = 0; k < SN_FINGER_JOINTS; k++) {
        for (int finger = 0; finger < SN_FINGERS; finger++) {
            int theirs = source_finger(&t->source, side, finger);
            anchors[finger] = k == 0 ? limb->links[SN_END] : anchors[finger];
            if (theirs < 0)
                continue;
            int joint = t->target.roles[role_finger(side, finger, k)],
                source = t->source.roles[role_finger(side, theirs, k)];
            if (joint < 0 || source < 0)
                continue;
            anchors[finger] = add_link(b, joint, anchors[finger]);
            vec3 axis = quat_unrotate(t->source.rest[source].rotation, finger_axis(&t->source, side, theirs, k));
            t->pointers[t->pointer_count++] =
                (sn_pointer){anchors[finger], source, axis, finger_axis(&t->target, side, finger, k)};
        }
    }
    limb->pointer_count = t->pointer_count - limb->first_pointer;
}

/* Joints that lie along the forearm take the hand's twist by how far along they are. Without any, the forearm takes
 * half. */
static void add_twists(builder *b, const sn_body_limb *measured, sn_target_limb *limb) {
    const sn_character *body = &b->t->target;
    int lower = measured->joints[SN_LOWER], hand = measured->joints[SN_END];
    vec3 elbow = body->rest[lower].position, wrist = body->rest[hand].position;
    for (int i = 0; i < body->skeleton->joint_count && limb->twist_count < SN_MOST_TWISTS; i++) {
        int joint = body->skeleton->order[i];
        vec3 place = body->rest[joint].position;
        float share = segment_parameter(place, elbow, wrist);
        if (b->link_of[joint] >= 0 || share < 0.15f ||
            v3_distance(place, v3_lerp(elbow, wrist, share)) > 0.05f * measured->lengths[1] ||
            !sn_joint_is_under(body->skeleton, joint, lower) || sn_joint_is_under(body->skeleton, joint, hand))
            continue;
        limb->twist_shares[limb->twist_count] = 0.2f + 0.7f * share;
        limb->twists[limb->twist_count++] = add_link(b, joint, limb->links[SN_LOWER]);
    }
    limb->forearm_share = limb->twist_count > 0 ? 0.2f : 0.5f;
}

static void add_limb(builder *b, int l) {
    sn_transfer *t = b->t;
    const sn_body_limb *measured = &t->target.limbs[l];
    sn_target_limb *limb = &t->limbs[l];
    int anchor = l < SN_ARMS ? SN_HIPS_LINK : t->chest_link, shoulder = role_shoulder(l & 1);
    if (l >= SN_ARMS && !t->target.quadruped && t->target.roles[shoulder] >= 0 && t->source.roles[shoulder] >= 0)
        anchor =
            add_blend(b, t->target.roles[shoulder], anchor, t->source.roles[shoulder], t->source.roles[shoulder], 0);
    int last = t->target.quadruped ? measured->bone_count : l < SN_ARMS ? SN_TOES : SN_END;
    for (int k = 0; k < SN_LIMB_JOINTS; k++)
        limb->links[k] = k > last || measured->joints[k] < 0 ? -1 : (anchor = add_link(b, measured->joints[k], anchor));

    const sn_placed *rest = t->target.rest;
    vec3 upper = limb_direction(measured, rest, 0), lower = limb_direction(measured, rest, 1);
    limb->hinge = quat_rotate(rest[measured->hinge_joint].rotation, measured->hinge);
    quat frame = bone_frame(upper, limb->hinge);
    limb->unrest[0] = quat_conjugate(frame);
    limb->unrest[1] = quat_conjugate(quat_mul(quat_between(upper, lower), frame));
    if (l < t->target.foot_count || measured->joints[SN_END] < 0)
        return;
    quat hand = quat_mul(rest[measured->joints[SN_END]].rotation, measured->hand_frame),
         wrist = quat_mul(limb->unrest[1], hand);
    limb->unrest[2] = quat_conjugate(hand);
    limb->rest_twist = remainderf(2 * atan2f(wrist.x, wrist.w), 2 * SN_PIF);
    add_twists(b, measured, limb);
    add_fingers(b, l & 1, limb);
}

/* The joints between a link and the one above it in the file move with its anchor. */
static void add_followers(builder *b) {
    const sn_transfer *t = b->t;
    const int *parents = t->target.skeleton->parents;
    for (int link = SN_ROOT_LINK; link < t->link_count; link++) {
        int joint = t->links[link].joint;
        for (joint = joint < 0 ? -1 : parents[joint]; joint >= 0 && b->link_of[joint] < 0; joint = parents[joint])
            b->link_of[joint] = t->links[link].anchor;
    }
}

/* The link whose bone passes nearest to a place, or -1 where all are far. */
static int nearest_link(const sn_transfer *t, vec3 place) {
    int nearest = -1;
    float least = 0.45f;
    for (int i = SN_HIPS_LINK; i < t->link_count; i++) {
        const sn_driven_link *link = &t->links[i], *anchor = &t->links[i == SN_HIPS_LINK ? i : link->anchor];
        float along = segment_parameter(place, anchor->rest, link->rest);
        float distance = v3_distance(place, v3_lerp(anchor->rest, link->rest, along));
        if (distance < least) {
            least = distance;
            nearest = along < 0.999f && i > SN_HIPS_LINK ? link->anchor : i;
        }
    }
    return nearest;
}

/* Exporters that drop a rig's controls leave joints of the face or the chest hanging from the root. */
static void adopt_strays(builder *b, const bool *weighted) {
    const sinew_skeleton *skeleton = b->t->target.skeleton;
    for (int i = 0; weighted && i < skeleton->joint_count; i++) {
        int joint = skeleton->order[i], above = joint;
        while (weighted[joint] && above >= 0 && b->link_of[above] < 0)
            above = skeleton->parents[above];
        int holder = above < 0 ? SN_WORLD_LINK : b->link_of[above];
        if (above == joint || holder > SN_ROOT_LINK || (above < 0 && skeleton->parents[joint] >= 0))
            continue;
        b->link_of[joint] = nearest_link(b->t, b->t->target.rest[joint].position);
        for (int j = skeleton->parents[joint]; b->link_of[joint] >= 0 && j != above; j = skeleton->parents[j])
            b->link_of[j] = holder;
    }
}

static void add_writes(builder *b) {
    sn_transfer *t = b->t;
    const sn_character *body = &t->target;
    for (int joint = 0; joint < body->skeleton->joint_count; joint++) {
        int link = b->link_of[joint], parent = body->skeleton->parents[joint];
        int parent_link = parent < 0 ? SN_WORLD_LINK : b->link_of[parent];
        if (link <= SN_WORLD_LINK || (link == SN_ROOT_LINK && t->root_motion != SINEW_TRAVEL_ON_ROOT))
            continue;
        bool own = t->links[link].joint == joint;
        const sn_placed *above = parent < 0 ? &body->rest_space : &body->rest[parent];
        vec3 scale = rows_get_joint(body->skeleton->rest, joint).scale;
        sn_write_lanes *lanes = &t->lanes[t->write_count / SN_LANES];
        lane_set(&lanes->before, t->write_count % SN_LANES, quat_conjugate(above->rotation));
        lane_set(&lanes->after, t->write_count % SN_LANES,
                 quat_mul(body->rest[joint].rotation, quat_conjugate(scale_flip(scale))));
        t->writes[t->write_count++] =
            (sn_write){joint,
                       link,
                       parent_link,
                       link != parent_link,
                       link != parent_link && (!own || link <= SN_HIPS_LINK || t->links[link].anchor != parent_link),
                       placed_inverse(above)};
        for (int i = 0; t->writes[t->write_count - 1].slides && i < t->pointer_count; i++)
            t->fingers_slide |= t->pointers[i].link == link || t->pointers[i].link == parent_link;
    }
}

static float rest_lean(const sn_character *body) {
    vec3 trunk = v3_sub(body_centre(body, body->rest, SN_ARMS), body_centre(body, body->rest, SN_LEGS));
    return body->rest_is_pose ? atan2f(trunk.z, trunk.y) : 0;
}

static void append(char *text, size_t size, const char *first, const char *second) {
    size_t used = strlen(text);
    snprintf(text + used, size - used, "%s%.60s", used ? first : "", second);
}

static sinew_status require_roles(const sn_body_desc *desc, const sn_body_desc *other, sinew_report *report) {
    char missing[400] = "", lonely[900] = "";
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        if (!sn_role_is_needed(role) || desc->roles[role] >= 0)
            continue;
        append(missing, sizeof missing, ", ", sn_role_name(role));
        if (other->roles[role] >= 0 && *sinew_skeleton_name(other->skeleton, other->roles[role]))
            append(lonely, sizeof lonely, ", ", sinew_skeleton_name(other->skeleton, other->roles[role]));
    }
    if (!*missing)
        return SINEW_OK;
    if (!*lonely)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: no joint was found for %s; a joint map can name them",
                       desc->label, missing);
    return SN_FAIL(report, SINEW_ERROR_INPUT,
                   "%s: no joint was found for %s, so %s of %s found no partner; a joint map can name them",
                   desc->label, missing, lonely, other->label);
}

static sinew_status refuse_other_body(const sn_transfer *t, const sn_body_desc *source, const sn_body_desc *target,
                                      sinew_report *report) {
    char lonely[900] = "";
    for (int l = SN_ARMS; l < SN_LIMBS; l++) {
        for (int k = 0; k < SN_LIMB_JOINTS; k++) {
            int joint = t->source.limbs[l].joints[k];
            const char *name = joint < 0 ? NULL : sinew_skeleton_name(source->skeleton, joint);
            if (name)
                append(lonely, sizeof lonely, ", ", *name ? name : sn_role_name(role_limb(l, k)));
        }
    }
    bool animal = t->source.quadruped;
    return SN_FAIL(report, SINEW_ERROR_INPUT,
                   "%s: it is a %s and %s is a %s, so the joints of its %s found no partner: %s", source->label,
                   animal ? "quadruped" : "humanoid", target->label, animal ? "humanoid" : "quadruped",
                   animal ? "forelegs" : "arms", lonely);
}

sinew_status sn_transfer_prepare(sn_transfer *t, const sn_body_desc *source, const sn_body_desc *target, sn_pool *pool,
                                 sinew_report *report) {
    enum { MOST_LINKS = SN_ROLE_COUNT + SN_CHAINS * SN_LONGEST_CHAIN + 2 * SN_MOST_TWISTS };
    SN_TRY(require_roles(target, source, report));
    SN_TRY(require_roles(source, target, report));
    SN_TRY(sn_body_measure(target, pool, &t->target, report));
    SN_TRY(sn_body_measure(source, pool, &t->source, report));
    if (t->source.quadruped != t->target.quadruped)
        return refuse_other_body(t, source, target, report);
    if (t->root_motion == SINEW_TRAVEL_ON_ROOT && target->roles[SN_ROOT] < 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: there is no Root above the hips to carry the travel",
                       target->label);

    int count = target->skeleton->joint_count;
    builder b = {t, SN_NEW(pool, int, count)};
    t->links = SN_NEW(pool, sn_driven_link, MOST_LINKS);
    t->blends = SN_NEW(pool, sn_turn_blend, MOST_LINKS);
    t->pointers = SN_NEW(pool, sn_pointer, SN_ROLE_COUNT);
    t->writes = SN_NEW(pool, sn_write, count);
    t->lanes = SN_NEW(pool, sn_write_lanes, count / SN_LANES + 1);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    memset(b.link_of, 0xff, (size_t)count * sizeof *b.link_of);
    /* Each keeps its own posture, but not so far apart that the arms would reach other places. */
    t->own_lean = tanf(clampf(rest_lean(&t->target) - rest_lean(&t->source), radiansf(-11), radiansf(11)));
    add_link(&b, -1, SN_WORLD_LINK);
    add_link(&b, target->roles[SN_ROOT], SN_WORLD_LINK);
    add_link(&b, target->roles[SN_HIPS], SN_ROOT_LINK);
    t->chest_link = add_chain(&b, SN_SPINE_CHAIN, SN_HIPS_LINK);
    add_chain(&b, SN_NECK_CHAIN, t->chest_link);
    t->tail_link = t->link_count;
    if (t->source.chains[SN_TAIL_CHAIN].count > 1)
        add_chain(&b, SN_TAIL_CHAIN, SN_HIPS_LINK);
    t->tail_length = t->link_count - t->tail_link;
    for (int l = 0; l < SN_LIMBS; l++)
        add_limb(&b, l);
    add_followers(&b);
    adopt_strays(&b, target->weighted);
    add_writes(&b);
    sn_pool_free(pool, b.link_of);
    return SINEW_OK;
}
