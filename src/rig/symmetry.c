/* Planes of symmetry: many planes are scored by how much of the surface they mirror onto itself, and the best are
 * refined. The score is a share, not a mean distance, so that a sword or a raised arm does not pull the plane. */
#include "rig/shape.h"

#include <assert.h>

/* The search starts from the file's axes, the shape's principal axes, and normals spread over a hemisphere. */
enum { FILE_AXES = 3, AXES = 6, SPREAD_NORMALS = 160, STARTS = AXES + SPREAD_NORMALS, REFINED = 4 };

/* How carefully a plane is scored. */
typedef struct precision {
    int samples;
    float tolerance; /* A mirror image that misses the surface by this length counts half. */
} precision;

static const precision ROUGH = {150, 0.025f}; /* For the starts, which are many and only near a plane. */
static const precision FINAL = {2000, 0.008f};

typedef struct search {
    const sn_shape *shape;
    vec3 within[2]; /* Orthogonal unit directions that the plane must contain, or zeros. */
} search;

static sn_plane scored(const sn_shape *shape, vec3 normal, float offset, precision by) {
    static const float FIELD_NOISE = 0.3f; /* In cells: the distance that interpolation leaves on the surface itself. */
    assert(by.samples <= SN_SHAPE_SAMPLES);
    float sum = 0, noise = FIELD_NOISE * shape->grid.cell;
    for (int s = 0; s < by.samples; s++) {
        vec3 p = shape->samples[s], image = v3_madd(p, normal, 2 * (offset - v3_dot(p, normal)));
        float miss = maxf(sn_volume_sample(&shape->grid, shape->nearness, image) - noise, 0) / by.tolerance;
        sum += 1 / (1 + miss * miss);
    }
    return (sn_plane){normal, offset, sum / (float)by.samples};
}

/* The nearest normal whose plane contains the given directions. */
static vec3 allowed(const search *s, vec3 normal) {
    static const float LEAST_SINE = 0.01f; /* A normal nearer to those directions says nothing across them. */
    vec3 fallback = v3_unit_or(v3_cross(s->within[0], s->within[1]), v3_perpendicular(s->within[0]));
    vec3 rest = v3_reject(v3_reject(normal, s->within[0]), s->within[1]);
    return v3_length(rest) > LEAST_SINE ? v3_unit(rest) : fallback;
}

/* Tries a step each way along the offset and, with `turning`, in two tilts about the centroid. False for no gain. */
static bool improve(const search *s, float step, precision by, bool turning, sn_plane *plane) {
    static const float SHIFT_A_RADIAN = 0.25f; /* A length: about as far as a tilt moves the samples. */
    vec3 u = v3_perpendicular(plane->normal), tilts[2] = {u, v3_cross(plane->normal, u)};
    bool moved = false;
    for (int move = 0; move < (turning ? 6 : 2); move++) {
        float amount = move & 1 ? step : -step, offset = plane->offset;
        vec3 normal = plane->normal;
        if (move < 2) {
            offset += amount * SHIFT_A_RADIAN;
        } else {
            normal = allowed(s, v3_madd(plane->normal, tilts[move / 2 - 1], amount));
            offset += v3_dot(v3_sub(normal, plane->normal), s->shape->centroid);
        }
        sn_plane next = scored(s->shape, normal, offset, by);
        if (next.symmetry > plane->symmetry) {
            *plane = next;
            moved = true;
        }
    }
    return moved;
}

/* A pattern search, whose step halves at each level. The tolerance narrows with the step. */
static sn_plane refine(const search *s, sn_plane plane, bool turning) {
    enum { LEVELS = 7, COARSE_LEVELS = 3, COARSE_SAMPLES = 300, FINE_SAMPLES = 900, MOST_ROUNDS = 4 };
    static const float FIRST_STEP = 0.08f; /* In radians: under half of the angle between two starts. */
    float step = FIRST_STEP;
    for (int level = 0; level < LEVELS; level++) {
        precision by = {level < COARSE_LEVELS ? COARSE_SAMPLES : FINE_SAMPLES, maxf(FINAL.tolerance, step / 3)};
        plane = scored(s->shape, plane.normal, plane.offset, by);
        for (int round = 0; round < MOST_ROUNDS; round++) {
            if (!improve(s, step, by, turning, &plane))
                break;
        }
        step /= 2;
    }
    return scored(s->shape, plane.normal, plane.offset, FINAL);
}

