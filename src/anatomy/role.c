#include "anatomy/role.h"

#include <assert.h>

#include "anatomy/naming.h"

/* Degrees, for a body on all fours. */
#define PARALLEL_LIMBS 50   /* Between forelegs and hind legs that both point down. */
#define OPPOSED_LIMBS 100   /* With more, the arms reach away from the legs, as a person's may. */
#define MOST_SPINE_SLOPE 45 /* From square to the legs. A person's spine runs along them. */
#define MOST_FLOOR_SLOPE 35 /* The same for the line from feet to hands. */

#define FINGER(name) name "Proximal", name "Intermediate", name "Distal"
#define SIDE(side)                                                                                                   \
    side "Shoulder", side "UpperArm", side "LowerArm", side "Hand", side "FrontToes", side "UpperLeg",               \
        side "LowerLeg", side "Foot", side "Toes", side "ThumbMetacarpal", side "ThumbProximal", side "ThumbDistal", \
        FINGER(side "Index"), FINGER(side "Middle"), FINGER(side "Ring"), FINGER(side "Little")

static const char *const names[SN_ROLE_COUNT] = {"Root", "Hips", "Spine", "Chest",      "UpperChest",
                                                 "Neck", "Head", "Tail",  SIDE("Left"), SIDE("Right")};

const char *sn_role_name(int role) {
    assert(role >= 0 && role < SN_ROLE_COUNT);
    return names[role];
}

int sn_role_find(const char *name) {
    for (int role = 0; name && role < SN_ROLE_COUNT; role++)
        if (sn_names_match(name, names[role]))
            return role;
    return -1;
}

int sn_role_find_vrm(const char *bone, bool version_0) {
    /* Version 0 names the thumb's joints as a finger's. */
    static const char *const thumbs[2][2] = {{"leftThumbProximal", "leftThumbIntermediate"},
                                             {"rightThumbProximal", "rightThumbIntermediate"}};
    for (int i = 0; version_0 && bone && i < 4; i++)
        if (sn_names_match(bone, thumbs[i / 2][i % 2]))
            return role_finger(i / 2, SN_THUMB, i % 2);
    return sn_role_find(bone);
}

const char *sn_joint_name_from_vrm(const char *bone, bool version_0) {
    static const char *const face[] = {"Jaw", "LeftEye", "RightEye"};
    for (int i = 0; bone && i < SN_COUNT(face); i++)
        if (sn_names_match(bone, face[i]))
            return face[i];
    int role = sn_role_find_vrm(bone, version_0);
    return role < 0 ? NULL : sn_role_name(role);
}

bool sn_role_is_needed(int role) {
    for (int limb = 0; limb < SN_LIMBS; limb++)
        if (role >= role_limb(limb, SN_UPPER) && role <= role_limb(limb, limb < SN_ARMS ? SN_END : SN_LOWER))
            return true;
    return role == SN_HIPS;
}

static vec3 pair_centre(const int *roles, const vec3 *places, int pair, int joint) {
    while (roles[role_limb(pair, joint)] < 0 || roles[role_limb(pair + 1, joint)] < 0)
        joint--;
    return v3_lerp(places[roles[role_limb(pair, joint)]], places[roles[role_limb(pair + 1, joint)]], 0.5f);
}

float sn_four_legged_tilt(vec3 hips, vec3 feet, vec3 chest, vec3 hands) {
    vec3 legs = v3_sub(feet, hips);
    vec3 arms = v3_sub(hands, chest);
    vec3 down = legs;
    if (v3_angle(legs, arms) < radiansf(PARALLEL_LIMBS)) /* Or else it stretches, with its forelegs along the floor. */
        down = v3_add(legs, arms);
    if (v3_angle(legs, arms) > radiansf(OPPOSED_LIMBS) ||
        fabsf(v3_angle(v3_sub(chest, hips), down) - SN_PIF / 2) > radiansf(MOST_SPINE_SLOPE))
        return INFINITY;
    return fabsf(v3_angle(v3_sub(hands, feet), down) - SN_PIF / 2);
}

bool sn_stands_on_all_fours(const int *roles, const vec3 *places) {
    if (roles[role_limb(SN_ARMS, SN_END)] < 0 || roles[role_limb(SN_ARMS + 1, SN_END)] < 0)
        return false;
    vec3 hips = pair_centre(roles, places, SN_LEGS, SN_UPPER);
    vec3 feet = pair_centre(roles, places, SN_LEGS, SN_TOES);
    vec3 chest = pair_centre(roles, places, SN_ARMS, SN_UPPER);
    vec3 hands = pair_centre(roles, places, SN_ARMS, SN_TOES);
    return sn_four_legged_tilt(hips, feet, chest, hands) < radiansf(MOST_FLOOR_SLOPE);
}

vec3 sn_nearest_axis(vec3 direction) {
    vec3 size = v3_max(direction, v3_neg(direction));
    int axis = size.y >= size.x && size.y >= size.z ? 1 : size.z >= size.x ? 2 : 0;
    return v3_scale(v3_axis(axis), v3_at(direction, axis) < 0 ? -1 : 1);
}

vec3 sn_snap_to_axis(vec3 direction, float degrees) {
    vec3 axis = sn_nearest_axis(direction);
    return v3_angle(axis, direction) < radiansf(degrees) ? axis : v3_unit(direction);
}
