#include "rig/armature.h"

#include <assert.h>
#include <string.h>

#include "anatomy/plan.h"
#include "base/sized.h"

sinew_status sinew_armature_create(const sinew_allocator *allocator, sinew_armature **armature, sinew_report *report) {
    if (!armature)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a place for the armature is needed");
    sn_pool pool = sn_pool_make(allocator);
    if (!(*armature = SN_NEW(&pool, sinew_armature, 1)))
        return SN_NO_MEMORY(report);
    **armature = (sinew_armature){
        .pool = pool, .kind = SINEW_TEMPLATE_CUSTOM, .up = {0, 1, 0}, .forward = {0, 0, 1}, .doubtful_joint = -1};
    return SINEW_OK;
}

void sinew_armature_destroy(sinew_armature *armature) {
    if (armature)
        sn_pool_release(&armature->pool);
}

int sn_armature_append(sinew_armature *armature, const char *name, int parent, vec3 position, bool deforms) {
    assert(parent < armature->joint_count);
    char *copy = sn_pool_string(&armature->pool, name);
    if (!copy || !SN_RESERVE(&armature->pool, armature->joints, armature->joint_count + 1))
        return parent;
    armature->joints[armature->joint_count] = (sn_joint){.name = copy,
                                                         .parent = parent,
                                                         .position = position,
                                                         .rotation = quat_identity(),
                                                         .confidence = 1,
                                                         .deforms = deforms};
    return armature->joint_count++;
}

bool sn_armature_copy_joints(const sinew_armature *source, sinew_armature *armature) {
    for (int j = 0; j < source->joint_count; j++) {
        const sn_joint *joint = &source->joints[j];
        if (sn_armature_append(armature, joint->name, joint->parent, joint->position, joint->deforms) != j)
            return false;
        armature->joints[j].rotation = joint->rotation;
        armature->joints[j].oriented = joint->oriented;
        armature->joints[j].twists = joint->twists;
    }
    return true;
}

bool sn_armature_copy_observations(const sinew_armature *fitted, sinew_armature *armature) {
    const sn_packing *packing = &fitted->packing;
    armature->has_span = fitted->has_span;
    armature->span = fitted->span;
    armature->packing = *packing;
    armature->packing.centres = SN_COPY(&armature->pool, packing->centres, packing->sphere_count);
    armature->packing.radii = SN_COPY(&armature->pool, packing->radii, packing->sphere_count);
    armature->packing.edges = SN_COPY(&armature->pool, packing->edges, packing->edge_count);
    armature->part_samples = SN_COPY(&armature->pool, fitted->part_samples, SN_PART_SAMPLES);
    return !armature->pool.failed;
}

static bool has_level_spine(const sinew_armature *armature) {
    return !sn_template_is_person(armature->kind) && sn_body_plan_of(armature->kind);
}

static bool has_child(const sinew_armature *armature, int joint) {
    for (int k = joint + 1; k < armature->joint_count; k++) {
        if (armature->joints[k].parent == joint)
            return true;
    }
    return false;
}

/* The child that goes on most nearly straight, among those that lead somewhere; a twist bone does not. */
int sn_armature_main_child(const sinew_armature *armature, int joint) {
    /* Added to a cosine, or in its place. A child with children beats a leaf, and any bone beats one of no length. */
    static const float LEADS_ON = 2, NO_LENGTH = -4;
    const sn_joint *joints = armature->joints;
    vec3 here = joints[joint].position, onward = has_level_spine(armature) ? armature->forward : armature->up;
    if (!armature_starts_tree(armature, joint))
        onward = v3_unit_or(v3_sub(here, joints[joints[joint].parent].position), onward);
    int best = -1;
    float most = -INFINITY;
    for (int child = joint + 1; child < armature->joint_count; child++) {
        if (joints[child].parent != joint || joints[child].twists)
            continue;
        vec3 bone = v3_sub(joints[child].position, here);
        float merit = v3_length2(bone) > 0 ? v3_dot(v3_unit(bone), onward) : NO_LENGTH;
        merit += has_child(armature, child) ? LEADS_ON : 0;
        if (merit > most) {
            most = merit;
            best = child;
        }
    }
    return best;
}

/* The direction that a bone is taken to have been swung from, with its +Z forward there. A bone that points forward
 * thus has its +Z up, as a leg's would; X then stays the hinge. */
