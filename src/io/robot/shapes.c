/* URDF's boxes, cylinders, spheres and capsules as triangles. */
#include "io/robot/robot.h"

enum { SIDES = 24, QUARTER_RINGS = 6, WALL_RINGS = 12, MOST_RINGS = 2 * QUARTER_RINGS + WALL_RINGS + 2 };

/* A point of the outline that is swept about Z, with its normal. */
typedef struct ring {
    double radius, z, outward, upward;
} ring;

static bool reserve(sn_pool *pool, int vertex_count, int index_count, sn_primitive *primitive) {
    primitive->positions = SN_NEW(pool, vec3, vertex_count);
    primitive->normals = SN_NEW(pool, vec3, vertex_count);
    primitive->indices = SN_NEW(pool, uint32_t, index_count);
    primitive->vertex_count = vertex_count;
    return primitive->positions && primitive->normals && primitive->indices;
}

static void add_triangle(sn_primitive *primitive, int a, int b, int c) {
    uint32_t *corners = primitive->indices + primitive->index_count;
    corners[0] = (uint32_t)a;
    corners[1] = (uint32_t)b;
    corners[2] = (uint32_t)c;
    primitive->index_count += 3;
}

static bool make_box(sn_pool *pool, vec3 half, sn_primitive *primitive) {
    if (!reserve(pool, 24, 36, primitive))
        return false;
    for (int face = 0; face < 6; face++) {
        vec3 normal = v3_scale(v3_axis(face / 2), face % 2 ? -1.0f : 1.0f);
        vec3 u = v3_axis((face / 2 + 1) % 3), v = v3_cross(normal, u);
        for (int k = 0; k < 4; k++) {
            vec3 corner = v3_madd(v3_madd(normal, u, k & 1 ? 1.0f : -1.0f), v, k & 2 ? 1.0f : -1.0f);
            primitive->positions[4 * face + k] = v3_mul(corner, half);
            primitive->normals[4 * face + k] = normal;
        }
        add_triangle(primitive, 4 * face, 4 * face + 1, 4 * face + 3);
        add_triangle(primitive, 4 * face, 4 * face + 3, 4 * face + 2);
    }
    return true;
}

/* From the bottom up. A wall has rings along it, so that it can bend once it is skinned anew. */
static int make_outline(bool round_ends, double radius, double length, ring *rings) {
    int count = 0;
    for (int side = -1; side <= 1; side += 2) {
        for (int k = 0; k < (round_ends ? QUARTER_RINGS : 2); k++) {
            int from_pole = side < 0 ? k : (round_ends ? QUARTER_RINGS : 2) - 1 - k;
            double angle = SN_PI / 2 * from_pole / QUARTER_RINGS, rise = side * cos(angle);
            rings[count++] = round_ends
                                 ? (ring){radius * sin(angle), side * length / 2 + radius * rise, sin(angle), rise}
                                 : (ring){radius * from_pole, side * length / 2, 0, side};
        }
        int pieces = length > 0 ? (int)clampd(ceil(length / maxd(radius, 1e-30)), 1, WALL_RINGS) : 0;
        for (int k = 0; side < 0 && k <= pieces; k++)
            rings[count++] = (ring){radius, pieces ? length * k / pieces - length / 2 : 0, 1, 0};
    }
    return count;
}

bool sn_shape_make(sn_pool *pool, sn_visual_form shape, dvec3 size, sn_primitive *primitive) {
    size = d3(fabs(size.x), fabs(size.y), fabs(size.z));
    if (shape == SN_SHAPE_BOX)
        return make_box(pool, d3_to(d3_scale(size, 0.5)), primitive);
    ring rings[MOST_RINGS];
    int count = make_outline(shape != SN_SHAPE_CYLINDER, size.x, shape == SN_SHAPE_SPHERE ? 0 : size.y, rings);
    if (!reserve(pool, count * SIDES, count * SIDES * 6, primitive))
        return false;
    for (int r = 0; r < count; r++) {
        bool joined = r > 0 && (rings[r].radius != rings[r - 1].radius || rings[r].z != rings[r - 1].z);
        for (int s = 0; s < SIDES; s++) {
            double x = cos(SN_TURN * s / SIDES), y = sin(SN_TURN * s / SIDES);
            int here = r * SIDES + s, beside = r * SIDES + (s + 1) % SIDES;
            primitive->positions[here] = d3_to(d3(x * rings[r].radius, y * rings[r].radius, rings[r].z));
            primitive->normals[here] = d3_to(d3(x * rings[r].outward, y * rings[r].outward, rings[r].upward));
            if (joined && r > 1)
                add_triangle(primitive, here - SIDES, beside - SIDES, beside);
            if (joined && r < count - 1)
                add_triangle(primitive, here - SIDES, beside, here);
        }
    }
    return true;
}
