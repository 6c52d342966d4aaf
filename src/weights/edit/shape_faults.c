#include "weights/edit/shape_faults.h"

#include "anatomy/role.h"
#include "anatomy/words.h"
#include "model/subtree.h"
#include "weights/edit/skinned.h"

#define RIGID_WEIGHT 0.9f      /* With less of the head's weight, skin is seen to bend. */
#define NOTICEABLE_SHARE 0.05f /* Of a piece's weight. */
#define LEG_SPREAD 12          /* Degrees. */

/* In radii of the skull. */
#define NECK_TOP 0.3f   /* Skin up to this far over the head's joint may be the neck's, */
#define NECK_WIDTH 0.8f /* where it lies this near to the neck's axis. */
#define FACE_REACH 1.4f /* Farther from the skull's middle lie hair and hats, which may bend. */

#define LEAST_FACE_WEIGHT 0.3f /* With less of the head's weight, skin is the neck's or the shoulders'. */
#define MOST_ON_UPPER_ARM 0.1f /* Of a torn prop's weight, against the lesser of its two ends. */
#define UPRIGHT_BEND 50        /* Degrees between the thighs and the trunk. With more it is no standing person. */
#define WEB_STRETCH 4          /* An edge that grows to this many times its length is drawn out, */
#define WEB_SLACK 0.005f       /* but for this share of the size, as a very short one is not seen. */

enum { TRUNK, LIMB_COUNT = 1 + SN_LIMBS }; /* A limb's number here is one more than in anatomy/role.h. */

typedef struct body {
    const sinew_model *model;
    const sn_skinned *s;
    float *areas; /* A point each. */
    /* A node each. */
    int *limbs;
    bool *outer; /* At or below an elbow or a knee. */
    int head;
    int uppers[SN_LIMBS], lowers[SN_LIMBS]; /* -1 for none. */
} body;

static vec3 place_of(const body *b, int node) { return affine_origin(&b->s->frame.worlds[node]); }

static void name_joints(body *b) {
    const sn_skinned *s = b->s;
    b->head = -1;
    for (int limb = 0; limb < SN_LIMBS; limb++)
        b->uppers[limb] = b->lowers[limb] = -1;
    for (int i = 0; i < s->node_count; i++) {
        int node = s->frame.order[i];
        int parent = s->parents[node];
        b->limbs[node] = parent < 0 ? TRUNK : b->limbs[parent];
        b->outer[node] = parent >= 0 && b->outer[parent];
        if (s->skins[s->vertex_skins[0]].joint_of[node] < 0)
            continue;
        sn_meaning m = sn_name_meaning(b->model->nodes[node].name);
        bool arm = m.word == SN_WORD_UPPER_ARM || m.word == SN_WORD_ARM;
        int limb = (arm ? SN_ARMS : SN_LEGS) + m.side;
        int own = b->limbs[node] - 1;
        if (m.helper)
            continue;
        if (m.word == SN_WORD_HEAD && b->head < 0 && parent >= 0) {
            b->head = node;
        } else if (own < 0 && (arm || m.word == SN_WORD_THIGH) && m.side >= 0 && b->uppers[limb] < 0) {
            b->uppers[limb] = node;
            b->limbs[node] = 1 + limb;
        } else if (own >= 0 && b->lowers[own] < 0 &&
                   (m.word == SN_WORD_FOREARM || m.word == SN_WORD_SHIN || m.word == SN_WORD_LEG)) {
            b->lowers[own] = node;
            b->outer[node] = true;
        }
    }
}

/* The face is the head's skin that lies round the skull and stands out from the neck. `shares` has an entry a vertex.
 */
static float measure_face(const body *b, const float *shares) {
    const sn_skinned *s = b->s;
    const sn_trimesh *mesh = &s->points.mesh;
    vec3 centre = v3(0, 0, 0);
    vec3 joint = place_of(b, b->head);
    float area = 0;
    float radius = 0;
    float bending = 0;
    for (int p = 0; p < mesh->vertex_count; p++)
        if (shares[s->first_twin[p]] > 0.5f && b->areas[p] > 0) {
            area += b->areas[p];
            centre = v3_lerp(centre, mesh->positions[p], b->areas[p] / area);
        }
    for (int p = 0; p < mesh->vertex_count && area > 0; p++)
        radius += shares[s->first_twin[p]] > 0.5f ? b->areas[p] / area * v3_distance(mesh->positions[p], centre) : 0;
    vec3 down = v3_unit_or(v3_sub(place_of(b, s->parents[b->head]), joint), v3_unit(v3_sub(joint, centre)));
    for (int p = 0; p < mesh->vertex_count && area > 0; p++) {
        vec3 out = v3_sub(mesh->positions[p], joint);
        float share = shares[s->first_twin[p]];
        float drop = v3_dot(out, down);
        bool on_neck = drop > -NECK_TOP * radius && v3_length(v3_reject(out, down)) < NECK_WIDTH * radius;
        if (share > LEAST_FACE_WEIGHT && share < RIGID_WEIGHT && !on_neck &&
            v3_distance(mesh->positions[p], centre) < FACE_REACH * radius)
            bending += b->areas[p] / area;
    }
    return minf(bending, 1);
}

