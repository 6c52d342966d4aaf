/* The chains of any creature that stands with +Y up, from how its joints are arranged. The axis is the way through the
 * tree from the tip of the tail to the head, and what branches off it is a limb. A limb that comes down to the floor is
 * a leg. Names settle what they can. */
#include <string.h>

#include "anatomy/traits.h"
#include "base/tree.h"
#include "motion/roles/tree.h"

enum { MOST_PARTS = 1024, MOST_BRANCHES = 96 }; /* Parts are compared in pairs. */

/* Shares of the skeleton's size. */
#define MIRROR_MISS 0.04f   /* How far a joint may be from its partner's mirror image. */
#define SHORTEST_LIMB 0.06f /* Anything shorter is a detail. */
#define SIDES_APART 0.2f    /* Joints that are named left and right tell the forward axis if they lie this far apart. */
#define HEAD_AHEAD 0.25f    /* Without them, a named head tells it if it lies this far from the middle. */
#define HEAD_BEHIND 0.05f   /* A head this far behind the middle shows that left and right are swapped. */
#define OFF_CENTRE 0.1f     /* A joint that ends this far to one side belongs to a limb. */
#define HEAD_LENGTH 0.25f   /* An unnamed head lies within this of the front. */
#define HEAD_LIMB 0.3f      /* What grows from the head and is shorter is an ear or a horn. */
#define HANGING_LEG 0.2f    /* The least length of a leg that has no partner. */

/* Shares of a branch's own length. */
#define STALK 0.2f        /* A fork within this of its start may be that of several legs, */
#define LIKE_LENGTH 0.55f /* if its prongs are this long. */
#define GROUNDED 0.3f     /* A leg comes this near to the lowest of the limbs. */
#define HANGING 0.5f      /* A limb that drops by this much hangs down. */
#define STANDING 0.6f     /* One that drops by this much can carry the body. */
#define SWEPT_BACK 0.4f   /* One that ends this far behind its start may be a folded wing. */
#define GIRDLE_BONE 0.08f /* A first bone this short only leads to the limb. */

/* Shares of the axis's length. */
#define LEG_DROP 0.1f          /* Legs hold the body higher than this, and fins do not. */
#define WING_SPAN 0.35f        /* The least length of an unnamed wing, */
#define FOLDED_WING_SPAN 0.25f /* and of one that is swept back. */
#define LEGLESS_CHEST 0.25f    /* Without legs, the hips lie at least this far behind the head. */
#define LYING_RISE 0.45f       /* A body without limbs whose ends differ more in height is a pole or a robot's arm. */

/* Shares of the legs' mean length. */
#define SHORTEST_LEG 0.45f
#define WING_OVER_LEG 1.15f /* An unnamed limb that is longer is a wing, and no arm. */

#define FAR_END 0.6f       /* Of a bone. A loose foot joins its leg beyond this. */
#define GIRDLE_SLOPE 0.35f /* A sine. In a limb that hangs, a first bone that drops by less only leads to it. */

/* A joint that moves skin. Its points have +Z forward, and the plane of symmetry at X = 0. */
typedef struct part {
    int bone, parent, tree;
    vec3 place, end;
    float reach; /* The longest way from it to a tip. */
    int next;    /* The child on that way, or -1. */
    bool lateral, winged;
    int station; /* Its index on the axis, or -1. */
} part;

typedef struct branch {
    int first, station; /* Its first part, and the station that it hangs from. */
    sn_chain_kind kind; /* SN_CHAIN_KINDS while unknown, or for no limb. */
    vec3 top, end;
    float length, low;
    float aside; /* The sum of its joints' X. */
    int count;
    bool leg_words, arm_words, appendage;
} branch;

typedef struct structure {
    const sn_role_tree *tree;
    part *parts;
    int count;
    int *order;            /* Parents first. */
    int *axis, axis_count; /* From the tail to the head. */
    float size, axis_length;
    branch branches[MOST_BRANCHES];
    int branch_count;
} structure;

static const sn_role_bone *bone_of(const structure *s, int index) { return &s->tree->bones[s->parts[index].bone]; }
static bool has_trait(const structure *s, int index, sn_trait trait) {
    return sn_name_has_trait(bone_of(s, index)->text, trait);
}

