/* The trunk is what joins the limbs. Names only settle what the tree leaves open. */
#include "motion/roles/tree.h"

typedef struct trunk {
    const sn_role_tree *tree;
    int *roles;
    vec3 hips, feet, shoulders; /* Each halfway between the sides. */
    vec3 left;
    float leg, width;
    int fork, arm_fork; /* What all four limbs hang from, and what the arms do. */
} trunk;

static int upper_joint(const trunk *t, int limb) { return t->roles[role_limb(limb, SN_UPPER)]; }

static bool is_central(const trunk *t, int bone) {
    return t->tree->bones[bone].name.side < 0 &&
           fabsf(v3_dot(v3_sub(t->tree->places[bone], t->shoulders), t->left)) < 0.3f * t->width;
}

static bool carries_limb(const trunk *t, int bone) {
    for (int limb = 0; limb < SN_LIMBS; limb++)
        if (sn_bone_is_under(t->tree, upper_joint(t, limb), bone) ||
            sn_bone_is_under(t->tree, bone, upper_joint(t, limb)))
            return true;
    return false;
}

/* The topmost bone with this word, preferring one that deforms and is no helper. */
static int find_named(const sn_role_tree *tree, sn_word word, int side) {
    int best = -1, best_rank = -1;
    for (int i = 0; i < tree->count; i++) {
        const sn_role_bone *bone = &tree->bones[tree->order[i]];
        int rank = 2 * bone->deforms + !bone->name.helper;
        if (bone->usable && bone->name.word == word && bone->name.side == side && rank > maxi(best_rank, 0)) {
            best = tree->order[i];
            best_rank = rank;
        }
    }
    return best;
}

/* The central branch under `from`, and beside those with limbs, that leads furthest in a direction. */
static int furthest_branch(const trunk *t, int from, vec3 direction, vec3 beyond) {
    const sn_role_tree *tree = t->tree;
    int best = -1;
    float furthest = v3_dot(beyond, direction);
    for (int bone = 0; bone < tree->count; bone++) {
        float distance = v3_dot(tree->bones[bone].tip, direction);
        if (tree->bones[bone].live && distance > furthest && is_central(t, bone) &&
            sn_bone_is_under(tree, bone, from) && !carries_limb(t, bone)) {
            best = bone;
            furthest = distance;
        }
    }
    return best;
}

/* With a skin, the head is the heaviest bone on the way up; without, the first to fork or else the last. */
static int head_by_shape(const trunk *t, sinew_body body, int chest) {
    const sn_role_tree *tree = t->tree;
    int end = furthest_branch(t, chest, v3_sub(t->shoulders, t->hips), t->shoulders), head = end;
    if (end >= 0 && !tree->skinned && tree->bones[end].first_child < 0 && !carries_limb(t, tree->bones[end].parent))
        head = tree->bones[end].parent;
    for (int bone = end; bone >= 0 && bone != chest && !carries_limb(t, bone); bone = tree->bones[bone].parent) {
        bool first = carries_limb(t, tree->bones[bone].parent);
        if (tree->skinned
                ? tree->bones[bone].mass * (first ? 0.3f : 1) >
                      tree->bones[head].mass * (head == end && !first && body == SINEW_BODY_HUMANOID ? 0.15f : 1)
                : sn_live_children(tree, bone) > 1)
            head = bone;
    }
    return head;
}

