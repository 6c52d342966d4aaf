/* From a file's own axes and unit to metres with +Y up: every length is times `unit`, and the topmost nodes are then
 * turned and scaled. */
#ifndef SN_IO_AXES_H
#define SN_IO_AXES_H

#include "base/dvec.h"

typedef struct sn_axes {
    double unit, top_scale;
    dquat top_turn;
} sn_axes;

/* The rows of `frame` are the file's axes that point right, up and to the front. False for an absurd unit. */
static inline bool sn_axes_make(const affine *frame, double metres, sn_axes *axes) {
    float sign = affine_determinant(frame);
    quat turn = sn_quat_from_axes(v3_scale(affine_column(frame, 0), sign), v3_scale(affine_column(frame, 1), sign),
                                  v3_scale(affine_column(frame, 2), sign));
    *axes = (sn_axes){metres, sign, dquat_unit(dquat_from(turn))};
    return metres > 1e-12 && metres < 1e12;
}

/* Blender keeps its metres, and scales the topmost nodes to the file's unit. Given such a scale, the two cancel. */
static inline void sn_axes_cancel_unit(sn_axes *axes, double top_node_scale) {
    if (fabs(fabs(top_node_scale) * axes->unit - 1) < 1e-3) {
        axes->top_scale *= axes->unit;
        axes->unit = 1;
    }
}

static inline dvec3 sn_axes_translation(const sn_axes *axes, bool is_top, dvec3 place) {
    return is_top ? d3_scale(dquat_rotate(axes->top_turn, place), axes->unit * axes->top_scale)
                  : d3_scale(place, axes->unit);
}

static inline dquat sn_axes_rotation(const sn_axes *axes, bool is_top, dquat turn) {
    return is_top ? dquat_mul(axes->top_turn, turn) : turn;
}

#endif
