#include "rig/sketch.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "rig/hints.h"

bool sn_sketch_hint(const sn_sketch *sketch, const char *name, vec3 *position) {
    const sinew_armature *hints = sketch->options->hints;
    for (int h = 0; hints && h < hints->joint_count; h++) {
        if (sn_hint_names(hints->joints[h].name, name, sketch->options->names)) {
            *position = body_point(sketch->body, hints->joints[h].position);
            return true;
        }
    }
    return false;
}

static void take_other_sides_hint(const sn_sketch *sketch, const char *name, vec3 *position) {
    bool left = strncmp(name, "Left", 4) == 0;
    if (!left && strncmp(name, "Right", 5) != 0)
        return;
    char other[SN_NAME_SIZE + 1];
    snprintf(other, sizeof other, "%s%s", left ? "Right" : "Left", name + (left ? 4 : 5));
    vec3 hint;
    if (sn_sketch_hint(sketch, other, &hint) && body_depth(sketch->body, mirrored(hint)) > 0)
        *position = mirrored(hint);
}

int sn_sketch_add(sn_sketch *sketch, int side, const char *name, int parent, vec3 position) {
    bool left = (v3_cross(sketch->up, sketch->forward).x > 0) == (side == 0);
    char full[SN_NAME_SIZE];
    const char *prefix = side == SN_NO_SIDE ? "" : left ? "Left" : "Right";
    size_t length = (size_t)snprintf(full, sizeof full, "%s%s", prefix, name);
    assert(length < sizeof full);
    bool deforms = strcmp(full, "Root") != 0 && (length < 3 || strcmp(full + length - 3, "End") != 0);
    if (!sn_sketch_hint(sketch, full, &position) && sketch->mirrors)
        take_other_sides_hint(sketch, full, &position);
    int joint = sn_armature_append(sketch->armature, full, parent, position, deforms);
    if (joint != parent)
        sketch->armature->joints[joint].confidence = sketch->confidence;
    return joint;
}

int sn_sketch_root(sn_sketch *sketch, vec3 above) { return sn_sketch_add(sketch, SN_NO_SIDE, "Root", -1, above); }

void sn_sketch_links(sn_sketch *sketch, int side, const char *stem, int parent, const sn_curve *curve, int count) {
    float places[SN_MOST_DIVISIONS + 1];
    sn_curve_divide(curve, sn_body_mean_depth(sketch->body, curve, 0, 1), count, places);
    for (int k = 0; k <= count; k++) {
        char name[SN_NAME_SIZE];
        if (k < count)
            snprintf(name, sizeof name, "%s%d", stem, k + 1);
        else
            snprintf(name, sizeof name, "%sEnd", stem);
        parent = sn_sketch_add(sketch, side, name, parent, sn_curve_point(curve, places[k]));
    }
}
