#include "weights/extra/extra_bones.h"

#include <assert.h>
#include <stdio.h>

#include "weights/extra/outfit.h"
#include "weights/helpers.h"

#define LEAST_OFF_MIDDLE 0.1f /* Of the skull's radius. What is nearer to the middle has no side. */
#define LEAST_TWIN_AREA 0.5f  /* The smaller of a pair, against the larger. */
#define SKULL_WEIGHT 0.9f     /* The skull is the skin that has this much of the head's weight, */
#define SKULL_HEIGHT 0.3f     /* and stands no more radii than this off the flesh, as hair would. */

int sn_outfit_find(const sn_outfit *o, sn_word word, int side) {
    for (int j = 0; j < o->binding->bone_count; j++) {
        const sn_meaning *m = &o->relief->meanings[j];
        if (o->binding->bones[j].active && !m->helper && m->word == word && (side < 0 || m->side == side))
            return j;
    }
    return -1;
}

static void spell(const char *name, int number, char full[SN_NAME_SIZE]) {
    snprintf(full, SN_NAME_SIZE, "%s%.0d", name, number);
}

bool sn_outfit_has_bone(const sn_outfit *o, const char *name, int number) {
    char full[SN_NAME_SIZE];
    spell(name, number, full);
    int node = sinew_model_find_node(o->binding->model, full);
    return node >= 0 && node < o->binding->node_count && o->binding->node_bones[node] >= 0;
}

int sn_outfit_add_bone(sn_outfit *o, const char *name, int number, int parent, vec3 head) {
    if (!SN_RESERVE(o->binding->pool, o->bones, o->bone_count + 1))
        return -1;
    sn_extra_bone *bone = &o->bones[o->bone_count];
    *bone = (sn_extra_bone){.parent = parent, .head = head};
    spell(name, number, bone->name);
    return o->binding->bone_count + o->bone_count++;
}

void sn_outfit_claim(sn_outfit *o, int vertex, int first_bone, int bone_count, float place, float amount) {
    assert(first_bone >= o->binding->bone_count && first_bone + bone_count <= o->binding->bone_count + o->bone_count);
    sn_claims *claims = &o->claims[vertex];
    float between = clampf(place - 0.5f, 0, (float)(bone_count - 1));
    float later = between - floorf(between);
    amount *= smoothstepf(0, 0.5f, place);
    for (int k = 0; k < 2; k++) {
        float weight = amount * (k ? later : 1 - later);
        if (weight > 0 && claims->count < SN_MOST_CLAIMS) {
            claims->bones[claims->count] = first_bone + (int)between + k;
            claims->weights[claims->count++] = weight;
        }
    }
}

void sn_pair_offer(const sn_outfit *o, sn_pair *pair, int candidate, float area, vec3 centre) {
    float leftward = v3_dot(v3_sub(centre, o->skull), o->left);
    int side = leftward < 0;
    if (fabsf(leftward) > LEAST_OFF_MIDDLE * o->skull_radius && area > pair->areas[side]) {
        pair->members[side] = candidate;
        pair->areas[side] = area;
        pair->centres[side] = centre;
    }
}

bool sn_pair_is_mirrored(const sn_outfit *o, const sn_pair *pair, float slack) {
    return minf(pair->areas[0], pair->areas[1]) > LEAST_TWIN_AREA * maxf(pair->areas[0], pair->areas[1]) &&
           v3_length(v3_reject(v3_sub(pair->centres[0], pair->centres[1]), o->left)) < slack * o->skull_radius;
}

static void measure_skull(sn_outfit *o, const bool *under_head) {
    const sn_binding *b = o->binding;
    float area = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int v = 0; v < b->proxy.mesh.vertex_count; v++) {
            for (int j = 0; pass == 0 && j < b->bone_count; j++)
                o->on_head[v] += under_head[j] ? binding_row(b, b->field, v)[j] : 0;
            if (o->on_head[v] < SKULL_WEIGHT || o->relief->heights[v] > SKULL_HEIGHT)
                continue;
            if (pass == 0) {
                area += outfit_area(o, v);
                o->skull = v3_lerp(o->skull, outfit_point(o, v), outfit_area(o, v) / area);
            } else {
                o->skull_radius += outfit_area(o, v) / area * v3_distance(outfit_point(o, v), o->skull);
            }
        }
    o->head = area > 0 ? o->head : -1;
}

