/* Parts that lie on other parts. Clothes take the weights of the body under them, so that neither pokes through the
 * other; a part with no bone of its own takes those of the place that it is fixed to. */
#include <string.h>

#include "weights/auto.h"

typedef struct layer_query {
    const sn_physique *physique;
    int part;
    vec3 direction;
} layer_query;

static bool is_carrier(const void *context, int triangle) {
    const sn_physique *p = context;
    return p->roles[physique_part_of(p, triangle)] != SN_PART_PASSENGER;
}

static bool lies_under(const void *context, int triangle) {
    const layer_query *query = context;
    const sn_physique *p = query->physique;
    return physique_part_of(p, triangle) != query->part && is_carrier(p, triangle) &&
           v3_dot(v3_unit(trimesh_cross(&p->binding->proxy.mesh, triangle)), query->direction) < -0.3f;
}

static sn_anchor anchor_at(const sn_trimesh *mesh, const sn_hit *hit, float gap) {
    const uint32_t *corners = mesh->triangles[hit->triangle];
    return (sn_anchor){
        {{(int)corners[0], (int)corners[1], (int)corners[2]}, {hit->corners[0], hit->corners[1], hit->corners[2]}},
        gap};
}

/* A part has bones if it goes round one, or is the nearest to one that nothing goes round, as a cape is. */
static void find_bodies(const sn_physique *p) {
    const sn_binding *b = p->binding;
    int largest = 0, bodies = 0;
    for (int part = 0; part < p->part_count; part++) {
        p->roles[part] = SN_PART_PASSENGER;
        largest = p->part_areas[part] > p->part_areas[largest] ? part : largest;
    }
    for (int j = 0; j < b->bone_count; j++) {
        int bare = 0;
        for (int i = 0; b->bones[j].active && i < SN_STATIONS; i++) {
            const int *wraps = p->stations[j][i].wraps;
            bare += wraps[0] < 0;
            for (int k = 0; k < SN_WRAPS && wraps[k] >= 0; k++) {
                p->roles[wraps[k]] = SN_PART_BODY;
                bodies++;
            }
        }
        sn_hit hit;
        vec3 middle = v3_lerp(b->bones[j].head, b->bones[j].tail, 0.5f);
        if (bare >= SN_STATIONS - 1 && sn_rays_closest(&b->proxy.rays, middle, INFINITY, NULL, NULL, &hit)) {
            p->roles[physique_part_of(p, hit.triangle)] = SN_PART_BODY;
            bodies++;
        }
    }
    if (bodies == 0)
        p->roles[largest] = SN_PART_BODY;
}

/* From a vertex to the nearest bone that its part may have, or zero. */
static vec3 way_to_core(const sn_physique *p, int vertex) {
    const sn_binding *b = p->binding;
    vec3 point = b->proxy.mesh.positions[vertex], best = v3(0, 0, 0);
    float least = INFINITY;
    for (int j = 0; j < b->bone_count; j++) {
        vec3 way = v3_sub(bone_nearest(&b->bones[j], point), point);
        if (b->bones[j].active && v3_length2(way) < least && !sn_bone_is_foreign(p, j, p->parts[vertex])) {
            least = v3_length2(way);
            best = way;
        }
    }
    return best;
}

static void find_anchors(void *context, int begin, int end, int worker) {
    (void)worker;
    const sn_physique *p = context;
    const sn_binding *b = p->binding;
    for (int v = begin; v < end; v++) {
        vec3 point = b->proxy.mesh.positions[v];
        sn_hit hit = {.distance = 0};
        p->anchors[v].gap = -1;
        if (p->roles[p->parts[v]] == SN_PART_PASSENGER) {
            if (sn_rays_closest(&b->proxy.rays, point, INFINITY, is_carrier, p, &hit))
                p->anchors[v] = anchor_at(&b->proxy.mesh, &hit, hit.distance);
            continue;
        }
        /* The innermost layer on the way to the bone, but nothing deep, such as teeth in a head. */
        vec3 way = way_to_core(p, v);
        layer_query query = {p, p->parts[v], v3_unit(way)};
        float reach = minf(0.5f * v3_length(way), 0.04f);
        for (int layer = 0; layer < 4 && reach > 0 &&
                            sn_rays_cast(&b->proxy.rays, point, query.direction, hit.distance + 1e-5f, reach,
                                         lies_under, &query, &hit);
             layer++)
            p->anchors[v] = anchor_at(&b->proxy.mesh, &hit, hit.distance);
    }
}

sinew_status sn_layers_find(sn_physique *p) {
    sn_binding *b = p->binding;
    int count = b->proxy.mesh.vertex_count;
    double *covering = SN_NEW(b->pool, double, p->part_count);
    p->roles = SN_NEW(b->pool, sn_part_role, p->part_count);
    p->anchors = SN_NEW(b->pool, sn_anchor, count);
    if (b->pool->failed)
        return SN_NO_MEMORY(b->report);
    if (p->part_count > 1) {
        find_bodies(p);
        sn_parallel_for(b->options->job, count, 512, find_anchors, p);
    }
    for (int v = 0; p->part_count > 1 && v < count; v++)
        covering[p->parts[v]] += p->anchors[v].gap >= 0 ? p->laplacian.masses[v] : 0;
    for (int part = 0; part < p->part_count; part++)
        if (p->roles[part] == SN_PART_BODY && covering[part] > 0.4f * p->part_areas[part])
            p->roles[part] = SN_PART_GARMENT;
    for (int v = 0; v < count; v++)
        if (p->roles[p->parts[v]] == SN_PART_BODY)
            p->anchors[v].gap = -1;
    return SINEW_OK;
}