/* Each part's parent is its nearest ancestor that is a part. `above` has an int a bone. */
static void gather_parts(structure *s, int *above) {
    const sn_role_tree *tree = s->tree;
    int weighted = 0;
    for (int i = 0; i < tree->count; i++)
        weighted += tree->bones[i].mass > 0;
    for (int i = 0; i < tree->count; i++) {
        int index = tree->order[i];
        const sn_role_bone *bone = &tree->bones[index];
        above[index] = bone->parent < 0 || !bone->usable ? -1 : above[bone->parent];
        bool solid = weighted > 1 ? bone->mass > 0 : bone->deforms && bone->name.word != SN_WORD_ROOT && bone->text;
        if (!bone->usable || !solid || s->count == MOST_PARTS)
            continue;
        int parent = above[index];
        s->parts[s->count] = (part){.bone = index,
                                    .parent = parent,
                                    .tree = parent < 0 ? s->count : s->parts[parent].tree,
                                    .place = tree->places[index],
                                    .end = v3_madd(tree->places[index], bone->flesh, 2),
                                    .winged = sn_name_has_trait(bone->text, SN_TRAIT_WING),
                                    .next = -1,
                                    .station = -1};
        above[index] = s->count++;
    }
}

/* glTF's +Z, unless a named head lies clearly another way. */
static vec3 find_forward(const structure *s, vec3 middle) {
    vec3 sides[2] = {{0, 0, 0}, {0, 0, 0}};
    float counts[2] = {0, 0};
    vec3 ahead = v3(0, 0, 0);
    for (int i = 0; i < s->count; i++) {
        sn_meaning name = bone_of(s, i)->name;
        vec3 offset = v3_sub(s->parts[i].end, middle);
        if (name.side >= 0)
            sides[name.side] = v3_lerp(sides[name.side], offset, 1 / ++counts[name.side]);
        else if (name.word == SN_WORD_HEAD && v3_length2(ahead) == 0)
            ahead = v3(offset.x, 0, offset.z);
    }
    vec3 left = v3_scale(v3_sub(sides[SN_LEFT], sides[SN_RIGHT]), minf(counts[SN_LEFT], counts[SN_RIGHT]));
    left.y = 0;
    if (v3_length(left) > SIDES_APART * s->size) {
        vec3 across = sn_nearest_axis(left);
        vec3 forward = v3_cross(across, v3(0, 1, 0));
        return v3_dot(forward, ahead) < -HEAD_BEHIND * s->size ? v3_neg(forward) : forward;
    }
    return v3_length(ahead) > HEAD_AHEAD * s->size ? sn_nearest_axis(ahead) : v3(0, 0, 1);
}

static vec3 face_forward(structure *s) {
    vec3 low = s->parts[0].place;
    vec3 high = low;
    vec3 middle = v3(0, 0, 0);
    float masses = 0;
    for (const part *p = s->parts; p < s->parts + s->count; p++) {
        low = v3_min(low, v3_min(p->place, p->end));
        high = v3_max(high, v3_max(p->place, p->end));
        float mass = s->tree->bones[p->bone].mass + 1e-3f;
        masses += mass;
        middle = v3_lerp(middle, v3_lerp(p->place, p->end, 0.5f), mass / masses);
    }
    s->size = v3_largest(v3_sub(high, low));
    vec3 forward = find_forward(s, middle);
    quat turn = sn_quat_from_axes(v3_cross(v3(0, 1, 0), forward), v3(0, 1, 0), forward);
    for (part *p = s->parts; p < s->parts + s->count; p++) {
        p->place = quat_unrotate(turn, v3_sub(p->place, middle));
        p->end = quat_unrotate(turn, v3_sub(p->end, middle));
    }
    return forward;
}

/* A foot joins its leg at the far end. Legs that start side by side do not join each other. */
static float joining_gap(const structure *s, int index, int top) {
    const part *p = &s->parts[index];
    vec3 place = s->parts[top].place;
    float along = segment_parameter(place, p->place, p->end);
    bool sided = bone_of(s, index)->name.side >= 0 || fabsf(p->end.x) > OFF_CENTRE * s->size;
    return v3_distance(place, v3_lerp(p->place, p->end, along)) +
           (sided && (along < FAR_END || (s->parts[top].winged && !p->winged)) ? s->size : 0);
}

/* Limbs and tails often hang from a root or from controls. Each such tree is joined to the nearest part, as in Prim's
 * algorithm, starting from the tree with most skin. `gaps` has a float a part. */