typedef struct load {
    float all, uppers[LIMB_COUNT], outers[LIMB_COUNT];
} load;

/* A sleeve that reaches the trunk lies on the upper arm too. A prop skips it. */
static bool is_split(const load *piece) {
    for (int limb = 1 + SN_ARMS; limb < LIMB_COUNT; limb++) {
        float elsewhere = piece->all - piece->outers[limb] - piece->uppers[limb];
        if (minf(piece->outers[limb], elsewhere) > NOTICEABLE_SHARE * piece->all &&
            piece->uppers[limb] < MOST_ON_UPPER_ARM * minf(piece->outers[limb], elsewhere))
            return true;
    }
    return false;
}

static bool count_split_props(const body *b, sn_pool *pool, sinew_weight_check *check) {
    const sn_skinned *s = b->s;
    int count;
    int *pieces = sn_trimesh_parts(&s->points.mesh, pool, &count);
    load *loads = pieces ? SN_NEW(pool, load, count) : NULL;
    float total = 0;
    for (int p = 0; loads && p < s->points.mesh.vertex_count; p++) {
        sn_blend blend = {0};
        load *piece = &loads[pieces[p]];
        sn_skinned_add_vertex(s, s->first_twin[p], 1, &blend);
        for (int i = 0; i < blend.count; i++)
            (b->outer[blend.nodes[i]] ? piece->outers : piece->uppers)[b->limbs[blend.nodes[i]]] +=
                b->areas[p] * blend.weights[i];
        piece->all += blend.count > 0 ? b->areas[p] : 0;
        total += b->areas[p];
    }
    for (int i = 0; loads && i < count; i++)
        check->split_prop_count += loads[i].all < total / 2 && is_split(&loads[i]);
    return loads != NULL;
}

static void swing(const body *b, int node, vec3 from, vec3 to, affine *turns) {
    transform turn = {{0, 0, 0}, quat_between(from, to), {1, 1, 1}};
    turn.translation = v3_sub(place_of(b, node), quat_rotate(turn.rotation, place_of(b, node)));
    turns[node] = affine_from_transform(turn);
}

/* Raises a person's arms to the sides, and parts the legs a little. False for any other body. */
static bool spread_limbs(const body *b, affine *moves) {
    for (int limb = 0; limb < SN_LIMBS; limb++)
        if (b->lowers[limb] < 0)
            return false;
    vec3 hip = place_of(b, b->uppers[SN_LEGS]);
    vec3 hips = v3_lerp(hip, place_of(b, b->uppers[SN_LEGS + 1]), 0.5f);
    vec3 shoulders = v3_lerp(place_of(b, b->uppers[SN_ARMS]), place_of(b, b->uppers[SN_ARMS + 1]), 0.5f);
    vec3 knees = v3_lerp(place_of(b, b->lowers[SN_LEGS]), place_of(b, b->lowers[SN_LEGS + 1]), 0.5f);
    if (v3_angle(v3_sub(hips, knees), v3_sub(shoulders, hips)) > radiansf(UPRIGHT_BEND))
        return false;
    for (int node = 0; node < b->s->node_count; node++)
        moves[node] = affine_identity();
    for (int limb = 0; limb < SN_LIMBS; limb++) {
        vec3 joint = place_of(b, b->uppers[limb]);
        vec3 bone = v3_unit(v3_sub(place_of(b, b->lowers[limb]), joint));
        vec3 outward = v3_unit(v3_sub(joint, place_of(b, b->uppers[limb ^ 1])));
        swing(b, b->uppers[limb], bone, limb < SN_ARMS ? v3_madd(bone, outward, tanf(radiansf(LEG_SPREAD))) : outward,
              moves);
    }
    for (int i = 0; i < b->s->node_count; i++) {
        int node = b->s->frame.order[i];
        int parent = b->s->parents[node];
        if (parent >= 0)
            moves[node] = affine_mul(&moves[parent], &moves[node]);
    }
    /* A foot that hangs from the root would stay behind, and draw its ankle out. */
    for (int node = 0; node < b->s->node_count; node++) {
        sn_meaning m = b->limbs[node] == TRUNK && b->s->skins[b->s->vertex_skins[0]].joint_of[node] >= 0
                           ? sn_name_meaning(b->model->nodes[node].name)
                           : sn_name_meaning(NULL);
        if ((m.word == SN_WORD_FOOT || m.word == SN_WORD_TOE) && m.side >= 0)
            moves[node] = moves[b->lowers[SN_LEGS + m.side]];
    }
    return true;
}