/* Diffuses the anchors' weights over the parts of one role. The nearer its anchor, the harder a vertex holds to it. */
static sinew_status follow_anchors(const sn_physique *p, sn_part_role role, double *pulls) {
    const sn_binding *b = p->binding;
    int count = b->proxy.mesh.vertex_count, followers = 0;
    for (int v = 0; v < count; v++) {
        const sn_anchor *anchor = &p->anchors[v];
        float *row = binding_row(b, b->field, v);
        bool follows = p->roles[p->parts[v]] == role;
        followers += follows;
        pulls[v] = follows ? p->laplacian.masses[v] / squaref(0.02f) : 1e9;
        if (!follows || anchor->gap < 0)
            continue;
        float slack =
            role == SN_PART_GARMENT ? 0.003f + 0.15f * anchor->gap : 0.005f + anchor->gap * (1 + anchor->gap / 0.01f);
        pulls[v] = p->laplacian.masses[v] / ((double)slack * slack);
        for (int j = 0; j < b->bone_count; j++) {
            float sum = 0;
            for (int c = 0; c < 3; c++)
                sum += anchor->at.shares[c] * binding_row(b, b->field, anchor->at.vertices[c])[j];
            row[j] = sum;
        }
    }
    return followers ? sn_diffuse(b, &p->laplacian.matrix, pulls, b->field) : SINEW_OK;
}

/* A part that one bone all but carries goes to it wholly, and a small passenger moves as one. */
static bool stiffen_parts(const sn_physique *p, sn_part_role role) {
    const sn_binding *b = p->binding;
    float *means = sn_part_means(p, b->field), *stiffness = SN_NEW(b->pool, float, p->part_count);
    vec3(*boxes)[2] = sn_pool_raw(b->pool, (size_t)p->part_count, sizeof *boxes);
    if (b->pool->failed)
        return false;
    for (int part = 0; part < p->part_count; part++) {
        boxes[part][0] = v3(INFINITY, INFINITY, INFINITY);
        boxes[part][1] = v3_neg(boxes[part][0]);
    }
    for (int v = 0; v < b->proxy.mesh.vertex_count; v++) {
        vec3 *box = boxes[p->parts[v]], point = b->proxy.mesh.positions[v];
        box[0] = v3_min(box[0], point);
        box[1] = v3_max(box[1], point);
    }
    for (int part = 0; part < p->part_count; part++) {
        float *mean = binding_row(b, means, part);
        int best = 0;
        for (int j = 1; j < b->bone_count; j++)
            best = mean[j] > mean[best] ? j : best;
        float snap = smoothstepf(0.85f, 0.92f, mean[best]);
        float small = 1 - smoothstepf(0.06f, 0.12f, v3_distance(boxes[part][0], boxes[part][1]));
        stiffness[part] = p->roles[part] != role ? 0 : role == SN_PART_PASSENGER ? maxf(snap, small) : snap;
        for (int j = 0; j < b->bone_count; j++)
            mean[j] = lerpf(mean[j], (float)(j == best), snap);
    }
    /* Another bone that rules some of a part, as a jaw does in a head, keeps it from stiffening. */
    for (int v = 0; v < b->proxy.mesh.vertex_count; v++)
        for (int j = 0; role != SN_PART_PASSENGER && stiffness[p->parts[v]] > 0 && j < b->bone_count; j++) {
            float weight = binding_row(b, b->field, v)[j];
            if (weight > 0.5f && binding_row(b, means, p->parts[v])[j] < 0.5f)
                stiffness[p->parts[v]] = minf(stiffness[p->parts[v]], 1 - smoothstepf(0.6f, 0.8f, weight));
        }
    for (int v = 0; v < b->proxy.mesh.vertex_count; v++) {
        float *row = binding_row(b, b->field, v);
        for (int j = 0; stiffness[p->parts[v]] > 0 && j < b->bone_count; j++)
            row[j] = lerpf(row[j], binding_row(b, means, p->parts[v])[j], stiffness[p->parts[v]]);
    }
    return true;
}

sinew_status sn_layers_follow(const sn_physique *p) {
    const sn_binding *b = p->binding;
    if (p->part_count == 1)
        return SINEW_OK;
    double *pulls = SN_RAW(b->pool, double, b->proxy.mesh.vertex_count);
    float *means = sn_part_means(p, b->field);
    /* A shell that one bone plainly owns is not cloth, whatever it overlaps. */
    for (int part = 0; means && part < p->part_count; part++)
        for (int j = 0; j < b->bone_count; j++)
            if (p->roles[part] == SN_PART_GARMENT && binding_row(b, means, part)[j] > 0.95f)
                p->roles[part] = SN_PART_BODY;
    if (!pulls || !means || !stiffen_parts(p, SN_PART_BODY))
        return SN_NO_MEMORY(b->report);
    for (sn_part_role role = SN_PART_GARMENT; role <= SN_PART_PASSENGER; role++) {
        SN_TRY(follow_anchors(p, role, pulls));
        if (!stiffen_parts(p, role))
            return SN_NO_MEMORY(b->report);
    }
    return SINEW_OK;
}