static void join_trees(structure *s, float *gaps) {
    int joined = 0;
    for (int i = 0; i < s->count; i++)
        gaps[s->parts[i].tree] += bone_of(s, i)->mass + 1;
    for (int i = 0; i < s->count; i++)
        joined = gaps[i] > gaps[joined] ? i : joined;
    for (int i = 0; i < s->count; i++)
        gaps[i] = s->parts[i].tree == i && i != joined ? INFINITY : -1;
    for (int placed = 0; joined >= 0;) {
        for (int i = 0; i < s->count; i++) {
            const part *p = &s->parts[i];
            if (p->tree != joined)
                continue;
            s->order[placed++] = i;
            for (int top = 0; top < s->count; top++) {
                float gap = gaps[top] < 0 ? INFINITY : joining_gap(s, i, top);
                if (gaps[top] >= 0 && (gap < gaps[top] || s->parts[top].parent < 0)) {
                    gaps[top] = gap >= 0 ? gap : INFINITY;
                    s->parts[top].parent = i;
                }
            }
        }
        joined = -1;
        for (int top = 0; top < s->count; top++)
            joined = gaps[top] >= 0 && (joined < 0 || gaps[top] < gaps[joined]) ? top : joined;
        if (joined >= 0)
            gaps[joined] = -1;
    }
}

static bool has_mirror_image(const structure *s, const part *p) {
    float miss = MIRROR_MISS * s->size;
    vec3 place = v3(-p->place.x, p->place.y, p->place.z);
    vec3 end = v3(-p->end.x, p->end.y, p->end.z);
    for (const part *q = s->parts; fabsf(p->end.x) > miss / 2 && q < s->parts + s->count; q++)
        if (q->end.x * p->end.x < 0 && v3_distance(q->place, place) < miss && v3_distance(q->end, end) < 2 * miss &&
            q->parent != p - s->parts && p->parent != q - s->parts)
            return true;
    return false;
}

/* A limb branches off. The loops of a coiled snake may mirror each other, and do not. */
static bool has_sibling(const structure *s, const part *p) {
    for (const part *q = s->parts; q < s->parts + s->count; q++)
        if (q != p && q->parent == p->parent)
            return true;
    return false;
}

static void measure_parts(structure *s) {
    for (int i = 0; i < s->count; i++) {
        part *p = &s->parts[s->order[i]];
        p->reach = v3_distance(p->place, p->end);
        p->lateral = p->parent >= 0 && (s->parts[p->parent].lateral || bone_of(s, s->order[i])->name.side >= 0 ||
                                        (has_sibling(s, p) && has_mirror_image(s, p)));
    }
    for (int i = s->count - 1; i > 0; i--) {
        const part *p = &s->parts[s->order[i]];
        part *parent = &s->parts[p->parent];
        float reach = p->reach + v3_distance(p->place, parent->place);
        if (parent->next < 0 || reach > parent->reach) {
            parent->reach = reach;
            parent->next = s->order[i];
        }
    }
}

static bool is_under(const structure *s, int index, int ancestor) {
    return tree_is_under(SN_PARENTS(s->parts), index, ancestor);
}

/* The heaviest of those named so; or else the heaviest near the front. */
static int find_head(const structure *s) {
    int head = -1;
    int front = s->order[0];
    for (int i = 0; i < s->count; i++) {
        const part *p = &s->parts[i];
        if (p->lateral)
            continue;
        if (bone_of(s, i)->name.word == SN_WORD_HEAD && (head < 0 || !is_under(s, i, head)) &&
            (head < 0 || bone_of(s, i)->mass > bone_of(s, head)->mass))
            head = i;
        if (p->end.z + p->end.y / 2 > s->parts[front].end.z + s->parts[front].end.y / 2)
            front = i;
    }
    if (head >= 0)
        return head;
    head = front;
    for (int i = front; i >= 0 && v3_distance(s->parts[i].place, s->parts[front].end) < HEAD_LENGTH * s->size;
         i = s->parts[i].parent)
        head = bone_of(s, i)->mass > bone_of(s, head)->mass && s->parts[i].parent >= 0 ? i : head;
    return head;
}

