/* Hair hangs from the skull; a cape or a scarf is a thin sheet that hangs from the neck. Each is a separate part, or an
 * outgrowth of the body's own surface. */
#include <stdio.h>

#include "weights/extra/outfit.h"

/* Of the size. */
#define LEAST_HAIR 0.06f  /* From the head's joint down. */
#define LEAST_CLOTH 0.15f /* From the neck down. */
#define THICKEST_CLOTH 0.025f
#define COLLAR 0.1f             /* Cloth comes this near to the neck's joint. */
#define THICKEST_PROBE 0.15f    /* A ray that meets nothing this near has left an open sheet. */
#define LEAST_CAPE_SPREAD 0.04f /* A cape's mean distance to either side. What is narrower is a scarf. */
#define CLOTH_TOP 0.03f         /* Cloth swings from this far below the neck's joint. */

#define LOOSE_HEIGHT 0.15f /* In radii of the flesh: what stands off farther is not skin-tight. */
#define LEAST_LOOSE 0.1f   /* Of a piece's area, for it to swing at all. */
#define LEAST_THIN 0.6f    /* Of cloth's area. A backpack has less. */
#define HAIR_ROOT 2.3f     /* In radii of the skull: hair comes this near to its middle, */
#define HAIR_WEIGHT 0.9f   /* and has this much of the head's weight there. */
#define UPRIGHT_HEAD 45    /* Degrees between up and the way from the chest to the skull. */

typedef enum kind { NOTHING, HAIR, CAPE, SCARF } kind;

typedef struct piece {
    float area, thin_area, loose_area; /* The last stands off the flesh. */
    float bottom, to_neck, to_skull;
    float behind, spread; /* Sums by area, of the way back from the neck, and to either side. */
    bool on_skull;
} piece;

/* Numbers each vertex's part where no bone of the trunk or the limbs runs through it; or else its outgrowth, after the
 * parts; or -1. */
static int *find_pieces(const sn_outfit *o) {
    const sn_physique *p = o->relief->physique;
    sn_binding *b = o->binding;
    int *pieces = sn_relief_outgrowths(o->relief, b->pool);
    bool *worn = SN_NEW(b->pool, bool, p->part_count);
    if (!pieces || !worn)
        return NULL;
    for (int j = 0; j < b->bone_count; j++) {
        sn_word word = o->relief->meanings[j].word;
        for (int i = 0; b->bones[j].active && word != SN_WORD_HEAD && word != SN_WORD_NECK && i < SN_WRAPS; i++)
            if (p->stations[j][SN_STATIONS / 2].wraps[i] >= 0 && word != SN_WORD_CLAVICLE && word != SN_WORD_SHOULDER)
                worn[p->stations[j][SN_STATIONS / 2].wraps[i]] = true;
    }
    for (int v = 0; v < b->proxy.mesh.vertex_count; v++)
        pieces[v] = !worn[p->parts[v]] ? p->parts[v] : pieces[v] < 0 ? -1 : p->part_count + pieces[v];
    return pieces;
}

typedef struct own_part {
    const sn_physique *physique;
    int part;
} own_part;

static bool is_in_part(const void *context, int triangle) {
    const own_part *own = context;
    return physique_part_of(own->physique, triangle) == own->part;
}

bool sn_outfit_is_thin(const sn_outfit *o, int vertex, float thickness) {
    const sn_physique *p = o->relief->physique;
    own_part own = {p, p->parts[vertex]};
    sn_hit hit;
    return !sn_rays_cast(&o->binding->proxy.rays, outfit_point(o, vertex), v3_neg(p->normals[vertex]), 1e-4f,
                         THICKEST_PROBE, is_in_part, &own, &hit) ||
           hit.distance < thickness;
}

static void measure_pieces(const sn_outfit *o, const int *numbers, vec3 neck, piece *pieces) {
    for (int v = 0; v < o->binding->proxy.mesh.vertex_count; v++) {
        if (numbers[v] < 0 || o->claims[v].count > 0)
            continue;
        piece *own = &pieces[numbers[v]];
        vec3 out = v3_sub(outfit_point(o, v), neck);
        float area = outfit_area(o, v);
        float to_skull = v3_distance(outfit_point(o, v), o->skull);
        if (own->area == 0)
            own->bottom = own->to_neck = own->to_skull = INFINITY;
        own->area += area;
        own->thin_area += sn_outfit_is_thin(o, v, THICKEST_CLOTH) ? area : 0;
        own->loose_area += o->relief->heights[v] > LOOSE_HEIGHT ? area : 0;
        own->bottom = minf(own->bottom, outfit_level(o, v));
        own->to_neck = minf(own->to_neck, v3_length(out));
        own->to_skull = minf(own->to_skull, to_skull);
        own->behind -= area * v3_dot(out, o->forward);
        own->spread += area * fabsf(v3_dot(out, o->left));
        own->on_skull |= o->on_head[v] > HAIR_WEIGHT && to_skull < HAIR_ROOT * o->skull_radius;
    }
}

