#include "rig/recognise/survey.h"

#include <assert.h>
#include <string.h>

#include "base/random.h"

/* A standing person is then some 90 cells tall, which shows the groove between an arm and the ribs. */
static const float CELLS_A_RADIUS = 26;
/* Bounds the work on a figure with a long lance, and on a dense core with a wide, sparse fringe. */
static const float MOST_CELLS_A_SIDE = 160, MOST_CELLS = 700000;
enum { COARSE_STEP = 4 }; /* Fine cells along a coarse one. */

/* Each patch reads the density on two cubic lattices about its centre. Spacings are in radii. */
enum { FINE_SIDE = 5, COARSE_SIDE = 4, OCTAVES = 4 };
static const float FINE_SPACING = 0.07f, COARSE_SPACING = 0.22f;
static const float HINT_REACH = 0.35f; /* In radii: about the length of a hand with its wrist. */

/* The radius is the standard deviation of the surface, from the exact moments of its triangles. */
static int choose_resolution(const sn_volume_input *mesh) {
    vec3 first = mesh->positions[mesh->triangles[0][0]];
    double area = 0, sums[3] = {0, 0, 0}, squares = 0;
    for (int t = 0; t < mesh->triangle_count; t++) {
        vec3 corners[3], sum = v3(0, 0, 0);
        float corner_squares = 0;
        for (int k = 0; k < 3; k++) {
            corners[k] = v3_sub(mesh->positions[mesh->triangles[t][k]], first);
            sum = v3_add(sum, corners[k]);
            corner_squares += v3_length2(corners[k]);
        }
        double share = v3_length(v3_cross(v3_sub(corners[1], corners[0]), v3_sub(corners[2], corners[0])));
        area += share;
        squares += share * (corner_squares + v3_length2(sum)) / 12;
        for (int axis = 0; axis < 3; axis++)
            sums[axis] += share * v3_at(sum, axis) / 3;
    }
    double variance = squares / area - (sums[0] * sums[0] + sums[1] * sums[1] + sums[2] * sums[2]) / (area * area);
    vec3 box = bounds_size(sn_triangle_bounds(mesh));
    float cell = variance > 0 ? (float)sqrt(variance) / CELLS_A_RADIUS : 0;
    cell = maxf(cell, maxf(v3_largest(box) / MOST_CELLS_A_SIDE, cbrtf(box.x * box.y * box.z / MOST_CELLS)));
    return cell > 0 ? (int)(v3_largest(box) / cell) : 1;
}

/* Keeps a fair sample of the solid cells that touch the outside, by Vitter's reservoir. */
static void sample_outside(const sn_volume *volume, sn_survey *survey) {
    const uint8_t *cells = volume->cells;
    int row = volume->size[0], layer = row * volume->size[1], seen = 0, kept[SN_SURVEY_POINTS] = {0};
    uint64_t random = 1;
    for (int i = layer; i < volume->count - layer; i++) {
        if (cells[i] != SN_CELL_SURFACE ||
            (cells[i - 1] && cells[i + 1] && cells[i - row] && cells[i + row] && cells[i - layer] && cells[i + layer]))
            continue;
        int slot = seen < SN_SURVEY_POINTS ? seen : random_below(&random, seen + 1);
        if (slot < SN_SURVEY_POINTS)
            kept[slot] = i;
        seen++;
    }
    survey->point_count = clampi(seen, 1, SN_SURVEY_POINTS);
    float share = 1 / (float)survey->point_count, variance = 0;
    for (int p = 0; p < survey->point_count; p++) {
        survey->points[p] = volume_centre(volume, kept[p]);
        survey->centre = v3_madd(survey->centre, survey->points[p], share);
    }
    for (int p = 0; p < survey->point_count; p++)
        variance += share * v3_distance2(survey->points[p], survey->centre);
    survey->radius = maxf(sqrtf(variance), volume->cell);
}

/* The kernel 1 2 1 along one axis. The volume's empty margin keeps one row from running into the next. */
static void blur(const uint8_t *restrict from, uint8_t *restrict to, int count, int stride) {
    assert(count > 0);
    memset(to, 0, (size_t)(unsigned)count);
    for (int i = stride; i < count - stride; i++)
        to[i] = (uint8_t)((from[i - stride] + 2 * from[i] + from[i + stride]) / 4);
}

