/* Telling the joints that an animator steers from those that carry skin. In doubt a joint carries skin: many rigs
 * weight a foot to its IK target. */
#include "anatomy/traits.h"
#include "weights/bones.h"

static bool is_named(const sn_binding *b, int bone, sn_trait trait) {
    return sn_name_has_trait(b->model->nodes[b->bones[bone].node].name, trait);
}

bool sn_point_is_inside(const sn_binding *b, vec3 point) {
    enum { RAYS = 32 };
    int hits = 0, backs = 0;
    for (int i = 0; i < RAYS; i++) {
        /* A golden spiral over one side, and its mirror image. */
        int pair = i / 2;
        float x = ((float)pair + 0.5f) * 2 / RAYS, across = sqrtf(1 - x * x), turn = 2.399963f * (float)pair + 0.3f;
        vec3 direction = v3(i % 2 ? x : -x, across * cosf(turn), across * sinf(turn));
        sn_hit hit;
        if (sn_rays_cast(&b->proxy.rays, point, direction, 0, INFINITY, NULL, NULL, &hit)) {
            hits++;
            backs += v3_dot(trimesh_cross(&b->proxy.mesh, hit.triangle), direction) > 0;
        }
    }
    return hits == RAYS || 2 * backs > RAYS;
}

/* How far outside the surface a point is. */
static float clearance(const sn_binding *b, vec3 point) {
    sn_hit hit;
    if (sn_point_is_inside(b, point) || !sn_rays_closest(&b->proxy.rays, point, INFINITY, NULL, NULL, &hit))
        return 0;
    return hit.distance;
}

/* Whether the surface ends at about this point, seen from its middle: the soles, for a point on the floor. */
static bool is_at_an_end(const sn_binding *b, vec3 point) {
    vec3 low, high;
    sn_points_extent(b->proxy.mesh.positions, b->proxy.mesh.vertex_count, &low, &high);
    vec3 margin = v3_min(v3_sub(point, low), v3_sub(high, point)), sides = v3_sub(high, low);
    return margin.x < 0.1f * sides.x || margin.y < 0.1f * sides.y || margin.z < 0.1f * sides.z;
}

/* A joint above all the flesh, whose way to each child runs mostly through the air. */
static bool is_floor_root(const sn_binding *b, int j) {
    const sn_bone *bone = &b->bones[j];
    if ((bone->parent >= 0 && !b->bones[bone->parent].control) || sn_point_is_inside(b, bone->head))
        return false;
    int children = 0, fleshy = 0, below = 0, enclosed = 0;
    for (int k = j + 1; k < b->bone_count; k++) {
        if (below < 16 && sn_node_is_under(b->model, b->bones[k].node, bone->node)) {
            below++;
            enclosed += sn_point_is_inside(b, b->bones[k].head);
        }
        if (b->bones[k].parent != j || ++children > 16)
            continue;
        bool long_enough = v3_distance(bone->head, b->bones[k].head) > 0.02f;
        fleshy += long_enough && sn_point_is_inside(b, v3_lerp(bone->head, b->bones[k].head, 0.12f)) &&
                  sn_point_is_inside(b, v3_lerp(bone->head, b->bones[k].head, 0.4f));
    }
    /* Round a flat sheet no joint is enclosed; and a foot's target, with its toes, has few joints below it. */
    bool named = is_named(b, j, SN_TRAIT_ROOT);
    return children > 0 && enclosed > 0 && 2 * fleshy < children &&
           (named || (is_at_an_end(b, bone->head) && 2 * enclosed > below && 3 * below > mini(b->bone_count, 32)));
}

static bool is_named_control(const sn_binding *b, int j, bool has_deform_names) {
    if (is_named(b, j, SN_TRAIT_DEFORMS))
        return false;
    return is_named(b, j, SN_TRAIT_HANDLE) || is_named(b, j, SN_TRAIT_IK_TARGET) ||
           (has_deform_names && is_named(b, j, SN_TRAIT_MECHANISM));
}

/* Whether a joint with an ordinary name already does this one's work: it starts at the same place, or passes by. */
static bool is_doubled(const sn_binding *b, int j, bool has_deform_names) {
    const sn_bone *bone = &b->bones[j];
    vec3 middle = v3_lerp(bone->head, bone->tail, 0.5f);
    for (int k = 0; k < b->bone_count; k++) {
        const sn_bone *other = &b->bones[k];
        bool passes =
            !other->leaf && v3_distance(middle, bone_nearest(other, middle)) < 0.2f * v3_distance(middle, bone->head);
        if ((passes || v3_distance(other->head, bone->head) < 0.005f) && !other->control &&
            !is_named(b, k, SN_TRAIT_END) && !is_named_control(b, k, has_deform_names) &&
            !sn_node_is_under(b->model, other->node, bone->node))
            return true;
    }
    return false;
}

static bool is_control(const sn_binding *b, int j, bool has_deform_names) {
    const sn_bone *bone = &b->bones[j], *parent = bone->parent >= 0 ? &b->bones[bone->parent] : NULL;
    if (is_floor_root(b, j))
        return true;
    if (is_named_control(b, j, has_deform_names)) {
        if (has_deform_names || is_named(b, j, SN_TRAIT_POLE) || is_doubled(b, j, has_deform_names) ||
            clearance(b, bone->head) > 0.02f)
            return true;
        return parent && parent->control &&
               (is_named(b, j, SN_TRAIT_HANDLE) || is_named_control(b, bone->parent, has_deform_names));
    }
    if (parent && parent->control && ((bone->leaf && is_named(b, j, SN_TRAIT_END)) || is_named(b, j, SN_TRAIT_ROLL)))
        return true;
    /* A pole: far out in the air, and no continuation of a limb. */
    bool continues = parent && !parent->control && v3_distance(parent->tail, bone->head) < 1e-3f;
    return !continues && clearance(b, bone->head) > 0.06f &&
           clearance(b, v3_lerp(bone->head, bone->tail, 0.5f)) > 0.04f && clearance(b, bone->tail) > 0.04f;
}

void sn_find_controls(sn_binding *b) {
    int deform_names = 0;
    for (int j = 0; j < b->bone_count; j++)
        deform_names += is_named(b, j, SN_TRAIT_DEFORMS);
    for (int j = 0; j < b->bone_count; j++)
        b->bones[j].control = b->bones[j].helper || is_control(b, j, deform_names >= 4);

    /* Where "controls" would leave much of the skin with no bone near, the rig is bound to them. */
    int sampled = 0, stranded = 0;
    for (int v = 0; v < b->proxy.mesh.vertex_count; v += 1 + b->proxy.mesh.vertex_count / 256, sampled++) {
        vec3 point = b->proxy.mesh.positions[v];
        float nearest[2] = {INFINITY, INFINITY};
        for (const sn_bone *bone = b->bones; bone != SN_PAST(b->bones, b->bone_count); bone++)
            nearest[bone->control] = minf(nearest[bone->control], v3_distance(point, bone_nearest(bone, point)));
        stranded += nearest[false] > 3 * nearest[true] + 0.05f;
    }
    for (int j = 0; 4 * stranded > sampled && j < b->bone_count; j++)
        b->bones[j].control = b->bones[j].helper || is_floor_root(b, j);
}