/* The tail's tip is far from the head along the tree, and far back. `ways` has a float a part. */
static void find_axis(structure *s, float *ways) {
    int head = find_head(s);
    for (int i = 0; i < s->count; i++)
        ways[i] = -1;
    ways[head] = 0;
    for (int i = head; s->parts[i].parent >= 0; i = s->parts[i].parent)
        ways[s->parts[i].parent] = ways[i] + v3_distance(s->parts[i].place, s->parts[s->parts[i].parent].place);
    int rear = head;
    float best = -INFINITY;
    for (int k = 0; k < s->count; k++) {
        int i = s->order[k];
        const part *p = &s->parts[i];
        if (ways[i] < 0 && p->parent >= 0)
            ways[i] = ways[p->parent] + v3_distance(p->place, s->parts[p->parent].place);
        float score =
            ways[i] / 2 - minf(p->place.z, p->end.z) + (bone_of(s, i)->name.word == SN_WORD_TAIL ? s->size / 2 : 0);
        if (!p->lateral && score > best && !has_trait(s, i, SN_TRAIT_APPENDAGE)) {
            best = score;
            rear = i;
        }
    }
    int fork = rear;
    for (; !is_under(s, head, fork); fork = s->parts[fork].parent)
        s->axis[s->axis_count++] = fork;
    for (int i = head; i != fork; i = s->parts[i].parent)
        s->axis_count++;
    for (int i = head, at = s->axis_count++; i != s->parts[fork].parent; i = s->parts[i].parent)
        s->axis[at--] = i;
    for (int k = 0; k < s->axis_count; k++)
        s->parts[s->axis[k]].station = k;
    s->axis_length = ways[rear] + v3_distance(s->parts[rear].place, s->parts[rear].end) +
                     v3_distance(s->parts[head].place, s->parts[head].end);
}

static void add_branch(structure *s, int first, int station) {
    if (s->branch_count == MOST_BRANCHES || s->parts[first].reach < SHORTEST_LIMB * s->size)
        return;
    branch *b = &s->branches[s->branch_count++];
    *b = (branch){.first = first,
                  .station = station,
                  .kind = SN_CHAIN_KINDS,
                  .top = s->parts[first].place,
                  .length = s->parts[first].reach,
                  .low = INFINITY};
    for (int i = first; i >= 0; i = s->parts[i].next) {
        sn_word word = bone_of(s, i)->name.word;
        b->end = s->parts[i].end;
        b->low = minf(b->low, minf(b->end.y, s->parts[i].place.y));
        b->aside += s->parts[i].place.x;
        b->count++;
        b->leg_words |= word >= SN_WORD_THIGH && word <= SN_WORD_TOE;
        b->arm_words |= word >= SN_WORD_UPPER_ARM && word <= SN_WORD_HAND;
        b->appendage |= has_trait(s, i, SN_TRAIT_APPENDAGE) || has_trait(s, i, SN_TRAIT_JAW) || word == SN_WORD_TAIL;
        if (has_trait(s, i, SN_TRAIT_WING))
            b->kind = SN_CHAIN_WING;
        else if (has_trait(s, i, SN_TRAIT_FIN))
            b->kind = s->parts[first].lateral ? SN_CHAIN_FIN : SN_CHAIN_DORSAL_FIN;
    }
}

/* Several legs may share a short stalk. Returns the part at which it forks into limbs of like length, or -1. */
static int early_fork(const structure *s, int first) {
    float reach = s->parts[first].reach;
    for (int i = first; i >= 0 && v3_distance(s->parts[i].place, s->parts[first].place) < STALK * reach;
         i = s->parts[i].next) {
        int long_children = 0;
        for (int child = 0; child < s->count; child++)
            long_children += s->parts[child].parent == i && s->parts[child].reach > LIKE_LENGTH * reach;
        if (long_children > 1 && !has_trait(s, i, SN_TRAIT_WING))
            return i;
    }
    return -1;
}

/* `stations` has an int a part: for one that limbs grow from, the station that carries it. */
static void find_branches(structure *s, int *stations) {
    for (int i = 0; i < s->count; i++)
        stations[i] = s->parts[i].station;
    for (int k = 1; k < s->count; k++) {
        int i = s->order[k];
        int station = stations[s->parts[i].parent];
        if (s->parts[i].station >= 0 || station < 0)
            continue;
        int next = s->parts[i].next;
        bool stalk = !s->parts[i].lateral && next >= 0 && s->parts[next].lateral;
        int fork = stalk ? i : early_fork(s, i);
        if (fork >= 0)
            stations[fork] = station;
        else
            add_branch(s, i, station);
    }
    /* A pelvis above the axis in the tree carries its legs from outside. */
    int top = s->axis[0];
    while (s->parts[top].parent >= 0 && s->parts[s->parts[top].parent].station >= 0)
        top = s->parts[top].parent;
    for (int i = 0; i < s->count; i++) {
        int parent = s->parts[i].parent;
        if (s->parts[i].lateral && !s->parts[parent].lateral && stations[parent] < 0 && is_under(s, top, parent))
            add_branch(s, i, s->parts[top].station);
    }
}