/* Uses the volume's cells up. */
static bool make_fine(sn_volume *volume, sn_pool *pool, sn_density *fine) {
    *fine = (sn_density){{volume->size[0], volume->size[1], volume->size[2]}, volume->origin, volume->cell, NULL};
    fine->values = SN_RAW(pool, uint8_t, volume->count);
    if (!fine->values)
        return false;
    /* The surface runs through its cells, so they are partly full. */
    static const uint8_t FULLNESS[] = {[SN_CELL_OUTSIDE] = 0, [SN_CELL_SURFACE] = 160, [SN_CELL_INSIDE] = 255};
    for (int i = 0; i < volume->count; i++)
        volume->cells[i] = FULLNESS[volume->cells[i]];
    blur(volume->cells, fine->values, volume->count, 1);
    blur(fine->values, volume->cells, volume->count, volume->size[0]);
    blur(volume->cells, fine->values, volume->count, volume->size[0] * volume->size[1]);
    return true;
}

static bool make_coarse(const sn_density *fine, sn_pool *pool, sn_density *coarse) {
    coarse->cell = COARSE_STEP * fine->cell;
    float shift = 0.5f * (COARSE_STEP - 1) * fine->cell - coarse->cell; /* One empty cell lies on each side. */
    coarse->origin = v3_add(fine->origin, v3(shift, shift, shift));
    for (int axis = 0; axis < 3; axis++)
        coarse->size[axis] = (fine->size[axis] + COARSE_STEP - 1) / COARSE_STEP + 2;
    int count = coarse->size[0] * coarse->size[1] * coarse->size[2];
    int *sums = SN_NEW(pool, int, count);
    coarse->values = SN_RAW(pool, uint8_t, count);
    if (!sums || !coarse->values)
        return false;
    const uint8_t *value = fine->values;
    for (int z = 0; z < fine->size[2]; z++) {
        for (int y = 0; y < fine->size[1]; y++) {
            int *row = sums + ((z / COARSE_STEP + 1) * coarse->size[1] + y / COARSE_STEP + 1) * coarse->size[0] + 1;
            for (int x = 0; x < fine->size[0]; x++)
                row[x / COARSE_STEP] += *value++;
        }
    }
    for (int i = 0; i < count; i++)
        coarse->values[i] = (uint8_t)(sums[i] / (COARSE_STEP * COARSE_STEP * COARSE_STEP));
    sn_pool_free(pool, sums);
    return true;
}

bool sn_survey_make(const sn_volume_input *mesh, sn_pool *pool, sn_survey *survey) {
    assert(mesh->triangle_count > 0);
    memset(survey, 0, sizeof *survey);
    sn_volume_input input = *mesh;
    input.cropped = false;
    input.resolution = choose_resolution(mesh);
    sn_volume volume;
    if (!sn_volume_make(&input, pool, &volume))
        return false;
    sample_outside(&volume, survey);
    bool made = make_fine(&volume, pool, &survey->fine) && make_coarse(&survey->fine, pool, &survey->coarse);
    sn_pool_free(pool, volume.cells);
    return made;
}

void sn_survey_spread(const sn_survey *survey, int seed, vec3 places[SN_PATCHES]) {
    float distances[SN_SURVEY_POINTS];
    for (int p = 0; p < survey->point_count; p++)
        distances[p] = INFINITY;
    int next = (int)(random_mix((uint64_t)seed + 1) % (uint64_t)survey->point_count);
    for (int k = 0; k < SN_PATCHES; k++) {
        places[k] = survey->points[next];
        float farthest = -1;
        for (int p = 0; p < survey->point_count; p++) {
            distances[p] = minf(distances[p], v3_distance2(survey->points[p], places[k]));
            if (distances[p] > farthest) {
                farthest = distances[p];
                next = p;
            }
        }
    }
}

/* From 0 to 1, at a point given in cells. */
static float density_at(const sn_density *density, vec3 p) {
    if (!(p.x >= 0 && p.y >= 0 && p.z >= 0 && p.x < (float)(density->size[0] - 1) &&
          p.y < (float)(density->size[1] - 1) && p.z < (float)(density->size[2] - 1)))
        return 0;
    int row = density->size[0], layer = row * density->size[1];
    const uint8_t *near = density->values + (int)p.z * layer + (int)p.y * row + (int)p.x, *far = near + layer;
    float x = p.x - (float)(int)p.x, y = p.y - (float)(int)p.y, z = p.z - (float)(int)p.z;
    return lerpf(lerpf(lerpf(near[0], near[1], x), lerpf(near[row], near[row + 1], x), y),
                 lerpf(lerpf(far[0], far[1], x), lerpf(far[row], far[row + 1], x), y), z) /
           255;
}

