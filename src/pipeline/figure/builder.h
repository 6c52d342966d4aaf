/* Adding joints and shapes to an anatomy. Coordinates are given for the left side, +X; `side` mirrors them. */
#ifndef SN_PIPELINE_FIGURE_BUILDER_H
#define SN_PIPELINE_FIGURE_BUILDER_H

#include <assert.h>
#include <stdio.h>

#include "pipeline/figure/anatomy.h"

typedef struct sn_figure_builder {
    sn_anatomy *anatomy;
    float side;
    const char *prefix;
} sn_figure_builder;

static inline void choose_side(sn_figure_builder *b, int side) {
    *b = (sn_figure_builder){b->anatomy, side ? -1.0f : 1.0f, side ? "Right" : "Left"};
}

static inline vec3 sided(const sn_figure_builder *b, vec3 p) { return v3(p.x * b->side, p.y, p.z); }

static inline int joint(sn_figure_builder *b, const char *name, int parent, vec3 position) {
    assert(b->anatomy->joint_count < SN_MOST_FIGURE_JOINTS);
    assert(parent < b->anatomy->joint_count);
    sn_figure_joint *made = &b->anatomy->joints[b->anatomy->joint_count];
    snprintf(made->name, sizeof made->name, "%s%s", b->prefix, name);
    made->parent = parent;
    made->position = sided(b, position);
    return b->anatomy->joint_count++;
}

static inline void shape(sn_figure_builder *b, int carrier, vec3 from, float from_radius, vec3 to, float to_radius,
                         float melt, uint32_t color) {
    assert(b->anatomy->shape_count < SN_MOST_FIGURE_SHAPES);
    assert(carrier >= 0 && carrier < b->anatomy->joint_count);
    b->anatomy->shapes[b->anatomy->shape_count++] =
        (sn_figure_shape){carrier, {sided(b, from), sided(b, to)}, {from_radius, to_radius}, melt, color};
}

void sn_figure_bird(sn_figure_builder *b);
void sn_figure_spider(sn_figure_builder *b);
void sn_figure_fish(sn_figure_builder *b);
void sn_figure_snake(sn_figure_builder *b);

#endif
