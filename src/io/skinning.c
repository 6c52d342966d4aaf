#include "io/skinning.h"

enum { MOST_INFLUENCES = 16 };

/* Each is one more than an index, so that zero means none. */
typedef struct sn_joint_use {
    int first_skin, last_skin;
    int bone, joint; /* Among those of the mesh and the skin in hand. */
} joint_use;

/* The strongest influences on each of the file's vertices. */
typedef struct slots {
    int width;
    uint16_t *joints;
    float *weights;
} slots;

static bool matrices_agree(const affine *a, const affine *b) {
    float apart = 0, size = 0;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            apart = maxf(apart, fabsf(a->m[row][column] - b->m[row][column]));
            size = maxf(size, fabsf(a->m[row][column]));
        }
    }
    return apart <= 1e-5f * size;
}

static bool suits(const sn_skin_set *set, int index, const sn_skinning *given) {
    const sn_skin *skin = &set->model->skins[index];
    for (int j = 0; j < skin->joint_count; j++) {
        int bone = set->uses[skin->joints[j]].bone - 1;
        if (bone >= 0 && !matrices_agree(&skin->inverse_binds[j], &given->bones[bone].inverse_bind))
            return false;
    }
    return true;
}

/* The first or the latest skin of a bone that has been in one; or -1. */
static int find_skin(const sn_skin_set *set, const sn_skinning *given) {
    for (int b = 0; b < given->bone_count; b++) {
        const joint_use *use = &set->uses[given->bones[b].node];
        if (use->first_skin)
            return suits(set, use->first_skin - 1, given)  ? use->first_skin - 1
                   : suits(set, use->last_skin - 1, given) ? use->last_skin - 1
                                                           : -1;
    }
    return -1;
}

static sinew_status add_joint(sn_skin_set *set, int index, sn_file_bone bone) {
    sn_skin *skin = &set->model->skins[index];
    if (skin->joint_count == SN_MOST_JOINTS)
        return SN_FAIL(set->report, SINEW_ERROR_LIMIT, "a skin has more joints than the limit of %d", SN_MOST_JOINTS);
    if (!SN_RESERVE(&set->model->pool, skin->joints, skin->joint_count + 1) ||
        !SN_RESERVE(&set->model->pool, skin->inverse_binds, skin->joint_count + 1))
        return SN_NO_MEMORY(set->report);
    skin->joints[skin->joint_count] = bone.node;
    skin->inverse_binds[skin->joint_count++] = bone.inverse_bind;
    return SINEW_OK;
}

/* Leaves the place of each bone in the skin among the uses. */
static sinew_status enter_bones(sn_skin_set *set, const sn_skinning *given, int *index) {
    sinew_model *model = set->model;
    for (int b = given->bone_count; b-- > 0;) {
        set->uses[given->bones[b].node].bone = b + 1;
        set->uses[given->bones[b].node].joint = 0;
    }
    SN_TRY(sn_spend(set->allowance, 2.0 * mini(model->node_count, SN_MOST_JOINTS), set->report));
    if ((*index = find_skin(set, given)) < 0) {
        if (!sn_model_new_skin(model, NULL, 0))
            return SN_NO_MEMORY(set->report);
        *index = model->skin_count - 1;
    }
    const sn_skin *skin = &model->skins[*index];
    for (int j = 0; j < skin->joint_count; j++)
        set->uses[skin->joints[j]].joint = j + 1;
    for (int b = 0; b < given->bone_count; b++) {
        joint_use *use = &set->uses[given->bones[b].node];
        if (!use->joint) {
            SN_TRY(add_joint(set, *index, given->bones[b]));
            use->joint = skin->joint_count;
        }
        use->bone = 0;
        use->last_skin = *index + 1;
        use->first_skin = use->first_skin ? use->first_skin : use->last_skin;
    }
    return SINEW_OK;
}

static int count_slots(const sn_skin_set *set, const sn_skinning *given, sn_pool *pool) {
    int *counts = SN_NEW(pool, int, given->vertex_count), most = 1;
    for (int i = 0; counts && i < given->influence_count; i++)
        if (given->influences[i].weight > 0)
            most = maxi(most, ++counts[given->influences[i].vertex]);
    if (most > MOST_INFLUENCES)
        sn_warn_dropped(set->report, "%s: vertices keep only their %d strongest influences", set->source->path,
                        MOST_INFLUENCES);
    return mini(most, MOST_INFLUENCES);
}

/* Keeps the slots in order, strongest first. A joint that comes twice gets the sum. */
static void insert(uint16_t *joints, float *weights, int width, int joint, float weight) {
    int slot = 0;
    while (slot + 1 < width && weights[slot] > 0 && joints[slot] != joint)
        slot++;
    weight += joints[slot] == joint ? weights[slot] : 0;
    if (weight <= weights[slot])
        return;
    for (; slot > 0 && weights[slot - 1] < weight; slot--) {
        joints[slot] = joints[slot - 1];
        weights[slot] = weights[slot - 1];
    }
    joints[slot] = (uint16_t)joint;
    weights[slot] = weight;
}