static int side_of(const branch *b) { return b->end.x + b->aside >= 0 ? SN_LEFT : SN_RIGHT; }

static int count_kind(const structure *s, sn_chain_kind kind, int side) {
    int count = 0;
    for (const branch *b = s->branches; b < s->branches + s->branch_count; b++)
        count += b->kind == kind && side_of(b) == side;
    return count;
}

static bool is_open(const structure *s, const branch *b) {
    bool on_head = b->station == s->axis_count - 1 && s->axis_count > 1;
    return b->kind == SN_CHAIN_KINDS && (b->leg_words || !b->appendage) &&
           (!on_head || b->leg_words || b->length > HEAD_LIMB * s->size);
}

/* Unnamed fins may be the lowest thing that a fish has. Legs are longer, or hold the body higher. */
static bool look_like_legs(const structure *s) {
    int legs = 0;
    int convincing = 0;
    for (const branch *b = s->branches; b < s->branches + s->branch_count; b++) {
        float drop = b->top.y - b->low;
        legs += b->kind == SN_CHAIN_LEG;
        convincing +=
            b->kind == SN_CHAIN_LEG &&
            (b->leg_words || (drop > LEG_DROP * s->axis_length && drop > STANDING * b->length && b->count > 1));
    }
    bool finned = count_kind(s, SN_CHAIN_FIN, SN_LEFT) > 0;
    return count_kind(s, SN_CHAIN_LEG, SN_LEFT) > 0 && count_kind(s, SN_CHAIN_LEG, SN_RIGHT) > 0 && !finned &&
           (convincing >= 2 || legs >= 6 || count_kind(s, SN_CHAIN_WING, SN_LEFT) > 0);
}

/* Returns the legs' mean length, or 0 for none. */
static float find_legs(structure *s) {
    float floor = INFINITY;
    float belly = INFINITY;
    int named = 0;
    for (const branch *b = s->branches; b < s->branches + s->branch_count; b++) {
        floor = is_open(s, b) ? minf(floor, b->low) : floor;
        named += is_open(s, b) && b->leg_words && s->parts[b->first].lateral;
    }
    for (int k = 0; k < s->axis_count; k++)
        belly = minf(belly, s->parts[s->axis[k]].place.y);
    for (branch *b = s->branches; b < s->branches + s->branch_count; b++) {
        bool grounded = b->low - floor < GROUNDED * b->length &&
                        (b->low < maxf(belly, minf(belly, floor) + 0.1f * b->length) || b->leg_words);
        bool hangs = b->top.y - b->low > HANGING * b->length && b->length > HANGING_LEG * s->size;
        bool sided = s->parts[b->first].lateral || (hangs && named == 0); /* A tripod's legs have no partners. */
        if (is_open(s, b) && sided && (grounded || (b->leg_words && named >= 6)))
            b->kind = SN_CHAIN_LEG;
    }
    bool legs = look_like_legs(s);
    float sum = 0;
    int count = 0;
    for (branch *b = s->branches; b < s->branches + s->branch_count; b++) {
        if (b->kind == SN_CHAIN_LEG && !legs)
            b->kind = SN_CHAIN_KINDS;
        sum += b->kind == SN_CHAIN_LEG ? b->length : 0;
        count += b->kind == SN_CHAIN_LEG;
    }
    /* What is far shorter than the legs only hangs beside them. */
    for (branch *b = s->branches; b < s->branches + s->branch_count; b++)
        if (b->kind == SN_CHAIN_LEG && b->length < SHORTEST_LEG * sum / (float)count)
            b->kind = SN_CHAIN_KINDS;
    return count > 0 ? sum / (float)count : 0;
}

