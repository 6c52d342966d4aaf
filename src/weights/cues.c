/* Which bones may carry a vertex, and what the network is told of the vertex and each of them. */
#include "weights/cues.h"

#include <string.h>

#define LEAST_SCORE 0.008f /* About the weight below which a bone is no candidate. */

/* Cues that the candidates are compared by: each is given again, less its least among them. */
enum { CUE_GIRTHS = 5, CUE_CORE = 6, CUE_DISTANCE = 7, COMPARED_CUES = 3, VERTEX_CUES = 15 };
enum { OWN_CUES = SN_PAIR_CUES - COMPARED_CUES - VERTEX_CUES };

/* A vertex, with a float a bone in each array. */
typedef struct subject {
    int vertex, part;
    float least;
    float *costs;
    float *carried; /* The sharp field's weight on the bone and all below it. */
    float *scores;
} subject;

/* The joints climbed, and then descended, on the way through the tree from one bone to another. */
typedef struct path {
    int up, down;
} path;

static path path_between(const sn_binding *b, int from, int to) {
    path way = {0, 0};
    while (from != to) {
        if (from > to) {
            from = b->bones[from].parent;
            way.up++;
        } else {
            to = b->bones[to].parent;
            way.down++;
        }
    }
    return way;
}

static float girth_at(const sn_station *stations, float t) {
    float place = clampf(t * SN_STATIONS - 0.5f, 0, SN_STATIONS - 1.001f);
    return lerpf(stations[(int)place].girth, stations[(int)place + 1].girth, place - floorf(place));
}

/* The sharp field's weight under the vertex, where it lies on another part; or else at it. */
static float weight_beneath(const sn_heat_survey *s, int v, int j) {
    const sn_binding *b = s->physique->binding;
    const sn_anchor *anchor = &s->physique->anchors[v];
    if (anchor->gap < 0)
        return binding_row(b, s->sharp, v)[j];
    float sum = 0;
    for (int c = 0; c < 3; c++)
        sum += anchor->at.shares[c] * binding_row(b, s->sharp, anchor->at.vertices[c])[j];
    return maxf(sum, 0);
}

