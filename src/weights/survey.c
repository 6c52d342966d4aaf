/* The first pass of the default method: plain heat diffusion, and what it shows of each part. */
#include <string.h>

#include "weights/cues.h"

#define SHARP_HEAT 4.5 /* Against the paper's 1: artists blend over less than a limb's thickness. */

#define FACING                                                                                            \
    0.998f /* A bone that the skin faces costs 1000 times one behind it; at 1 the cost would be infinite. \
            */
#define FOREIGN_COST 2.5f  /* The factor for a bone that lies in another part, where this part has bones of its own. */
#define HIDDEN_HEAT 0.2f   /* The share of its heat that a bone gives to a vertex that cannot see it. */
#define DEEPEST_RAY 6      /* In distances to the nearest bone: a farther wall is not the back of this limb. */
#define MOST_DEPTH 0.3f    /* Of the size. */
#define CONTACT_GAP 0.005f /* Of the size. At this gap a vertex counts a sixteenth as much as one that touches. */

typedef struct source_task {
    sn_heat_survey *survey;
    double *pulls;
    float *rows; /* One a worker. */
} source_task;

typedef struct sight {
    const sn_physique *physique;
    uint32_t vertex;
} sight;

/* Only a vertex's own part blocks its view, so that clothes see the bones as the body does. */
static bool blocks_sight(const void *context, int triangle) {
    const sight *from = context;
    const uint32_t *corners = from->physique->binding->proxy.mesh.triangles[triangle];
    return from->physique->parts[corners[0]] == from->physique->parts[from->vertex] && corners[0] != from->vertex &&
           corners[1] != from->vertex && corners[2] != from->vertex;
}

bool sn_bone_is_hidden(const sn_physique *p, int vertex, int bone) {
    const sn_binding *b = p->binding;
    vec3 point = b->proxy.mesh.positions[vertex];
    sight from = {p, (uint32_t)vertex};
    return sn_rays_blocked(&b->proxy.rays, point, v3_sub(bone_nearest(&b->bones[bone], point), point), 1e-3f, 0.999f,
                           blocks_sight, &from);
}

float sn_bone_costs(const sn_physique *p, int vertex, float *costs) {
    const sn_binding *b = p->binding;
    vec3 point = b->proxy.mesh.positions[vertex];
    float least = INFINITY;
    for (int j = 0; j < b->bone_count; j++) {
        vec3 out = v3_sub(point, bone_nearest(&b->bones[j], point));
        float distance = maxf(v3_length(out), 1e-4f);
        float facing = v3_dot(out, p->normals[vertex]) / distance;
        costs[j] = physique_allows(p, vertex, j) ? distance * (1 + FACING) / (1 + FACING * facing) : INFINITY;
        costs[j] *= sn_bone_is_foreign(p, j, p->parts[vertex]) ? FOREIGN_COST : 1;
        least = minf(least, costs[j]);
    }
    return least;
}

static void find_sources(void *context, int begin, int end, int worker) {
    const source_task *s = context;
    const sn_physique *p = s->survey->physique;
    const sn_binding *b = p->binding;
    float *costs = s->rows + (size_t)worker * cues_scratch_size(b);
    for (int v = begin; v < end; v++) {
        float *row = binding_row(b, s->survey->sharp, v);
        float least = sn_bone_costs(p, v, costs);
        float all = 0;
        float seen = 0;
        for (int j = 0; j < b->bone_count; j++) {
            float share = source_share(costs[j] / least);
            if (share > 0) {
                row[j] = share * (sn_bone_is_hidden(p, v, j) ? HIDDEN_HEAT : 1);
                all += share;
                seen += row[j];
            }
        }
        sn_row_normalize(row, b->bone_count);
        s->survey->nearest[v] = least;
        s->pulls[v] = p->laplacian.masses[v] * seen / all / ((double)least * least);

        sight from = {p, (uint32_t)v};
        sn_hit hit;
        bool backed = v3_length2(p->normals[v]) > 0 &&
                      sn_rays_cast(&b->proxy.rays, b->proxy.mesh.positions[v], v3_neg(p->normals[v]), 1e-4f,
                                   DEEPEST_RAY * least, blocks_sight, &from, &hit);
        s->survey->depths[v] = minf(backed ? hit.distance / 2 : least, MOST_DEPTH);
    }
}