/* Rigify and its like hang the limbs from controls, beside a spine that deforms. Returns that spine's chest. */
static int detached_chest(const trunk *t, int *hips) {
    const sn_role_tree *tree = t->tree;
    for (int bone = t->arm_fork; bone >= 0 && bone != t->fork; bone = tree->bones[bone].parent)
        if (tree->bones[bone].deforms)
            return -1;
    if (!tree->skinned || (t->fork >= 0 && tree->bones[t->fork].deforms) || (t->fork >= 0 && t->fork == t->arm_fork))
        return -1;
    vec3 along = v3_sub(t->shoulders, t->hips);
    int chest = -1, longest = 1;
    for (int bone = 0; bone < tree->count; bone++) {
        sn_word word = tree->bones[bone].name.word;
        if (!tree->bones[bone].deforms || !is_central(t, bone) || (word != SN_WORD_NONE && word != SN_WORD_SPINE) ||
            v3_dot(v3_sub(tree->places[bone], t->shoulders), along) > 0)
            continue;
        int top = bone, length = 1;
        for (; tree->bones[top].parent >= 0 && tree->bones[tree->bones[top].parent].deforms; length++)
            top = tree->bones[top].parent;
        if (length > longest && v3_dot(v3_sub(tree->places[bone], tree->places[top]), along) > 0) {
            longest = length;
            chest = bone;
            *hips = top;
        }
    }
    return chest;
}

static int nearest_ancestor(const sn_role_tree *tree, int bone, int below, vec3 place) {
    int best = -1;
    for (; bone >= 0 && bone != below; bone = tree->bones[bone].parent)
        if (best < 0 || v3_distance(tree->places[bone], place) <= v3_distance(tree->places[best], place))
            best = bone;
    return best;
}

static int find_hips(const trunk *t) {
    const sn_role_tree *tree = t->tree;
    float distance = t->fork < 0 ? INFINITY : v3_distance(tree->places[t->fork], t->hips);
    if (distance > 1.5f * maxf(t->leg, t->width) || distance > v3_distance(tree->places[t->fork], t->feet)) {
        /* The limbs hang from a root on the floor. */
        int top = t->arm_fork != t->fork ? t->arm_fork : t->roles[SN_HEAD];
        int hips = nearest_ancestor(tree, top, t->fork, t->hips);
        return hips >= 0 ? hips : t->fork;
    }
    /* 3ds Max's Biped hangs the legs from the spine. */
    int parent = tree->bones[t->fork].parent;
    bool biped = parent >= 0 && tree->bones[t->fork].name.word == SN_WORD_SPINE &&
                 tree->bones[parent].name.word == SN_WORD_PELVIS;
    return biped ? parent : t->fork;
}

static int find_chest(const trunk *t, int hips) {
    const sn_role_tree *tree = t->tree;
    int chest = t->arm_fork, head = t->roles[SN_HEAD];
    while (chest >= 0 && (tree->bones[chest].name.word == SN_WORD_NECK || chest == head))
        chest = tree->bones[chest].parent;
    if (chest != hips && sn_bone_is_under(tree, chest, hips))
        return chest;
    return head != hips && sn_bone_is_under(tree, head, hips)
               ? nearest_ancestor(tree, tree->bones[head].parent, hips, t->shoulders)
               : -1;
}

static void name_spine(const trunk *t, int hips, int chest) {
    int path[SN_LONGEST_PATH], count = 0;
    for (int bone = chest; bone >= 0 && bone != hips && count < SN_LONGEST_PATH; bone = t->tree->bones[bone].parent)
        if (bone == chest || !t->tree->bones[bone].name.helper)
            path[count++] = bone;
    t->roles[SN_SPINE] = count > 0 ? path[count - 1] : -1;
    t->roles[SN_CHEST] = count > 1 ? path[(count - 1) / 2] : -1;
    t->roles[SN_UPPER_CHEST] = count > 2 ? path[0] : -1;
}

static int find_neck(const trunk *t, int chest) {
    const sn_role_tree *tree = t->tree;
    int neck = -1, head = t->roles[SN_HEAD];
    for (int bone = head < 0 ? -1 : tree->bones[head].parent; bone >= 0; bone = tree->bones[bone].parent) {
        const sn_role_bone *b = &tree->bones[bone];
        if (sn_bone_is_under(tree, chest, bone) || (b->name.word != SN_WORD_NECK && carries_limb(t, bone)))
            break;
        if (b->deforms || (neck < 0 && b->name.word == SN_WORD_NECK))
            neck = bone;
    }
    return neck;
}