static void describe_pair(const sn_heat_survey *s, const subject *at, int j, path kinship, float *cues) {
    const sn_physique *p = s->physique;
    const sn_binding *b = p->binding;
    const sn_bone *bone = &b->bones[j];
    const sn_bone_traits *traits = &s->bones[j];
    const sn_part_traits *part = &s->parts[at->part];
    int v = at->vertex;
    vec3 point = b->proxy.mesh.positions[v];
    vec3 normal = p->normals[v];
    vec3 core = v3_madd(point, normal, -s->depths[v]);
    vec3 out = v3_sub(point, bone_nearest(bone, point));
    vec3 from_head = v3_sub(point, bone->head);
    float distance = maxf(v3_length(out), 1e-4f);
    float along = v3_dot(from_head, traits->axis);
    float t = along / maxf(traits->length, 1e-6f);
    float cost_ratio = at->costs[j] / at->least;
    float sharp = binding_row(b, s->sharp, v)[j];
    float broad = binding_row(b, s->broad, v)[j];
    float part_mean = binding_row(b, s->part_means, at->part)[j];
    float wrapped = sn_wrapped_share(p, j, at->part);
    float head_girth = p->stations[j][0].girth;
    float tail_girth = p->stations[j][SN_STATIONS - 1].girth;
    const float listed[] = {
        source_share(cost_ratio),
        cue_weight(sharp),
        cue_weight(broad),
        2 * sharp - 1,
        minf(logf(cost_ratio), 2.5f),
        cue_ratio(distance, traits->girth),
        cue_ratio(v3_distance(core, bone_nearest(bone, core)) + 0.5f * s->depths[v], s->depths[v]),
        cue_ratio(distance, s->depths[v]),
        cue_ratio(distance, girth_at(p->stations[j], t)),
        2 * broad - 1,
        2 * at->carried[j] - 1,
        cue_weight(at->carried[j]),
        traits->parent < 0 ? -1 : cue_weight(binding_row(b, s->broad, v)[traits->parent]),
        cue_weight(weight_beneath(s, v, j)),
        2 * weight_beneath(s, v, j) - 1,
        /* Where the vertex lies to the bone. */
        v3_dot(out, normal) / distance,
        v3_dot(normal, traits->axis),
        sn_bone_is_hidden(p, v, j),
        maxf(-along, 0) / distance,
        maxf(along - traits->length, 0) / distance,
        clampf(2 * t - 1, -1, 1),
        clampf(t - 0.5f, -2, 2),
        clampf(along / (2 * head_girth), -1, 1),
        clampf((traits->length - along) / (2 * tail_girth), -1, 1),
        clampf(v3_dot(from_head, traits->mitre) / head_girth, -1.5f, 1.5f),
        v3_dot(v3_unit(from_head), traits->mitre),
        v3_dot(v3_unit(from_head), traits->fold),
        v3_dot(out, v3_unit(v3_sub(s->centre, bone->head))) / distance,
        cue_ratio(v3_length(from_head), at->least) / 2,
        cue_ratio(distance, 0.05f) / 2,
        cue_ratio(distance, traits->length) / 2,
        /* How the bone is related to the likeliest one. */
        (float)mini(kinship.up, 3) / 2,
        (float)mini(kinship.down, 3) / 2,
        kinship.up > 1 && kinship.down > 0,
        /* How the vertex's part lies to the bone. */
        2 * part_mean,
        cue_weight(part_mean),
        2 * squaref(part->strongest) * (2 * part_mean / part->strongest - 1),
        2 * binding_row(b, s->contacts, at->part)[j],
        wrapped,
        2 * wrapped * traits->length / (part->core + 1e-6f),
        sn_bone_is_foreign(p, j, at->part),
        minf(part_mean * (float)p->part_areas[at->part] / (traits->territory + 1e-12f), 1),
        cue_ratio(v3_distance(part->centre, bone_nearest(bone, part->centre)) + 0.1f * part->radius, part->radius),
        cue_ratio(v3_distance(part->centre, bone->head) + 0.1f * part->radius, part->radius),
        cue_ratio(part->radius, traits->length) / 2,
        clampf(v3_dot(v3_sub(part->centre, bone->head), traits->axis) / (traits->length + 1e-6f) - 0.5f, -2, 2),
    };
    _Static_assert(SN_COUNT(listed) == OWN_CUES, "the network takes every cue");
    memcpy(cues, listed, sizeof listed);
}

static void describe_vertex(const sn_heat_survey *s, const subject *at, float cues[VERTEX_CUES]) {
    const sn_physique *p = s->physique;
    const sn_part_traits *part = &s->parts[at->part];
    const sn_anchor *anchor = &p->anchors[at->vertex];
    vec3 from_centre = v3_sub(p->binding->proxy.mesh.positions[at->vertex], part->centre);
    const float listed[] = {
        cue_ratio(s->depths[at->vertex], 0.03f) / 2,
        cue_ratio(at->least, 0.05f) / 2,
        cue_ratio(v3_length(from_centre), part->radius),
        v3_dot(v3_unit(from_centre), p->normals[at->vertex]),
        anchor->gap < 0 ? 0 : cue_ratio(anchor->gap + 0.002f, 0.002f) / 2,
        cue_ratio(part->gap + 0.002f, 0.002f) / 2,
        p->roles[at->part] == SN_PART_GARMENT,
        p->roles[at->part] == SN_PART_PASSENGER,
        (float)p->part_areas[at->part] / s->area,
        cue_weight((float)p->part_areas[at->part] / s->area),
        cue_ratio(part->radius, 0.1f) / 2,
        2 * part->strongest - 1,
        2 * s->rigid_share,
        logf((float)mini(p->part_count, 200)) / 3,
        logf((float)mini(p->binding->bone_count, 150) / 35),
    };
    _Static_assert(SN_COUNT(listed) == VERTEX_CUES, "the network takes every cue");
    memcpy(cues, listed, sizeof listed);
}