static vec3 unswung_direction(const sinew_armature *armature, vec3 bone) {
    static const float SIDEWAYS = 0.7f; /* The cosine of 45 degrees. */
    /* Sines of its rise. An upright figure's bone hangs unless it rises; an animal's only where it clearly falls. */
    static const float RISING = 0.1f, FALLING = -0.5f;
    if (fabsf(v3_dot(bone, v3_cross(armature->up, armature->forward))) > SIDEWAYS)
        return v3_unit(v3_reject(bone, armature->forward));
    bool hangs = v3_dot(bone, armature->up) < (has_level_spine(armature) ? FALLING : RISING);
    return hangs ? v3_neg(armature->up) : armature->up;
}

quat sn_armature_rotation(const sinew_armature *armature, int joint) {
    const sn_joint *own = &armature->joints[joint];
    if (own->oriented)
        return own->rotation;
    vec3 y = armature->up;
    if (own->deforms || own->parent >= 0) {
        int main_child = sn_armature_main_child(armature, joint);
        if (own->parent >= 0)
            y = v3_unit_or(v3_sub(own->position, armature->joints[own->parent].position), y);
        if (main_child >= 0)
            y = v3_unit_or(v3_sub(armature->joints[main_child].position, own->position), y);
    }
    quat swing = quat_between(unswung_direction(armature, y), y);
    vec3 z = v3_unit_or(v3_reject(quat_rotate(swing, armature->forward), y), v3_perpendicular(y));
    return sn_quat_from_axes(v3_cross(y, z), y, z);
}

void sinew_armature_get_info(const sinew_armature *armature, sinew_armature_info *info) {
    sinew_armature_info own = SINEW_ARMATURE_INFO_INIT;
    if (armature) {
        own.kind = armature->kind;
        own.joint_count = armature->joint_count;
        own.up = armature->up;
        own.forward = armature->forward;
        own.doubtful_joint = armature->doubtful_joint;
    }
    sized_copy(info, &own);
}

int sinew_armature_find(const sinew_armature *armature, const char *name) {
    for (int j = 0; armature && name && j < armature->joint_count; j++) {
        if (!strcmp(armature->joints[j].name, name))
            return j;
    }
    return -1;
}

bool sinew_armature_get_joint(const sinew_armature *armature, int index, sinew_armature_joint *joint) {
    if (!armature || index < 0 || index >= armature->joint_count)
        return false;
    const sn_joint *own = &armature->joints[index];
    sized_copy(joint, &(sinew_armature_joint){sizeof *joint, own->name, own->parent, own->position, own->confidence,
                                              own->deforms});
    return true;
}

static sinew_status check_joint(const sinew_armature *armature, int index, const sinew_armature_joint *joint,
                                sinew_report *report) {
    if (!joint->name || !joint->name[0] || !sn_is_utf8(joint->name))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "joint %d needs a name in UTF-8", index);
    int namesake = sinew_armature_find(armature, joint->name);
    if (namesake >= 0 && namesake != index)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "two joints are named \"%s\"", joint->name);
    if (joint->parent < -1 || joint->parent >= index)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "joint \"%s\": its parent must come before it", joint->name);
    if (!v3_is_finite(joint->position) || !(joint->confidence >= 0 && joint->confidence <= 1))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "joint \"%s\": its position must be finite, and its confidence from 0 to 1", joint->name);
    return SINEW_OK;
}

sinew_status sinew_armature_add_joint(sinew_armature *armature, const sinew_armature_joint *joint,
                                      sinew_report *report) {
    if (!armature || !joint)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "an armature and a joint are needed");
    sinew_armature_joint given = SINEW_ARMATURE_JOINT_INIT;
    sized_copy(&given, joint);
    if (armature->joint_count >= SN_MOST_ARMATURE_JOINTS)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "a skeleton has at most %d joints", SN_MOST_ARMATURE_JOINTS);
    SN_TRY(check_joint(armature, armature->joint_count, &given, report));
    int index = sn_armature_append(armature, given.name, given.parent, given.position, given.deforms);
    if (index == given.parent)
        return SN_NO_MEMORY(report);
    armature->joints[index].confidence = given.confidence;
    return SINEW_OK;
}

sinew_status sinew_armature_set_joint(sinew_armature *armature, int index, const sinew_armature_joint *joint,
                                      sinew_report *report) {
    sinew_armature_joint given = SINEW_ARMATURE_JOINT_INIT;
    if (!joint || !sinew_armature_get_joint(armature, index, &given))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "there is no joint %d, or nothing to set it to", index);
    sized_copy(&given, joint);
    SN_TRY(check_joint(armature, index, &given, report));
    sn_joint *own = &armature->joints[index];
    char *name = strcmp(own->name, given.name) ? sn_pool_string(&armature->pool, given.name) : own->name;
    if (!name)
        return SN_NO_MEMORY(report);
    own->name = name;
    own->parent = given.parent;
    own->position = given.position;
    own->confidence = given.confidence;
    own->deforms = given.deforms;
    return SINEW_OK;
}