static void classify_branches(structure *s) {
    float leg = find_legs(s);
    int pairs = count_kind(s, SN_CHAIN_LEG, SN_LEFT);
    bool winged = count_kind(s, SN_CHAIN_WING, SN_LEFT) > 0;
    for (branch *b = s->branches; b < s->branches + s->branch_count; b++) {
        if (!is_open(s, b) || !s->parts[b->first].lateral)
            continue;
        bool swept_back = b->top.z - b->end.z > SWEPT_BACK * b->length;
        bool winglike = b->length > maxf(WING_OVER_LEG * leg, WING_SPAN * s->axis_length) ||
                        (pairs == 1 && swept_back && b->length > FOLDED_WING_SPAN * s->axis_length);
        if (leg == 0)
            b->kind = winged ? SN_CHAIN_KINDS : b->length > s->axis_length ? SN_CHAIN_WING : SN_CHAIN_FIN;
        else if (!winged && winglike && !b->leg_words && (pairs < 3 || b->end.y > b->top.y))
            b->kind = SN_CHAIN_WING;
        else if (pairs == 1 && (b->arm_words || b->leg_words || b->count > 1))
            b->kind = SN_CHAIN_ARM;
    }
}

/* Collar bones and pelvic bones lead to a limb, and do not swing with it. */
static int skip_girdle(const structure *s, const branch *b) {
    int first = b->first;
    for (int left = b->count; left > 3; left--) {
        const part *p = &s->parts[first];
        sn_word word = bone_of(s, first)->name.word;
        vec3 bone = v3_sub(s->parts[p->next].place, p->place);
        bool named = word == SN_WORD_CLAVICLE || word == SN_WORD_SHOULDER || word == SN_WORD_PELVIS ||
                     has_trait(s, first, SN_TRAIT_ANCHOR);
        bool upright = b->top.y - b->low > HANGING * b->length;
        if (!named && v3_length(bone) > GIRDLE_BONE * b->length &&
            !(upright && bone.y > -GIRDLE_SLOPE * v3_length(bone)))
            break;
        first = p->next;
    }
    return first;
}

static void add_limb(const structure *s, const branch *b, sn_layout *layout) {
    int side = side_of(b);
    int ahead = 0;
    int longer = 0;
    for (const branch *o = s->branches; o < s->branches + s->branch_count; o++) {
        bool rival = o != b && o->kind == b->kind && (side_of(o) == side || b->kind == SN_CHAIN_DORSAL_FIN);
        float apart = o->end.z + o->top.z - b->end.z - b->top.z;
        ahead += rival && (apart > 0 || (apart == 0 && o < b));
        longer += rival && (o->length > b->length || (o->length == b->length && o < b));
    }
    sn_chain_kind kind = b->kind;
    int repeat = kind == SN_CHAIN_LEG ? ahead : longer;
    if (kind == SN_CHAIN_LEG && count_kind(s, kind, SN_LEFT) <= 2 && count_kind(s, kind, side) == 2) {
        kind = ahead == 0 ? SN_CHAIN_FORELEG : SN_CHAIN_LEG;
        repeat = 0;
    }
    if (repeat > 0 && (kind == SN_CHAIN_ARM || kind == SN_CHAIN_DORSAL_FIN))
        return;
    sn_joint_chain *chain = sn_layout_open(layout, kind, side, repeat);
    for (int i = skip_girdle(s, b); chain && i >= 0 && chain->count < SN_MOST_CHAIN_JOINTS; i = s->parts[i].next)
        chain->joints[chain->count++] = s->parts[i].bone;
}

/* The station by the hindmost legs; without legs, the one about a third of the way back from the head. */
static int find_hips(const structure *s) {
    const branch *hind = NULL;
    for (const branch *b = s->branches; b < s->branches + s->branch_count; b++)
        hind = b->kind == SN_CHAIN_LEG && (!hind || b->top.z < hind->top.z) ? b : hind;
    int hips = s->axis_count - 1;
    if (!hind) {
        float way = 0;
        for (; hips > 1 && (way < LEGLESS_CHEST * s->axis_length || hips == s->axis_count - 1); hips--)
            way += v3_distance(s->parts[s->axis[hips]].place, s->parts[s->axis[hips - 1]].place);
        return hips;
    }
    vec3 top = s->parts[skip_girdle(s, hind)].place;
    for (hips = hind->station; hips > 0 && bone_of(s, s->axis[hips - 1])->name.word != SN_WORD_TAIL; hips--) {
        const part *here = &s->parts[s->axis[hips]];
        if (v3_distance(s->parts[s->axis[hips - 1]].place, top) >= v3_distance(here->place, top) ||
            here->parent != s->axis[hips - 1])
            break;
    }
    return hips;
}