/* Writes side^3 features. `axes` takes the network's directions to the mesh's; `spacing` is in the mesh's units. */
static float *read_lattice(const sn_density *density, vec3 place, const affine *axes, int side, float spacing,
                           float *feature) {
    static const float USUAL_DENSITY = 0.3f; /* It is taken off, so that the features are about 0 on the mean. */
    vec3 steps[3], corner = v3_scale(v3_sub(place, density->origin), 1 / density->cell);
    for (int axis = 0; axis < 3; axis++) {
        steps[axis] = v3_scale(affine_column(axes, axis), spacing / density->cell);
        corner = v3_madd(corner, steps[axis], -0.5f * (float)(side - 1));
    }
    for (int z = 0; z < side; z++) {
        for (int y = 0; y < side; y++) {
            vec3 start = v3_madd(v3_madd(corner, steps[2], (float)z), steps[1], (float)y);
            for (int x = 0; x < side; x++)
                *feature++ = density_at(density, v3_madd(start, steps[0], (float)x)) - USUAL_DENSITY;
        }
    }
    return feature;
}

/* The factors on the features below only scale them for the network, which was trained with these. */

/* Where the patch lies: plainly, within the figure's box, and as waves that tell near places apart. */
static float *write_place(vec3 centre, vec3 low, vec3 high, float *feature) {
    for (int axis = 0; axis < 3; axis++) {
        float at = v3_at(centre, axis), span = maxf(v3_at(high, axis) - v3_at(low, axis), FINE_SPACING);
        *feature++ = 2 * at;
        *feature++ = 4 * (at - v3_at(low, axis)) / span - 2;
        for (int octave = 0; octave < OCTAVES; octave++) {
            *feature++ = sinf(at * (float)(1 << octave));
            *feature++ = cosf(at * (float)(1 << octave));
        }
    }
    return feature;
}

static vec3 to_network(const sn_survey *survey, const sn_view *view, vec3 point) {
    return v3_scale(affine_vector(&view->turn, v3_sub(point, survey->centre)), 1 / survey->radius);
}

static float *write_hints(const sn_survey *survey, const sn_view *view, vec3 centre, float *feature) {
    for (int h = 0; h < SN_SURVEY_HINTS; h++, feature += 5) {
        if (!view->hinted[h])
            continue;
        vec3 offset = v3_scale(v3_sub(to_network(survey, view, view->hints[h]), centre), 1 / HINT_REACH);
        float nearness = 1 / (1 + v3_length2(offset));
        feature[0] = 0.5f;
        feature[1] = 6 * nearness * nearness;
        v3_store(feature + 2, v3_scale(offset, 4 * nearness));
    }
    return feature;
}

void sn_survey_look(const sn_survey *survey, const vec3 places[SN_PATCHES], const sn_view *view, sn_patches *patches) {
    affine axes;
    sn_affine_invert(&view->turn, &axes);
    vec3 low = v3(INFINITY, INFINITY, INFINITY), high = v3_neg(low);
    for (int k = 0; k < SN_PATCHES; k++) {
        patches->centres[k] = to_network(survey, view, places[k]);
        low = v3_min(low, patches->centres[k]);
        high = v3_max(high, patches->centres[k]);
    }
    memset(patches->features, 0, sizeof patches->features);
    for (int k = 0; k < SN_PATCHES; k++) {
        float *feature = patches->features[k];
        feature = read_lattice(&survey->fine, places[k], &axes, FINE_SIDE, FINE_SPACING * survey->radius, feature);
        feature =
            read_lattice(&survey->coarse, places[k], &axes, COARSE_SIDE, COARSE_SPACING * survey->radius, feature);
        feature = write_place(patches->centres[k], low, high, feature);
        feature = write_hints(survey, view, patches->centres[k], feature);
        assert(feature + SN_SURVEY_PLANS <= patches->features[k] + SN_PATCH_FEATURES);
        if (view->plan >= 0)
            feature[view->plan] = 2;
    }
}
