/* Folding a node's pivots, offsets and way of inheriting scale into glTF's translation, rotation and scale. */
#include "io/fbx/reader.h"

static dvec3 vector_at(const fbx_node *node, int track, double time) {
    return sn_fbx_vector_at(&node->tracks[track], time);
}

static dvec3 own_scale(const fbx_node *node, double time) { return sn_fbx_scale_at(&node->tracks[FBX_SCALING], time); }

static dquat own_rotation(const fbx_node *node, double time) {
    dquat before = sn_fbx_rotation_at(&node->tracks[FBX_PRE_ROTATION], FBX_ORDER_XYZ, time);
    dquat after = sn_fbx_rotation_at(&node->tracks[FBX_POST_ROTATION], FBX_ORDER_XYZ, time);
    dquat turn = sn_fbx_rotation_at(&node->tracks[FBX_ROTATION], node->order, time);
    return dquat_mul(dquat_mul(before, turn), dquat_conjugate(after));
}

bool sn_fbx_has_lever(const fbx_node *node) {
    for (int track = FBX_ROTATION_PIVOT; track <= FBX_SCALING_PIVOT; track++)
        if (node->tracks[track].first || d3_dot(node->tracks[track].rest, node->tracks[track].rest) != 0)
            return true;
    return false;
}

dvec3 sn_fbx_node_translation(const fbx_reader *r, const fbx_node *node, double time) {
    dvec3 place = d3_add(vector_at(node, FBX_TRANSLATION, time), vector_at(node, FBX_ROTATION_OFFSET, time));
    if (sn_fbx_has_lever(node)) {
        dvec3 turn_pivot = vector_at(node, FBX_ROTATION_PIVOT, time),
              scale_pivot = vector_at(node, FBX_SCALING_PIVOT, time);
        dvec3 scaled = d3_sub(scale_pivot, d3_mul(own_scale(node, time), scale_pivot));
        dvec3 lever = d3_sub(d3_add(vector_at(node, FBX_SCALING_OFFSET, time), scaled), turn_pivot);
        place = d3_add(d3_add(place, turn_pivot), dquat_rotate(own_rotation(node, time), lever));
    }
    return sn_axes_translation(&r->axes, !node->parent, place);
}

dquat sn_fbx_node_rotation(const fbx_reader *r, const fbx_node *node, double time) {
    return sn_axes_rotation(&r->axes, !node->parent, own_rotation(node, time));
}

/* The scale that acts last, along the node's own axes: its own, and what it carries of its ancestors'. */
static dvec3 trailing_scale(const fbx_node *node, double time) {
    dvec3 scale = own_scale(node, time);
    for (; node->carries; node = node->parent)
        if (node->inheritance == FBX_INHERIT_AXISWISE)
            scale = d3_mul(scale, own_scale(node->parent, time));
    return scale;
}

/* A scale of nothing cannot be undone, and the children vanish with their parent. */
static double reciprocal(double scale) { return fabs(scale) > 1e-12 ? 1 / scale : 1; }

dvec3 sn_fbx_unscaler_scale(const fbx_node *node, double time) {
    dvec3 scale = trailing_scale(node->parent, time);
    return d3(reciprocal(scale.x), reciprocal(scale.y), reciprocal(scale.z));
}

dvec3 sn_fbx_node_scale(const fbx_reader *r, const fbx_node *node, double time) {
    dvec3 scale = trailing_scale(node, time);
    if (!node->parent)
        return d3_scale(scale, r->axes.top_scale);
    bool divides = node->inheritance != FBX_INHERIT_WHOLE && node->unscaler < 0;
    return divides ? d3_mul(scale, sn_fbx_unscaler_scale(node, time)) : scale;
}

affine sn_fbx_geometric_map(const fbx_reader *r, const fbx_node *node) {
    dvec3 offset = sn_fbx_vector(&r->file, node->object, "GeometricTranslation", d3(0, 0, 0));
    dvec3 degrees = sn_fbx_vector(&r->file, node->object, "GeometricRotation", d3(0, 0, 0));
    dvec3 scale = sn_fbx_vector(&r->file, node->object, "GeometricScaling", d3(1, 1, 1));
    return affine_from_transform((transform){d3_to(d3_scale(offset, r->axes.unit)),
                                             dquat_to(sn_fbx_rotation(degrees, FBX_ORDER_XYZ)),
                                             d3_to(d3_scale(scale, r->axes.unit))});
}