static void measure_shapes(sn_heat_survey *s) {
    const sn_physique *p = s->physique;
    const sn_trimesh *mesh = &p->binding->proxy.mesh;
    for (int v = 0; v < mesh->vertex_count; v++) {
        sn_part_traits *part = &s->parts[p->parts[v]];
        float share = (float)(p->laplacian.masses[v] / p->part_areas[p->parts[v]]);
        part->centre = v3_madd(part->centre, mesh->positions[v], share);
        part->gap += share * maxf(p->anchors[v].gap, 0);
    }
    for (int v = 0; v < mesh->vertex_count; v++) {
        sn_part_traits *part = &s->parts[p->parts[v]];
        float share = (float)(p->laplacian.masses[v] / p->part_areas[p->parts[v]]);
        part->radius += share * v3_distance2(mesh->positions[v], part->centre);
    }
    for (int part = 0; part < p->part_count; part++) {
        s->parts[part].radius = sqrtf(s->parts[part].radius);
        s->area += (float)p->part_areas[part];
    }
    for (int part = 0; part < p->part_count; part++)
        s->centre = v3_madd(s->centre, s->parts[part].centre, (float)p->part_areas[part] / s->area);
}

static void measure_carriers(sn_heat_survey *s) {
    const sn_physique *p = s->physique;
    const sn_binding *b = p->binding;
    for (int v = 0; v < b->proxy.mesh.vertex_count; v++) {
        float *contact = binding_row(b, s->contacts, p->parts[v]);
        const sn_anchor *anchor = &p->anchors[v];
        float closeness = (float)p->laplacian.masses[v] / squaref(squaref(1 + maxf(anchor->gap, 0) / CONTACT_GAP));
        for (int c = 0; anchor->gap >= 0 && c < 3; c++)
            for (int j = 0; j < b->bone_count; j++)
                contact[j] += closeness * anchor->at.shares[c] * binding_row(b, s->sharp, anchor->at.vertices[c])[j];
    }
    for (int part = 0; part < p->part_count; part++) {
        const float *means = binding_row(b, s->part_means, part);
        if (!sn_row_normalize(binding_row(b, s->contacts, part), b->bone_count))
            memcpy(binding_row(b, s->contacts, part), means, (size_t)b->bone_count * sizeof *means);
        for (int j = 0; j < b->bone_count; j++)
            s->parts[part].strongest = maxf(s->parts[part].strongest, means[j] + 1e-6f);
        s->rigid_share += smoothstepf(0.5f, 0.85f, s->parts[part].strongest) * (float)p->part_areas[part] / s->area;
    }
    for (int j = 0; j < b->bone_count; j++)
        for (int i = 0; b->bones[j].active && i < SN_STATIONS; i++)
            for (int k = 0; k < SN_WRAPS && p->stations[j][i].wraps[k] >= 0; k++)
                s->parts[p->stations[j][i].wraps[k]].core +=
                    v3_distance(b->bones[j].head, b->bones[j].tail) / SN_STATIONS;
}

sinew_status sn_heat_survey_make(const sn_physique *p, sn_heat_survey *s) {
    sn_binding *b = p->binding;
    const sinew_job *job = b->options->job;
    int count = b->proxy.mesh.vertex_count;
    *s = (sn_heat_survey){.physique = p};
    SN_TRY(sn_field_make(b, &s->sharp));
    SN_TRY(sn_field_make(b, &s->broad));
    s->parts = SN_NEW(b->pool, sn_part_traits, p->part_count);
    s->contacts = SN_NEW(b->pool, float, (size_t)p->part_count *(size_t)b->bone_count);
    s->depths = SN_RAW(b->pool, float, count);
    s->nearest = SN_RAW(b->pool, float, count);
    source_task sources = {s, SN_RAW(b->pool, double, count),
                           SN_RAW(b->pool, float, (size_t)sn_job_workers(job) * cues_scratch_size(b))};
    if (b->pool->failed)
        return SN_NO_MEMORY(b->report);

    sn_parallel_for(job, count, 512, find_sources, &sources);
    memcpy(s->broad, s->sharp, (size_t)count * (size_t)b->bone_count * sizeof *s->broad);
    SN_TRY(sn_diffuse(b, &p->laplacian.matrix, sources.pulls, s->broad));
    for (int v = 0; v < count; v++)
        sources.pulls[v] *= SHARP_HEAT;
    SN_TRY(sn_diffuse(b, &p->laplacian.matrix, sources.pulls, s->sharp));
    if (!(s->part_means = sn_part_means(p, s->sharp)))
        return SN_NO_MEMORY(b->report);
    measure_shapes(s);
    measure_carriers(s);
    return sn_survey_bones(s) ? SINEW_OK : SN_NO_MEMORY(b->report);
}