/* Beside the bones whose heat is here, those count that are near, that carry such bones, or that hold the part: a head
 * must not be crowded out by the joints of its face. */
static void score_bones(const sn_heat_survey *s, const subject *at) {
    const sn_binding *b = s->physique->binding;
    const float *broad = binding_row(b, s->broad, at->vertex);
    float whole = squaref(s->parts[at->part].strongest);
    bool passenger = s->physique->roles[at->part] == SN_PART_PASSENGER;
    memcpy(at->scores, broad, (size_t)b->bone_count * sizeof *broad);
    memcpy(at->carried, binding_row(b, s->sharp, at->vertex), (size_t)b->bone_count * sizeof *at->carried);
    for (int j = b->bone_count - 1; j >= 0; j--) {
        int parent = s->bones[j].parent;
        if (parent >= 0) {
            at->carried[parent] += at->carried[j];
            at->scores[parent] += 0.15f * at->scores[j];
        }
        at->scores[j] += 0.05f * squaref(at->least / at->costs[j]) +
                         0.2f * whole * binding_row(b, s->part_means, at->part)[j] +
                         (passenger ? 0.3f * binding_row(b, s->contacts, at->part)[j] : 0);
    }
}

static void choose_candidates(const sn_binding *b, const float *scores, sn_candidates *chosen) {
    int best[SN_CANDIDATES + 1] = {0};
    int count = 0;
    for (int j = 0; j < b->bone_count; j++) {
        if (!(scores[j] >= LEAST_SCORE))
            continue;
        int at = count;
        for (; at > 0 && scores[j] > scores[best[at - 1]]; at--)
            if (at <= SN_CANDIDATES)
                best[at] = best[at - 1];
        if (at <= SN_CANDIDATES)
            best[at] = j;
        count = mini(count + 1, SN_CANDIDATES + 1);
    }
    /* Of two that tie for the last place, as mirror images do, neither gets it. */
    if (count > SN_CANDIDATES) {
        float last = scores[best[--count]];
        while (count > 2 && scores[best[count - 1]] < 1.001f * last)
            count--;
    }
    chosen->count = count;
    memcpy(chosen->bones, best, (size_t)count * sizeof *best);
}

void sn_cues_describe(const sn_heat_survey *s, int vertex, float *scratch, sn_candidates *own) {
    const sn_binding *b = s->physique->binding;
    subject at = {vertex, s->physique->parts[vertex], 0, scratch, scratch + b->bone_count, scratch + 2 * b->bone_count};
    at.least = sn_bone_costs(s->physique, vertex, at.costs);
    score_bones(s, &at);
    for (int j = 0; j < b->bone_count; j++)
        at.scores[j] = physique_allows(s->physique, vertex, j) ? at.scores[j] : 0;
    choose_candidates(b, at.scores, own);
    float common[VERTEX_CUES];
    describe_vertex(s, &at, common);
    for (int k = 0; k < own->count; k++) {
        describe_pair(s, &at, own->bones[k], path_between(b, own->bones[0], own->bones[k]), own->cues[k]);
        memcpy(own->cues[k] + OWN_CUES + COMPARED_CUES, common, sizeof common);
    }
    for (int c = CUE_GIRTHS; c <= CUE_DISTANCE; c++) {
        float lowest = INFINITY;
        for (int k = 0; k < own->count; k++)
            lowest = minf(lowest, own->cues[k][c]);
        for (int k = 0; k < own->count; k++)
            own->cues[k][OWN_CUES + c - CUE_GIRTHS] = own->cues[k][c] - lowest;
    }
}