static float measure_webbing(const sn_skinned *s, const affine *moves, vec3 *posed) {
    const sn_trimesh *mesh = &s->points.mesh;
    sn_trimesh spread = {mesh->vertex_count, mesh->triangle_count, posed, mesh->triangles};
    double all = 0;
    double webs = 0;
    for (int p = 0; p < mesh->vertex_count; p++)
        posed[p] = sn_skinned_pose_vertex(s, s->first_twin[p], moves);
    for (int t = 0; t < mesh->triangle_count; t++) {
        bool drawn = false;
        for (int c = 0; c < 3; c++) {
            uint32_t from = mesh->triangles[t][c];
            uint32_t to = mesh->triangles[t][(c + 1) % 3];
            drawn |= v3_distance(posed[from], posed[to]) >
                     WEB_STRETCH * v3_distance(mesh->positions[from], mesh->positions[to]) + WEB_SLACK * s->size;
        }
        float area = v3_length(v3_scale(trimesh_cross(&spread, t), 1 / s->size));
        all += area;
        webs += drawn ? area : 0;
    }
    return all > 0 ? (float)(webs / all) : 0;
}

static void warn(const sinew_model *model, const sinew_weight_check *check, sinew_report *report) {
    const char *label = sn_model_label(model);
    if (check->bending_face > SINEW_MOST_BENDING_FACE)
        sn_warn_doubtful(report, "%s: %d%% of the head bends with the neck; pin it to the head's joint", label,
                         (int)(100 * check->bending_face + 0.5f));
    if (check->split_prop_count > 0)
        sn_warn_doubtful(
            report, "%s: %d %s carried by an arm and by another part of the body at once; pin each prop to one joint",
            label, check->split_prop_count, check->split_prop_count > 1 ? "pieces are" : "piece is");
    if (check->webbing > SINEW_MOST_WEBBING)
        sn_warn_doubtful(report,
                         "%s: with the arms raised, %d%% of the surface is drawn out into webs; a limb is fused "
                         "to the body or a garment, or a joint is misplaced",
                         label, (int)(100 * check->webbing + 0.5f));
}

bool sn_find_shape_faults(const sinew_model *model, const sn_skinned *s, sn_pool *pool, sinew_weight_check *check,
                          sinew_report *report) {
    const sn_trimesh *mesh = &s->points.mesh;
    body b = {.model = model,
              .s = s,
              .areas = SN_NEW(pool, float, mesh->vertex_count),
              .limbs = SN_NEW(pool, int, s->node_count),
              .outer = SN_NEW(pool, bool, s->node_count)};
    bool *under_head = SN_NEW(pool, bool, s->node_count);
    float *shares = SN_RAW(pool, float, s->surface.vertex_count);
    affine *moves = SN_RAW(pool, affine, s->node_count);
    vec3 *posed = SN_RAW(pool, vec3, mesh->vertex_count);
    if (pool->failed)
        return false;
    for (int t = 0; t < mesh->triangle_count; t++) {
        float area = v3_length(v3_scale(trimesh_cross(mesh, t), 1 / s->size));
        for (int c = 0; c < 3; c++)
            b.areas[mesh->triangles[t][c]] += area;
    }
    name_joints(&b);
    bool person = spread_limbs(&b, moves);
    if (person)
        check->webbing = measure_webbing(s, moves, posed);
    /* An animal's head runs on into its neck, and artists let it bend. */
    if (person && b.head >= 0) {
        under_head[b.head] = true;
        sn_flag_descendants(model, &s->frame, under_head);
        sn_surface_carried(model, &s->surface, under_head, shares);
        check->bending_face = measure_face(&b, shares);
    }
    if (!count_split_props(&b, pool, check))
        return false;
    warn(model, check, report);
    return true;
}

sinew_status sn_warn_of_shape_faults(const sinew_model *model, sinew_report *report) {
    sinew_weight_check check = SINEW_WEIGHT_CHECK_INIT;
    sn_pool pool = sn_model_scratch(model);
    sn_skinned skinned;
    sinew_status status = sn_skinned_make(model, &pool, &skinned, report);
    if (status == SINEW_OK && !sn_find_shape_faults(model, &skinned, &pool, &check, report))
        status = SN_NO_MEMORY(report);
    sn_pool_release(&pool);
    return status;
}