/* A mesh named "LeftEye" must not be taken for the joint. */
static bool rename_namesake(const sn_binding *b, int node) {
    char name[SN_NAME_SIZE + 8];
    char **own = &b->model->nodes[node].name;
    snprintf(name, sizeof name, "%.63s_%s", *own, b->model->nodes[node].mesh >= 0 ? "mesh" : "old");
    sn_warn_repaired(b->report, "%s: the node \"%s\" is renamed \"%s\", as a joint has its name",
                     sn_model_label(b->model), *own, name);
    *own = sn_model_name(b->model, name);
    return *own != NULL;
}

/* Each new node has the axes of the body's bone that it hangs from. */
static sinew_status add_nodes(const sn_outfit *o) {
    sn_binding *b = o->binding;
    int first = b->bone_count;
    affine *worlds = SN_RAW(b->pool, affine, o->bone_count);
    if (!worlds || !SN_RESERVE(b->pool, b->bones, first + o->bone_count))
        return SN_NO_MEMORY(b->report);
    for (int i = 0; i < o->bone_count; i++) {
        const sn_extra_bone *bone = &o->bones[i];
        assert(bone->parent < first + i);
        int parent = b->bones[bone->parent].node;
        const affine *above = bone->parent < first ? &b->frame->worlds[parent] : &worlds[bone->parent - first];
        affine inverse;
        sn_affine_invert(above, &inverse);
        int namesake = sinew_model_find_node(b->model, bone->name);
        if (namesake >= 0 && !rename_namesake(b, namesake))
            return SN_NO_MEMORY(b->report);
        sn_node *node = sn_model_new_node(b->model, bone->name, parent);
        if (!node)
            return SN_NO_MEMORY(b->report);
        node->local.translation = affine_point(&inverse, v3_madd(b->origin, bone->head, b->size));
        affine local = affine_from_transform(node->local);
        worlds[i] = affine_mul(above, &local);
        b->bones[b->bone_count++] = (sn_bone){.node = b->model->node_count - 1,
                                              .parent = bone->parent,
                                              .head = bone->head,
                                              .tail = bone->head,
                                              .active = true};
        SN_TRY(sn_join_skins(b, b->model->node_count - 1, &worlds[i], parent));
    }
    return SINEW_OK;
}

static sinew_status commit(const sn_outfit *o) {
    sn_binding *b = o->binding;
    const float *former = b->field;
    int former_count = b->bone_count;
    SN_TRY(add_nodes(o));
    SN_TRY(sn_field_make(b, &b->field));
    for (int v = 0; v < b->proxy.mesh.vertex_count; v++) {
        const sn_claims *claims = &o->claims[v];
        float *row = binding_row(b, b->field, v);
        float left = 1;
        for (int k = 0; k < claims->count; k++) {
            row[claims->bones[k]] += claims->weights[k];
            left -= claims->weights[k];
        }
        for (int j = 0; j < former_count; j++)
            row[j] = maxf(left, 0) * former[(size_t)v * (size_t)former_count + (size_t)j];
    }
    return SINEW_OK;
}

sinew_status sn_add_extra_bones(sn_binding *b, vec3 up, vec3 forward) {
    if (!b->field)
        return SN_FAIL(b->report, SINEW_ERROR_ARGUMENT, "extra bones need a surface, and a method that solves on it");
    SN_TRY(sn_binding_relief(b));
    sn_outfit o = {.binding = b,
                   .relief = b->relief,
                   .up = up,
                   .forward = forward,
                   .left = v3_cross(up, forward),
                   .claims = SN_NEW(b->pool, sn_claims, b->proxy.mesh.vertex_count),
                   .on_head = SN_NEW(b->pool, float, b->proxy.mesh.vertex_count)};
    bool *under_head = SN_NEW(b->pool, bool, b->bone_count);
    if (b->pool->failed)
        return SN_NO_MEMORY(b->report);
    o.head = sn_outfit_find(&o, SN_WORD_HEAD, -1);
    if (o.head >= 0) {
        sn_flag_subtree(b, o.head, under_head);
        measure_skull(&o, under_head);
    }
    if ((o.head >= 0 && !(sn_outfit_add_eyes(&o) && sn_outfit_add_ears(&o) && sn_outfit_add_hanging(&o))) ||
        !sn_outfit_add_skirt(&o))
        return SN_NO_MEMORY(b->report);
    if (o.bone_count > 0)
        return commit(&o);
    sn_warn_missing(b->report,
                    "%s: no extra bones are added, as it shows no long hair or ears, skirt, cape, scarf or separate "
                    "eyes, or its skeleton has them already",
                    sn_model_label(b->model));
    return SINEW_OK;
}
