/* The triangles' extents are counted in slices along each axis. A run of empty slices is a gap, and what lies beyond a
 * gap is debris if it is small for the gap's width. The box closes in until no more is found. */
#include "rig/debris.h"

#include <string.h>

#include "base/dvec.h"

enum { SLICES = 256 };     /* Along the box's longest side. */
enum { MOST_ROUNDS = 12 }; /* Each makes one cut, and measures anew in the finer slices of the smaller box. */
/* Gaps are shares of the size of what is kept, and areas are shares of the whole. Debris is less than the near area
 * beyond the near gap, and than the far area beyond the far one. A halo or a floating hat stays. */
static const float NEAR_GAP = 0.02f, NEAR_AREA = 0.001f, FAR_GAP = 0.5f, FAR_AREA = 0.02f;
static const float CLOUD_AREA = 0.005f; /* A cloud has less area than this, */
enum { CLOUD_GAPS = 4 };                /* and this many gaps at least. */
static const float FIGURE_AREA = 0.12f; /* A piece with more may be a figure. */

typedef struct profile {
    double areas[SLICES];      /* By the triangles' first corners. */
    int crossings[SLICES + 1]; /* How many more triangles reach into a slice than into the one before. */
} profile;

/* Shrinks a box to the triangles that it keeps. */
static sn_kept keep_within(const sn_volume_input *mesh, sn_bounds box) {
    sn_kept kept = {.box = bounds_empty()};
    for (int t = 0; t < mesh->triangle_count; t++) {
        if (!keeps_triangle(mesh, box, t)) {
            kept.left_out++;
            continue;
        }
        for (int k = 0; k < 3; k++)
            kept.box = bounds_add(kept.box, mesh->positions[mesh->triangles[t][k]]);
    }
    return kept;
}

static void measure_profiles(const sn_volume_input *mesh, sn_bounds box, float slice, profile profiles[3]) {
    memset(profiles, 0, 3 * sizeof *profiles);
    for (int t = 0; t < mesh->triangle_count; t++) {
        if (!keeps_triangle(mesh, box, t))
            continue;
        vec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = v3_scale(v3_sub(mesh->positions[mesh->triangles[t][k]], box.low), 1 / slice);
        /* In doubles, as a figure may be very small beside its distance from a speck. */
        double area =
            d3_length(d3_cross(d3_from(v3_sub(corners[1], corners[0])), d3_from(v3_sub(corners[2], corners[0]))));
        vec3 low = v3_min(corners[0], v3_min(corners[1], corners[2]));
        vec3 high = v3_max(corners[0], v3_max(corners[1], corners[2]));
        for (int axis = 0; axis < 3; axis++) {
            profiles[axis].areas[(int)clampf(v3_at(corners[0], axis), 0, SLICES - 1)] += area;
            profiles[axis].crossings[(int)clampf(v3_at(low, axis), 0, SLICES - 1)]++;
            profiles[axis].crossings[(int)clampf(v3_at(high, axis), 0, SLICES - 1) + 1]--;
        }
    }
}

static double sum_areas(const profile *p) {
    double total = 0;
    for (int s = 0; s < SLICES; s++)
        total += p->areas[s];
    return total;
}

/* Narrows the range of slices to keep, to the middle of each gap that has debris beyond it. */
static void cut_at_gaps(const profile *p, float range[2]) {
    double total = sum_areas(p), before = 0;
    for (int s = 0, inside = 0, empty = 0; s < SLICES && total > 0; s++) {
        inside += p->crossings[s];
        if (inside && empty) {
            bool drop_low = before < total / 2;
            float area = (float)(drop_low ? before / total : 1 - before / total);
            float gap = (float)empty / (float)(drop_low ? SLICES - s : s - empty), middle = (float)s - (float)empty / 2;
            bool debris = gap > NEAR_GAP && area < lerpf(NEAR_AREA, FAR_AREA, smoothstepf(NEAR_GAP, FAR_GAP, gap));
            range[0] = debris && drop_low ? middle : range[0];
            range[1] = debris && !drop_low ? minf(range[1], middle) : range[1];
        }
        empty = inside ? 0 : empty + 1;
        before += p->areas[s];
    }
}

/* A cloud of specks has no wide gap, but many narrow ones. A lance or an aerial has none at all. */
static void cut_off_cloud(const profile *p, float range[2]) {
    bool empty[SLICES];
    for (int s = 0, inside = 0; s < SLICES; s++) {
        inside += p->crossings[s];
        empty[s] = !inside;
    }
    double most = CLOUD_AREA * sum_areas(p);
    for (int end = 0; end < 2; end++) {
        double passed = 0;
        for (int k = 1, gaps = 0; k < SLICES && passed < most; k++) {
            int s = end ? SLICES - 1 - k : k, outer = end ? s + 1 : s - 1;
            gaps += empty[s] && !empty[outer];
            passed += p->areas[outer];
            if (empty[s] && gaps >= CLOUD_GAPS && passed < most)
                range[end] = (float)s + 0.5f;
        }
    }
}