/* The stations from `from` up to `to`, in either direction; every other one or so, of more than a chain holds. */
static void add_axial(const structure *s, sn_chain_kind kind, int from, int to, sn_layout *layout) {
    int count = from < to ? to - from : from - to;
    sn_joint_chain *chain = count > 0 ? sn_layout_open(layout, kind, SN_NO_SIDE, 0) : NULL;
    for (int k = 0; chain && k < count; k += (count - 1) / SN_MOST_CHAIN_JOINTS + 1)
        chain->joints[chain->count++] = s->parts[s->axis[from < to ? from + k : from - k]].bone;
}

static void add_trunk(const structure *s, sn_layout *layout) {
    int hips = find_hips(s);
    int head = maxi(s->axis_count - 1, hips + 1);
    int neck = hips + 1;
    for (const branch *b = s->branches; b < s->branches + s->branch_count; b++)
        neck = b->kind != SN_CHAIN_KINDS ? maxi(neck, b->station + 1) : neck;
    if (neck == hips + 1)
        neck = maxi(neck, hips + (2 * (head - hips) + 2) / 3);
    for (int k = head - 1; k > hips; k--)
        neck = bone_of(s, s->axis[k])->name.word == SN_WORD_NECK ? k : neck;
    neck = mini(neck, head);
    add_axial(s, SN_CHAIN_SPINE, hips, neck, layout);
    add_axial(s, SN_CHAIN_NECK, neck, head, layout);
    add_axial(s, SN_CHAIN_HEAD, head, s->axis_count, layout);
    add_axial(s, SN_CHAIN_TAIL, hips - 1, -1, layout);

    int jaw = -1;
    for (int i = 0; i < s->count; i++) {
        const sn_role_bone *bone = bone_of(s, i);
        bool upper = has_trait(s, i, SN_TRAIT_UPPER);
        if (has_trait(s, i, SN_TRAIT_JAW) && !upper && !bone->name.helper && !s->parts[i].lateral &&
            s->parts[i].station < 0 && (jaw < 0 || bone->mass > bone_of(s, jaw)->mass))
            jaw = i;
    }
    sn_joint_chain *chain = jaw < 0 ? NULL : sn_layout_open(layout, SN_CHAIN_JAW, SN_NO_SIDE, 0);
    if (chain)
        chain->joints[chain->count++] = s->parts[jaw].bone;
}

/* A pole, a rope or a robot's arm has no limbs, and does not lie along the floor. */
static bool is_creature(const structure *s) {
    bool limbs = false;
    for (const branch *b = s->branches; b < s->branches + s->branch_count; b++)
        limbs |= b->kind == SN_CHAIN_LEG || b->kind == SN_CHAIN_WING;
    vec3 chord = v3_sub(s->parts[s->axis[s->axis_count - 1]].place, s->parts[s->axis[0]].place);
    return limbs || (s->axis_count >= 3 && fabsf(chord.y) < LYING_RISE * s->axis_length);
}

bool sn_layout_by_structure(const sn_role_tree *tree, sn_pool *pool, sn_layout *layout) {
    int most = mini(tree->count, MOST_PARTS);
    structure s = {.tree = tree, .parts = SN_NEW(pool, part, most)};
    s.order = SN_NEW(pool, int, most);
    s.axis = SN_NEW(pool, int, most);
    int *integers = SN_NEW(pool, int, tree->count);
    float *numbers = SN_NEW(pool, float, most);
    if (pool->failed)
        return false;
    layout->up = v3(0, 1, 0);
    layout->forward = v3(0, 0, 1);
    gather_parts(&s, integers);
    if (s.count < 3)
        return true;
    layout->forward = face_forward(&s);
    if (!(s.size > 0) || !isfinite(s.size * s.size))
        return true;
    join_trees(&s, numbers);
    measure_parts(&s);
    find_axis(&s, numbers);
    find_branches(&s, integers);
    classify_branches(&s);
    if (!is_creature(&s))
        return true;
    add_trunk(&s, layout);
    for (const branch *b = s.branches; b < s.branches + s.branch_count; b++)
        if (b->kind != SN_CHAIN_KINDS)
            add_limb(&s, b, layout);
    return true;
}