static int find_shoulder(const trunk *t, int side) {
    const sn_role_tree *tree = t->tree;
    int arm = upper_joint(t, SN_ARMS + side), best = -1, best_rank = 0;
    for (int bone = tree->bones[arm].parent; bone >= 0 && bone != t->arm_fork; bone = tree->bones[bone].parent) {
        const sn_role_bone *b = &tree->bones[bone];
        int rank = (b->name.word == SN_WORD_CLAVICLE ? 4 : b->name.word == SN_WORD_SHOULDER ? 2 : 0) + b->deforms;
        if (rank > best_rank && v3_distance(tree->places[bone], tree->places[arm]) > 0) {
            best = bone;
            best_rank = rank;
        }
    }
    /* A collar bone that deforms may lie beside the arm. */
    for (sn_word word = SN_WORD_CLAVICLE; word <= SN_WORD_SHOULDER && (best < 0 || !tree->bones[best].deforms);
         word++) {
        int named = find_named(tree, word, side);
        if (tree->skinned && named >= 0 && tree->bones[named].deforms && !sn_bone_is_under(tree, named, arm))
            best = named;
    }
    return best;
}

static int find_root(const sn_role_tree *tree, int hips) {
    int parent = hips < 0 ? -1 : tree->bones[hips].parent;
    for (int bone = parent; bone >= 0; bone = tree->bones[bone].parent)
        if (tree->bones[bone].name.word == SN_WORD_ROOT)
            return bone;
    return parent;
}

static int find_tail(const trunk *t, sinew_body body) {
    const sn_role_tree *tree = t->tree;
    int tail = find_named(tree, SN_WORD_TAIL, -1);
    if (tail >= 0 || body != SINEW_BODY_QUADRUPED)
        return tail >= 0 && !carries_limb(t, tail) ? tail : -1;
    tail = furthest_branch(t, t->fork, v3_sub(t->hips, t->shoulders), t->hips);
    while (tail >= 0 && !carries_limb(t, tree->bones[tail].parent))
        tail = tree->bones[tail].parent;
    return tail;
}

void sn_find_trunk(const sn_role_tree *tree, sinew_body body, int *roles) {
    roles[SN_HEAD] = find_named(tree, SN_WORD_HEAD, -1);
    if (body == SINEW_BODY_OTHER) {
        roles[SN_HIPS] = find_named(tree, SN_WORD_PELVIS, -1);
        roles[SN_NECK] = find_named(tree, SN_WORD_NECK, -1);
        return;
    }
    trunk t = {.tree = tree, .roles = roles};
    t.hips = sn_pair_centre(tree, roles, SN_LEGS, SN_UPPER);
    t.feet = sn_feet_centre(tree, roles);
    t.shoulders = sn_pair_centre(tree, roles, SN_ARMS, SN_UPPER);
    t.left = v3_sub(tree->places[upper_joint(&t, SN_ARMS)], tree->places[upper_joint(&t, SN_ARMS + 1)]);
    t.width = v3_length(t.left);
    t.left = v3_unit(t.left);
    t.leg = v3_distance(t.hips, t.feet);
    t.arm_fork = sn_common_ancestor(tree, upper_joint(&t, SN_ARMS), upper_joint(&t, SN_ARMS + 1));
    t.fork = sn_common_ancestor(tree, t.arm_fork, sn_common_ancestor(tree, upper_joint(&t, 0), upper_joint(&t, 1)));

    int hips = -1, chest = detached_chest(&t, &hips);
    if (roles[SN_HEAD] < 0)
        roles[SN_HEAD] =
            head_by_shape(&t, body, chest >= 0 && tree->bones[chest].first_child >= 0 ? chest : t.arm_fork);
    if (chest < 0) {
        hips = find_hips(&t);
        chest = find_chest(&t, hips);
    }
    roles[SN_HIPS] = hips;
    name_spine(&t, hips, chest);
    roles[SN_NECK] = find_neck(&t, chest < 0 ? hips : chest);
    roles[SN_ROOT] = find_root(tree, hips);
    roles[SN_TAIL] = find_tail(&t, body);
    for (int side = 0; side < 2; side++)
        roles[role_shoulder(side)] = find_shoulder(&t, side);
}
