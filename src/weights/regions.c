#include "weights/regions.h"

#include <assert.h>

#define LEAST_RADIUS 0.02f /* Of the size. Thinner flesh, as a hand's, is too uneven to be told by its radius. */
/* Clearances: from an arm's bone to the trunk's or a leg's, in the radii of those. */
#define SUNK 0.7f       /* The arm has no skin of its own. */
#define CLEAR 1.1f      /* It has all of it. */
#define RAYS_CLEAR 1.6f /* Its rays no longer measure the body. */
#define FAR_CLEAR 10.0f

#define OUTGROWN 1.0f     /* Radii off the flesh. */
#define CREASE_COST 0.08f /* Of a border in a sharp crease, against one on a flat surface. */

#define WORST_MISFIT 2.0f    /* Radii off the flesh, at which a vertex is not at all like a bone's skin. */
#define FACING_MISFIT 0.7f   /* The radii that it costs to face along the skin, and not away from the bone. */
#define UPRIGHT_BEND 65      /* Degrees between the legs and the trunk. An animal has about 90. */
#define LEAST_CREASE 0.05f   /* Sines. Less is the noise of a flat surface, */
#define SHARP_CREASE 0.45f   /* and more makes a border no cheaper. */
#define THINNEST_SLACK 1.15f /* The shortest rays measure a little less than an arm's radius. */

static sn_flesh flesh_at(const sn_relief *r, int bone, float along) {
    float place = clampf(along * SN_STATIONS - 0.5f, 0, SN_STATIONS - 1.001f);
    const sn_flesh *before = &r->flesh[bone][(int)place];
    float t = place - (float)(int)place;
    return (sn_flesh){lerpf(before[0].radius, before[1].radius, t), lerpf(before[0].clearance, before[1].clearance, t)};
}

float sn_radius_near(const sn_relief *r, int bone, vec3 point) {
    const sn_bone *own = &r->physique->binding->bones[bone];
    return flesh_at(r, bone, segment_parameter(point, own->head, own->tail)).radius;
}

static float fit_and_height(const sn_relief *r, int vertex, int bone, float *height) {
    const sn_physique *p = r->physique;
    const sn_bone *own = &p->binding->bones[bone];
    vec3 point = p->binding->proxy.mesh.positions[vertex];
    float along = segment_parameter(point, own->head, own->tail);
    vec3 out = v3_sub(point, v3_lerp(own->head, own->tail, along));
    sn_flesh flesh = flesh_at(r, bone, along);
    float distance = v3_length(out);
    *height = maxf(distance - flesh.radius, 0) / maxf(flesh.radius, LEAST_RADIUS);
    if (*height >= WORST_MISFIT)
        return 0;
    float misfit = *height + FACING_MISFIT * (1 - v3_dot(out, p->normals[vertex]) / (distance + 1e-9f));
    return squaref(squaref(maxf(1 - squaref(misfit / WORST_MISFIT), 0))) * smoothstepf(SUNK, CLEAR, flesh.clearance);
}

float sn_skin_fit(const sn_relief *r, int vertex, int bone) {
    float height;
    return fit_and_height(r, vertex, bone, &height);
}

bool sn_relief_is_upright(const sn_relief *r) {
    const sn_binding *b = r->physique->binding;
    vec3 sums[3] = {{0, 0, 0}}; /* Of the ankles, the hips and the shoulders. */
    float counts[3] = {0};
    for (int j = 0; j < b->bone_count; j++) {
        sn_word word = r->meanings[j].word;
        int level = word == SN_WORD_FOOT ? 0 : word == SN_WORD_THIGH ? 1 : sn_word_is_upper_arm(word) ? 2 : -1;
        if (level >= 0 && !r->meanings[j].helper) {
            counts[level]++;
            sums[level] = v3_lerp(sums[level], b->bones[j].head, 1 / counts[level]);
        }
    }
    return counts[0] * counts[1] * counts[2] > 0 &&
           v3_angle(v3_sub(sums[1], sums[0]), v3_sub(sums[2], sums[1])) < radiansf(UPRIGHT_BEND);
}

int *sn_relief_outgrowths(const sn_relief *r, sn_pool *pool) {
    int *sets = sn_sets_make(r->graph.vertex_count, pool);
    for (int v = 0; sets && v < r->graph.vertex_count; v++)
        for (int i = r->graph.starts[v]; r->heights[v] > OUTGROWN && i < r->graph.starts[v + 1]; i++)
            if (r->heights[r->graph.neighbors[i]] > OUTGROWN)
                set_join(sets, v, r->graph.neighbors[i]);
    for (int v = 0; sets && v < r->graph.vertex_count; v++)
        sets[v] = r->heights[v] > OUTGROWN ? set_find(sets, v) : -1;
    return sets;
}

void sn_flag_subtree(const sn_binding *b, int top, bool *flags) {
    for (int j = 0; j < b->bone_count; j++) {
        assert(b->bones[j].parent < j);
        flags[j] = j == top || (b->bones[j].parent >= 0 && flags[b->bones[j].parent]);
    }
}

float sn_border_cost(const sn_relief *r, int vertex, int entry) {
    float crease = maxf(r->creases[vertex], r->creases[r->graph.neighbors[entry]]);
    return r->widths[entry] * lerpf(1, CREASE_COST, smoothstepf(LEAST_CREASE, SHARP_CREASE, crease));
}