/* Narrows the range to one run of slices, if more than one is large, and returns whether so. `near` is a slice, or not
 * a number. */
static bool choose_figure(const profile *p, float near, float range[2]) {
    double total = sum_areas(p), area = 0;
    float best[2] = {0, 0}, most = -INFINITY;
    int figures = 0;
    for (int s = 0, first = 0, inside = 0; s <= SLICES; s++) {
        inside += p->crossings[s];
        area += s < SLICES ? p->areas[s] : 0;
        if (inside)
            continue;
        float merit = isnan(near) ? (float)area : -fabsf(near - clampf(near, (float)first, (float)s));
        figures += area > FIGURE_AREA * total;
        if (area > FIGURE_AREA * total && merit > most) {
            most = merit;
            best[0] = (float)first - 0.5f;
            best[1] = (float)s + 0.5f;
        }
        first = s + 1;
        area = 0;
    }
    if (figures > 1)
        memcpy(range, best, sizeof best);
    return figures > 1;
}

static bool is_cut(const float range[2]) { return isfinite(range[0]) || isfinite(range[1]); }

/* Narrows the box along the first axis that has something to cut off. False where none has. */
static bool cut_one_axis(const profile profiles[3], float slice, bool one_figure, const vec3 *near, sn_bounds *box) {
    float low[3], high[3];
    v3_store(low, box->low);
    v3_store(high, box->high);
    for (int axis = 0; axis < 3; axis++) {
        float range[2] = {-INFINITY, INFINITY};
        cut_at_gaps(&profiles[axis], range);
        if (!is_cut(range))
            cut_off_cloud(&profiles[axis], range);
        if (!is_cut(range) && one_figure)
            choose_figure(&profiles[axis], near ? (v3_at(*near, axis) - low[axis]) / slice : NAN, range);
        if (is_cut(range)) {
            high[axis] = minf(high[axis], low[axis] + slice * range[1]);
            low[axis] = maxf(low[axis], low[axis] + slice * range[0]);
            *box = (sn_bounds){v3_load(low), v3_load(high)};
            return true;
        }
    }
    return false;
}

static sn_kept close_in(const sn_volume_input *mesh, bool one_figure, const vec3 *near) {
    static const float THINNEST_SLICE = 1e-35f, THICKEST_SLICE = 1e35f; /* A float holds each, and its inverse. */
    sn_kept kept = {.box = sn_triangle_bounds(mesh)};
    bool has_gaps = false;
    for (int round = 0; round < MOST_ROUNDS && mesh->triangle_count > 0; round++) {
        float slice = v3_largest(bounds_size(kept.box)) / SLICES;
        if (!(slice > THINNEST_SLICE && slice < THICKEST_SLICE))
            break;
        profile profiles[3];
        measure_profiles(mesh, kept.box, slice, profiles);
        for (int axis = 0; axis < 3; axis++)
            has_gaps |= choose_figure(&profiles[axis], NAN, (float[2]){0, 0});
        sn_bounds cut = kept.box;
        if (!cut_one_axis(profiles, slice, one_figure, near, &cut))
            break;
        sn_kept narrower = keep_within(mesh, cut);
        if (narrower.left_out == mesh->triangle_count)
            break;
        kept = narrower;
    }
    kept.has_gaps = has_gaps;
    return kept;
}

sn_kept sn_find_debris(const sn_volume_input *mesh) { return close_in(mesh, false, NULL); }

sn_kept sn_find_one_figure(const sn_volume_input *mesh, const vec3 *near) { return close_in(mesh, true, near); }

static sn_height_range widened(sn_height_range span, float height) {
    return (sn_height_range){minf(span.floor, height), maxf(span.top, height)};
}

sn_height_range sn_kept_span(const sn_volume_input *mesh, const sn_kept *kept, vec3 up) {
    sn_height_range span = {INFINITY, -INFINITY};
    for (int v = 0; v < mesh->vertex_count && mesh->triangle_count == 0; v++)
        span = widened(span, v3_dot(mesh->positions[v], up));
    for (int t = 0; t < mesh->triangle_count; t++) {
        if (!keeps_triangle(mesh, kept->box, t))
            continue;
        for (int k = 0; k < 3; k++)
            span = widened(span, v3_dot(mesh->positions[mesh->triangles[t][k]], up));
    }
    return span;
}
