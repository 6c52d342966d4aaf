/* A body is bound in the stance that its mesh has: coiled, with folded wings or with its arms out. The neutral turns
 * lead from there to a stance that all bodies share, so that one motion fits them all. */
#include "motion/creature/creature.h"

#define SPREAD_COSINE 0.6f /* A wing that points outward by less than this, and trails, is folded. */
#define RAISED_SINE 0.5f   /* But one that points up by more than this is in mid-beat. */
#define REARED 0.07f       /* Of a serpent's length. A bone that is higher is laid level. */

/* Each bone is turned the least from the one before it, so the skin gains no twist. */
static void straighten(sn_creature *c, const sn_link_chain *chain, float forward, bool flatten) {
    for (int link = chain->first; link < chain->end; link++) {
        const sn_driven_link *own = &c->hull.links[link];
        vec3 bone = v3_unit_or(creature_bone(c, link), v3(0, 0, forward));
        bool raised = flatten && maxf(own->rest.y, c->shapes[link].end.y) > REARED * c->length;
        float rise = raised ? 0 : bone.y;
        quat before = c->shapes[own->anchor].neutral;
        if (link == SN_HIPS_LINK || chain->kind == SN_CHAIN_HEAD) {
            /* These stand level however the rest is coiled, so they only turn about the vertical. */
            float trust = smoothstepf(0.2f, 0.5f, v3_length(level(bone)));
            before = quat_slerp(before, quat_axis_angle(SN_UPWARD, -atan2f(bone.x, bone.z)), trust);
            rise = chain->kind == SN_CHAIN_HEAD ? bone.y : rise;
        }
        vec3 wanted = v3(0, rise, forward * sqrtf(maxf(1 - rise * rise, 0)));
        if (!flatten)
            wanted.z = copysignf(wanted.z, fabsf(bone.x) < 0.5f ? bone.z : forward);
        c->shapes[link].neutral = quat_mul(quat_between(quat_rotate(before, bone), wanted), before);
    }
}

/* The side of a left wing that is up in flight: across its chord, the way in which its skin is thinnest. */
static vec3 upper_side(const sn_creature *c, const sn_link_chain *wing, vec3 chord) {
    vec3 on_back = c->plan == SINEW_TEMPLATE_ARTHROPOD ? SN_UPWARD : v3(1, 0.4f, 0);
    vec3 guess = v3_madd(v3_cross(SN_FORWARD, chord), on_back, squaref(chord.z));
    guess = v3_unit_or(v3_reject(guess, chord), v3_perpendicular(chord));
    vec3 across = v3_cross(chord, guess);
    vec3 sum = v3(0, 0, 0);
    vec3 moments = sum; /* Along the guess, across it, and their product. */
    float count = 0;
    for (int link = wing->first; link < wing->end; link++) {
        for (int i = 0; i < c->hull.flesh[link].count; i++) {
            vec3 point = v3_sub(c->hull.flesh[link].points[i].rest, c->hull.links[wing->first].rest);
            point = wing->side == SN_LEFT ? point : mirrored_point(point);
            vec3 flat = v3(v3_dot(point, guess), v3_dot(point, across), 0);
            sum = v3_add(sum, flat);
            moments = v3_add(moments, v3(flat.x * flat.x, flat.y * flat.y, flat.x * flat.y));
            count++;
        }
    }
    if (count == 0)
        return guess;
    moments = v3_madd(moments, v3(sum.x * sum.x, sum.y * sum.y, sum.x * sum.y), -1 / count);
    float flatness = hypotf(moments.y - moments.x, 2 * moments.z) / maxf(moments.x + moments.y, 1e-30f);
    float angle = -atan2f(2 * moments.z, moments.y - moments.x) / 2 * smoothstepf(0.3f, 0.6f, flatness);
    return v3_madd(v3_scale(guess, cosf(angle)), across, sinf(angle));
}

/* Worked out as for a left wing. */
static void spread_wing(sn_creature *c, const sn_link_chain *wing) {
    vec3 reach = v3_sub(c->shapes[wing->end - 1].end, c->hull.links[wing->first].rest);
    vec3 chord = v3_unit_or(wing->side == SN_LEFT ? reach : mirrored_point(reach), SN_LEFTWARD);
    bool folded = chord.x < SPREAD_COSINE && chord.y < RAISED_SINE;
    float sweep = folded ? 0.3f : clampf(-chord.z, -0.15f, 0.45f);
    quat open = quat_mul(bone_frame(v3(sqrtf(1 - sweep * sweep), 0, -sweep), SN_UPWARD),
                         quat_conjugate(bone_frame(chord, upper_side(c, wing, chord))));
    for (int link = wing->first; link < wing->end; link++) {
        sn_link_shape *shape = &c->shapes[link];
        shape->neutral = open;
        /* A wing that was modelled spread has no creases to fold along, so it is only laid back. */
        if (!folded && c->plan != SINEW_TEMPLATE_ARTHROPOD) {
            bool bird = c->plan == SINEW_TEMPLATE_BIRD;
            quat back = quat_axis_angle(SN_UPWARD, radiansf(bird ? 72 + 26 * shape->share : 10 + 65 * shape->share) -
                                                       asinf(sweep));
            quat tilt = quat_axis_angle(SN_FORWARD, radiansf(bird ? -42 : 40 - 50 * shape->share));
            shape->folded = quat_mul(quat_mul(tilt, back), open);
        }
        if (wing->side == SN_RIGHT) {
            shape->neutral = mirrored_turn(shape->neutral);
            shape->folded = mirrored_turn(shape->folded);
        }
    }
}

/* An arm that is held out to the side comes down and forward. */
static void lower_arm(sn_creature *c, const sn_link_chain *arm) {
    vec3 chord = v3_unit(v3_sub(c->shapes[arm->end - 1].end, c->hull.links[arm->first].rest));
    quat down = quat_between(chord, v3(copysignf(0.45f, chord.x), -0.8f, 0.4f));
    for (int link = arm->first; link < arm->end; link++)
        c->shapes[link].neutral = quat_slerp(quat_identity(), down, smoothstepf(0.5f, 0.8f, fabsf(chord.x)));
}

void sn_creature_find_neutral(sn_creature *c) {
    bool serpent = c->plan == SINEW_TEMPLATE_SERPENT;
    bool legless = serpent || c->plan == SINEW_TEMPLATE_FISH;
    for (const sn_link_chain *chain = c->chains; chain < c->chains + c->chain_count; chain++) {
        if (chain->kind == SN_CHAIN_WING)
            spread_wing(c, chain);
        else if (chain->kind == SN_CHAIN_ARM)
            lower_arm(c, chain);
        else if (legless && chain_kind_is_axial(chain->kind))
            straighten(c, chain, chain->kind == SN_CHAIN_TAIL ? -1 : 1, serpent);
        else if (legless)
            for (int link = chain->first; link < chain->end; link++)
                c->shapes[link].neutral = c->shapes[c->hull.links[link].anchor].neutral;
    }
}