static void measure_vertices(void *context, int begin, int end, int worker) {
    (void)worker;
    const sn_relief *r = context;
    const sn_binding *b = r->physique->binding;
    const vec3 *points = b->proxy.mesh.positions;
    for (int v = begin; v < end; v++) {
        for (int i = r->graph.starts[v]; i < r->graph.starts[v + 1]; i++) {
            vec3 way = v3_unit(v3_sub(points[r->graph.neighbors[i]], points[v]));
            r->creases[v] = maxf(r->creases[v], v3_dot(way, r->physique->normals[v]));
        }
        r->owners[v] = -1;
        r->heights[v] = INFINITY;
        for (int j = 0; j < b->bone_count; j++) {
            float height = INFINITY;
            float fit = b->bones[j].active ? fit_and_height(r, v, j, &height) : 0;
            r->heights[v] = minf(r->heights[v], height);
            if (fit > r->fits[v]) {
                r->fits[v] = fit;
                r->owners[v] = j;
            }
        }
        if (r->owners[v] < 0)
            r->owners[v] = sn_nearest_bone(b, points[v], NULL);
    }
}

static float clearance_at(const sn_relief *r, vec3 point) {
    const sn_binding *b = r->physique->binding;
    float least = FAR_CLEAR;
    for (int j = 0; j < b->bone_count; j++) {
        sn_word word = r->meanings[j].word;
        if (!b->bones[j].active || !(word == SN_WORD_PELVIS || word == SN_WORD_SPINE || word == SN_WORD_THIGH))
            continue;
        vec3 way = v3_sub(bone_nearest(&b->bones[j], point), point);
        float clearance = v3_length(way) / sn_radius_near(r, j, point);
        /* An arm that passes into the body with a surface of its own is not fused. */
        if (clearance < CLEAR && sn_rays_blocked(&b->proxy.rays, point, way, 0, 1, NULL, NULL))
            clearance = CLEAR;
        least = minf(least, clearance);
    }
    return least;
}

/* Rays from an arm that is sunk in the body measure the body. */
static void measure_flesh(const sn_relief *r, bool *arms) {
    const sn_physique *p = r->physique;
    const sn_binding *b = p->binding;
    bool upright = sn_relief_is_upright(r);
    for (int j = 0; j < b->bone_count; j++)
        for (int i = 0; i < SN_STATIONS; i++)
            r->flesh[j][i] = (sn_flesh){p->stations[j][i].radius, FAR_CLEAR};
    for (int j = 0; upright && j < b->bone_count; j++) {
        const sn_bone *bone = &b->bones[j];
        bool follows = bone->parent >= 0 && arms[bone->parent];
        arms[j] = follows || sn_word_is_upper_arm(r->meanings[j].word);
        for (int i = 0; arms[j] && i < SN_STATIONS; i++) {
            sn_flesh *own = &r->flesh[j][i];
            own->clearance = clearance_at(r, v3_lerp(bone->head, bone->tail, ((float)i + 0.5f) / SN_STATIONS));
            if (own->clearance > RAYS_CLEAR)
                continue;
            own->radius = minf(own->radius, THINNEST_SLACK * p->stations[j][i].thinnest);
            if (follows)
                own->radius = minf(own->radius, r->flesh[bone->parent][SN_STATIONS / 2].radius);
        }
    }
}

static bool measure_relief(sn_physique *p, sn_relief *r) {
    sn_binding *b = p->binding;
    const sn_trimesh *mesh = &b->proxy.mesh;
    *r = (sn_relief){.physique = p};
    if (!trimesh_adjacency(mesh, b->pool, &r->graph))
        return false;
    r->meanings = SN_RAW(b->pool, sn_meaning, b->bone_count);
    r->widths = SN_NEW(b->pool, float, r->graph.starts[mesh->vertex_count]);
    r->creases = SN_NEW(b->pool, float, mesh->vertex_count);
    r->owners = SN_NEW(b->pool, int, mesh->vertex_count);
    r->fits = SN_NEW(b->pool, float, mesh->vertex_count);
    r->heights = SN_RAW(b->pool, float, mesh->vertex_count);
    r->flesh = sn_pool_raw(b->pool, (size_t)b->bone_count, sizeof *r->flesh);
    bool *arms = SN_NEW(b->pool, bool, b->bone_count);
    if (b->pool->failed)
        return false;
    for (int j = 0; j < b->bone_count; j++)
        r->meanings[j] = sn_name_meaning(b->model->nodes[b->bones[j].node].name);
    measure_flesh(r, arms);
    for (int t = 0; t < mesh->triangle_count; t++)
        for (int c = 0; c < 3; c++) {
            int from = (int)mesh->triangles[t][c];
            int to = (int)mesh->triangles[t][(c + 1) % 3];
            vec3 middle = v3_lerp(mesh->positions[from], mesh->positions[to], 0.5f);
            /* From the edge's middle to the triangle's. */
            float width = v3_distance(middle, mesh->positions[mesh->triangles[t][(c + 2) % 3]]) / 3;
            if (from != to) {
                r->widths[sn_adjacency_find(&r->graph, from, to)] += width;
                r->widths[sn_adjacency_find(&r->graph, to, from)] += width;
            }
        }
    sn_parallel_for(b->options->job, mesh->vertex_count, 1024, measure_vertices, r);
    return true;
}

sinew_status sn_binding_relief(sn_binding *b) {
    if (b->relief)
        return SINEW_OK;
    assert(b->proxy.mesh.triangle_count > 0);
    sn_physique *physique = SN_RAW(b->pool, sn_physique, 1);
    sn_relief *relief = SN_RAW(b->pool, sn_relief, 1);
    if (b->pool->failed)
        return SN_NO_MEMORY(b->report);
    SN_TRY(sn_physique_measure(b, physique));
    b->relief = relief;
    return measure_relief(physique, relief) ? SINEW_OK : SN_NO_MEMORY(b->report);
}