static sinew_status fill_slots(const sn_skin_set *set, const sn_skinning *given, sn_pool *pool, slots *s) {
    s->width = count_slots(set, given, pool);
    /* Once here and once in the model, with some to spare for the copies at seams. */
    SN_TRY(sn_spend(set->allowance, 3.0 * given->vertex_count * s->width * (sizeof *s->joints + sizeof *s->weights),
                    set->report));
    s->joints = SN_NEW(pool, uint16_t, (size_t)given->vertex_count * s->width);
    s->weights = SN_NEW(pool, float, (size_t)given->vertex_count * s->width);
    bool *regular = SN_NEW(pool, bool, given->bone_count);
    if (pool->failed)
        return SN_NO_MEMORY(set->report);
    for (int i = 0; i < given->influence_count; i++) {
        sn_influence influence = given->influences[i];
        const sn_file_bone *bone = &given->bones[influence.bone];
        affine unused;
        if (!(influence.weight > 0))
            continue;
        if (!regular[influence.bone] && !(regular[influence.bone] = sn_affine_invert(&bone->inverse_bind, &unused)))
            return SN_FAIL(set->report, SINEW_ERROR_INPUT, "the bind matrix of the bone \"%s\" is singular",
                           set->model->nodes[bone->node].name ? set->model->nodes[bone->node].name : "");
        size_t first = (size_t)influence.vertex * s->width;
        /* The bound keeps any sum of them finite. */
        insert(s->joints + first, s->weights + first, s->width, set->uses[bone->node].joint - 1,
               minf(influence.weight, 1e20f));
    }
    return SINEW_OK;
}

/* glTF has no unweighted vertex. */
static sinew_status add_still_joint(sn_skin_set *set, int node, int skin, int *joint) {
    if (!sn_model_new_node(set->model, "Unweighted", node))
        return SN_NO_MEMORY(set->report);
    sn_warn_repaired(set->report, "%s: vertices without weights are bound to a new joint, \"Unweighted\"",
                     set->source->path);
    *joint = set->model->skins[skin].joint_count;
    return add_joint(set, skin, (sn_file_bone){set->model->node_count - 1, affine_identity()});
}

static sinew_status normalise(sn_skin_set *set, int node, int skin, int vertex_count, const slots *s) {
    int still = -1;
    for (size_t first = 0; first < (size_t)vertex_count * s->width; first += s->width) {
        float *weights = s->weights + first;
        double sum = 0;
        for (int k = 0; k < s->width; k++)
            sum += weights[k];
        if (sum == 0 && still < 0)
            SN_TRY(add_still_joint(set, node, skin, &still));
        if (sum == 0) {
            s->joints[first] = (uint16_t)still;
            sum = weights[0] = 1;
        }
        for (int k = 0; k < s->width; k++)
            weights[k] = (float)(weights[k] / sum);
    }
    return SINEW_OK;
}

static bool give_weights(sn_pool *pool, sn_primitive *p, const int *origins, const slots *s) {
    size_t width = (size_t)(p->influence_count = s->width);
    p->joints = SN_RAW(pool, uint16_t, p->vertex_count * width);
    p->weights = SN_RAW(pool, float, p->vertex_count *width);
    if (!p->joints || !p->weights)
        return false;
    for (size_t v = 0; v < (size_t)p->vertex_count; v++) {
        memcpy(p->joints + v * width, s->joints + origins[v] * width, width * sizeof *p->joints);
        memcpy(p->weights + v * width, s->weights + origins[v] * width, width * sizeof *p->weights);
    }
    return true;
}

static sinew_status skin_node(sn_skin_set *set, int node, const sn_skinning *given, sn_pool *pool) {
    sinew_model *model = set->model;
    int skin;
    slots s;
    SN_TRY(enter_bones(set, given, &skin));
    SN_TRY(fill_slots(set, given, pool, &s));
    SN_TRY(normalise(set, node, skin, given->vertex_count, &s));
    sn_mesh *mesh = &model->meshes[model->nodes[node].mesh];
    for (int p = 0; p < mesh->primitive_count; p++) {
        if (!give_weights(&model->pool, &mesh->primitives[p], given->origins[p], &s))
            return SN_NO_MEMORY(set->report);
    }
    model->nodes[node].skin = skin;
    return SINEW_OK;
}

sinew_status sn_skin_node(sn_skin_set *set, int node, const sn_skinning *skinning) {
    if (skinning->bone_count == 0)
        return SINEW_OK;
    if (!SN_RESERVE(set->source->scratch, set->uses, set->model->node_count))
        return SN_NO_MEMORY(set->report);
    sn_pool pool = sn_model_scratch(set->model);
    sinew_status status = skin_node(set, node, skinning, &pool);
    sn_pool_release(&pool);
    return status;
}