static kind classify(const sn_outfit *o, const piece *own, vec3 neck) {
    if (own->area == 0 || own->loose_area < LEAST_LOOSE * own->area)
        return NOTHING;
    if (own->on_skull && own->to_skull < HAIR_ROOT * o->skull_radius &&
        own->bottom < v3_dot(o->binding->bones[o->head].head, o->up) - LEAST_HAIR)
        return HAIR;
    if (own->to_neck > COLLAR || own->bottom > v3_dot(neck, o->up) - LEAST_CLOTH ||
        own->thin_area < LEAST_THIN * own->area)
        return NOTHING;
    return own->behind > 0 && own->spread > LEAST_CAPE_SPREAD * own->area ? CAPE : SCARF;
}

static bool add_kind(sn_outfit *o, const char *word, sn_curtain *curtain, int parent) {
    static const char *const places[SN_MOST_PANELS][2] = {{"Right", "Back"}, {"Right", "Front"}, {"", "Front"},
                                                          {"Left", "Front"}, {"Left", "Back"},   {"", "Back"}};
    char names[SN_MOST_PANELS][SN_NAME_SIZE / 2];
    static const float azimuths[SN_MOST_PANELS] = {-130, -60, 0, 60, 130, 180};
    for (int k = 0; k < SN_MOST_PANELS; k++) {
        snprintf(names[k], sizeof names[k], "%s%s%s", places[k][0], word, places[k][1]);
        curtain->panels[k] = (sn_panel){names[k], azimuths[k], parent, -1};
    }
    return sn_outfit_add_curtain(o, curtain);
}

bool sn_outfit_add_hanging(sn_outfit *o) {
    static const char *const words[] = {[HAIR] = "Hair", [CAPE] = "Cape", [SCARF] = "Scarf"};
    sn_binding *b = o->binding;
    int count = b->proxy.mesh.vertex_count;
    int part_count = o->relief->physique->part_count;
    int *numbers = find_pieces(o);
    piece *pieces = SN_NEW(b->pool, piece, (size_t)count + (size_t)part_count);
    float *holds = SN_RAW(b->pool, float, count);
    if (b->pool->failed)
        return false;
    int neck = sn_outfit_find(o, SN_WORD_NECK, -1);
    int chest = sn_bone_before(b, neck < 0 ? o->head : neck);
    vec3 collar = b->bones[neck < 0 ? o->head : neck].head;
    /* On an animal, what hangs below the head is its muzzle. */
    if (chest < 0 || v3_angle(v3_sub(o->skull, b->bones[chest].head), o->up) > radiansf(UPRIGHT_HEAD))
        return true;
    measure_pieces(o, numbers, collar, pieces);
    for (kind wanted = HAIR; wanted <= SCARF; wanted++) {
        for (int v = 0; v < count; v++) {
            bool belongs =
                numbers[v] >= 0 && o->claims[v].count == 0 && classify(o, &pieces[numbers[v]], collar) == wanted;
            /* An outgrowth stays with the body at its root, and a face may be one part with the hair round it. */
            float height = o->relief->heights[v];
            holds[v] = !belongs                          ? 0
                       : numbers[v] >= part_count        ? smoothstepf(1, 1.8f, height)
                       : o->relief->owners[v] == o->head ? smoothstepf(0.2f, 0.6f, height)
                                                         : 1;
        }
        vec3 top = wanted == HAIR ? o->skull : v3_madd(collar, o->up, -CLOTH_TOP);
        sn_curtain curtain = {.holds = holds,
                              .axis = top,
                              .top = v3_dot(top, o->up),
                              .least_drop = wanted == HAIR ? o->skull_radius + LEAST_HAIR / 2 : LEAST_CLOTH / 2};
        if (!add_kind(o, words[wanted], &curtain, wanted == HAIR ? o->head : chest))
            return false;
    }
    return true;
}