/* The file's origin, or else the middle of the box, is exact where the search is only close. */
static sn_plane snap_offset(const sn_shape *shape, int axis, sn_plane plane) {
    static const float FARTHEST = 0.005f; /* A length, within the search's own tolerance. */
    static const float MOST_LOSS = 0.01f; /* Of the surface. */
    sn_bounds bounds = bounds_empty();
    for (int v = 0; v < shape->vertex_count; v++)
        bounds = bounds_add(bounds, shape->positions[v]);
    const float offsets[] = {-v3_at(shape->centre, axis) / shape->size,
                             (v3_at(bounds.low, axis) + v3_at(bounds.high, axis)) / 2};
    for (int k = 0; k < SN_COUNT(offsets); k++) {
        sn_plane exact = scored(shape, plane.normal, offsets[k], FINAL);
        if (fabsf(exact.offset - plane.offset) < FARTHEST && exact.symmetry > plane.symmetry - MOST_LOSS)
            return exact;
    }
    return plane;
}

/* Most models were made about one of the file's planes, and then that very plane is wanted. */
static sn_plane snap(const search *s, sn_plane plane) {
    static const float NEAR_COSINE = 0.99f, SAME_COSINE = 0.99999f; /* 8 degrees, and a quarter of one. */
    static const float MOST_LOSS = 0.03f;                           /* Of the surface. */
    vec3 centroid = s->shape->centroid;
    for (int axis = 0; axis < 3; axis++) {
        float along = v3_at(plane.normal, axis);
        if (fabsf(along) < NEAR_COSINE || v3_at(allowed(s, v3_axis(axis)), axis) < SAME_COSINE)
            continue;
        float offset = copysignf(1, along) * (plane.offset - v3_dot(plane.normal, centroid)) + v3_at(centroid, axis);
        sn_plane square = snap_offset(s->shape, axis, refine(s, (sn_plane){v3_axis(axis), offset, 0}, false));
        if (square.symmetry > plane.symmetry - MOST_LOSS)
            return square;
    }
    return plane;
}

/* A Fibonacci lattice on the upper hemisphere. */
static vec3 spread_normal(int start) {
    static const float GOLDEN_ANGLE = 2.399963f;
    float y = ((float)(start - AXES) + 0.5f) / SPREAD_NORMALS, ring = sqrtf(1 - y * y);
    float turn = GOLDEN_ANGLE * (float)start;
    return v3(ring * cosf(turn), y, ring * sinf(turn));
}

/* Each normal takes the best of a few offsets about the centroid, a tolerance apart. */
static void list_starts(const search *s, sn_plane starts[STARTS]) {
    enum { MOST_SHIFT = 2 };
    static const float FILE_AXIS_BONUS = 0.05f; /* Of the surface. A file's axis wins where the scores are close. */
    vec3 first = sn_shape_long_axis(s->shape, v3(0, 0, 0)), second = sn_shape_long_axis(s->shape, first);
    vec3 axes[AXES] = {v3_axis(0), v3_axis(2), v3_axis(1), first, second, v3_cross(first, second)};
    for (int i = 0; i < STARTS; i++) {
        vec3 normal = allowed(s, i < AXES ? axes[i] : spread_normal(i));
        starts[i] = (sn_plane){normal, 0, 0};
        for (int shift = -MOST_SHIFT; shift <= MOST_SHIFT; shift++) {
            float offset = v3_dot(normal, s->shape->centroid) + ROUGH.tolerance * (float)shift;
            sn_plane plane = scored(s->shape, normal, offset, ROUGH);
            plane.symmetry += i < FILE_AXES ? FILE_AXIS_BONUS : 0;
            if (plane.symmetry > starts[i].symmetry)
                starts[i] = plane;
        }
    }
}

/* Takes the best plane out of the list, with all that would be refined to the same one. Their symmetry becomes -1. */
static sn_plane take_best(sn_plane *planes, int count) {
    static const float ALIKE_COSINE = 0.94f; /* 20 degrees. */
    sn_plane best = planes[0];
    for (int i = 1; i < count; i++)
        best = planes[i].symmetry > best.symmetry ? planes[i] : best;
    for (int i = 0; i < count; i++) {
        if (fabsf(v3_dot(planes[i].normal, best.normal)) > ALIKE_COSINE)
            planes[i].symmetry = -1;
    }
    return best;
}

sn_plane sn_shape_plane(const sn_shape *shape, vec3 up, vec3 forward) {
    assert(shape->area > 0);
    search s = {shape, {v3_unit_or(up, v3_unit(forward)), v3(0, 0, 0)}};
    if (v3_length2(up) > 0)
        s.within[1] = v3_unit(v3_reject(forward, s.within[0]));
    sn_plane starts[STARTS], refined[REFINED];
    list_starts(&s, starts);
    for (int i = 0; i < REFINED; i++) {
        refined[i] = take_best(starts, STARTS);
        if (refined[i].symmetry >= 0)
            refined[i] = snap(&s, refine(&s, refined[i], true));
    }
    return take_best(refined, REFINED);
}
