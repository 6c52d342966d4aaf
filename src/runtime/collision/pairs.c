/* Which pairs of shapes are checked. Sampling only ever finds pairs that always touch: that a pair never touched in a
 * sample proves nothing, and the bounding spheres make such a pair cheap. */
#include "base/random.h"
#include "runtime/collision/collision.h"

/* A pair of links that is clear in no more than this many of the samples overlaps by design. */
enum { SAMPLES = 200, FEW_CLEAR = 4 };

typedef struct chooser {
    sinew_collision *c;
    const sinew_collision_options *options;
    int *slot_of; /* A link each: its row in `skipped`, or -1 for a link without shapes. */
    int slot_count;
    bool *skipped; /* slot_count squared. */
} chooser;

/* Of the joints between two shapes, those that will move or, for NULL, all. */
static int count_joints(const sinew_mechanism *m, int from, int to, const bool *moving) {
    int top = mechanism_common_joint(m, from, to);
    int count = 0;
    for (int side = 0; side < 2; side++) {
        for (int j = side ? from : to; j != top; j = m->joints[j].parent) {
            bool moves = !moving;
            for (int k = 0; !moves && k < joint_value_count(m->joints[j].type); k++)
                moves = moving[m->joints[j].value + k];
            count += moves;
        }
    }
    return count;
}

static bool *skip_flag(const chooser *s, int a, int b) {
    assert(s->slot_of[a] >= 0 && s->slot_of[b] >= 0);
    return &s->skipped[mini(s->slot_of[a], s->slot_of[b]) * s->slot_count + maxi(s->slot_of[a], s->slot_of[b])];
}

static void skip_listed(const chooser *s) {
    const int *pair = s->options->skipped_pairs;
    for (int i = 0; i < s->options->skipped_pair_count; i++, pair += 2)
        if (s->slot_of[pair[0]] >= 0 && s->slot_of[pair[1]] >= 0)
            *skip_flag(s, pair[0], pair[1]) = true;
}

/* A link without shapes, such as a flange's frame, does not part two neighbours. */
static void skip_neighbours(const chooser *s) {
    const sinew_mechanism *m = s->c->mechanism;
    for (int link = 0; link < m->link_count; link++) {
        int above = s->slot_of[link] < 0 ? -1 : m->links[link].parent;
        while (above >= 0 && s->slot_of[above] < 0)
            above = m->links[above].parent;
        if (above >= 0 && count_joints(m, m->mounts[link].joint, m->mounts[above].joint, NULL) == 1)
            *skip_flag(s, link, above) = true;
    }
}

/* Links that only still joints part, such as two fingers, stay for the sampling, so that their touch is named. */
static bool is_wanted(const chooser *s, const sn_solid_pair *pair) {
    const bool *moving = pair_is_of_links(pair) ? NULL : s->options->moving;
    return pair->a->role != SINEW_COLLISION_OBSTACLE &&
           count_joints(s->c->mechanism, pair->a->mount.joint, pair->b->mount.joint, moving) > 0 &&
           !(pair_is_of_links(pair) && *skip_flag(s, pair->a->link, pair->b->link));
}

static void draw_posture(const chooser *s, uint64_t *seed, double *values) {
    for (int v = 0; v < s->c->mechanism->value_count; v++) {
        const sn_range *range = &s->c->mechanism->ranges[v];
        double middle = clampd(0, range->lower, range->upper);
        double lower = maxd(range->lower, middle - range->sweep);
        double upper = mind(range->upper, middle + range->sweep);
        bool still = s->options->moving && !s->options->moving[v];
        values[v] = still ? s->options->posture[v] : lower + (upper - lower) * random_unit(seed);
    }
}

static void drop_lasting_contacts(const chooser *s, int *clear_counts, sinew_report *report) {
    sinew_collision *c = s->c;
    uint64_t seed = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        draw_posture(s, &seed, c->between);
        sn_collision_place(c, c->between);
        for (int i = 0; i < c->pair_count; i++)
            if (clear_counts[i] <= FEW_CLEAR)
                clear_counts[i] += !pair_is_of_links(&c->pairs[i]) || sn_collision_gap(&c->pairs[i], 0) > 0;
    }
    int kept = 0;
    for (int i = 0; i < c->pair_count; i++) {
        sn_solid_pair pair = c->pairs[i];
        if (clear_counts[i] <= FEW_CLEAR)
            sn_warn_doubtful(report, "\"%s\" and \"%s\" touch in nearly every posture, so that pair is not checked",
                             pair.a->name, pair.b->name);
        else if (count_joints(c->mechanism, pair.a->mount.joint, pair.b->mount.joint, s->options->moving) > 0)
            c->pairs[kept++] = pair;
    }
    c->pair_count = kept;
}

sinew_status sn_collision_choose_pairs(sinew_collision *c, const sinew_collision_options *options, sn_pool *scratch,
                                       sinew_report *report) {
    chooser s = {c, options, SN_NEW(scratch, int, c->mechanism->link_count), 0, NULL};
    if (!s.slot_of)
        return SN_NO_MEMORY(report);
    for (int link = 0; link < c->mechanism->link_count; link++)
        s.slot_of[link] = -1;
    const sn_collision_solid *end = c->solids + c->solid_count;
    for (const sn_collision_solid *solid = c->solids; solid < end; solid++)
        if (solid->role == SINEW_COLLISION_LINK && s.slot_of[solid->link] < 0)
            s.slot_of[solid->link] = s.slot_count++;
    s.skipped = SN_NEW(scratch, bool, (size_t)s.slot_count *(size_t)s.slot_count);
    if (!s.skipped)
        return SN_NO_MEMORY(report);
    if (options->skipped_pairs)
        skip_listed(&s);
    else
        skip_neighbours(&s);

    for (const sn_collision_solid *a = c->solids; a < end; a++) {
        for (const sn_collision_solid *b = a + 1; b < end; b++) {
            sn_solid_pair pair = a->role == SINEW_COLLISION_OBSTACLE ? (sn_solid_pair){b, a} : (sn_solid_pair){a, b};
            if (!is_wanted(&s, &pair))
                continue;
            if (!SN_RESERVE(&c->pool, c->pairs, c->pair_count + 1))
                return SN_NO_MEMORY(report);
            c->pairs[c->pair_count++] = pair;
        }
    }
    int *clear_counts = SN_NEW(scratch, int, c->pair_count);
    if (!clear_counts)
        return SN_NO_MEMORY(report);
    drop_lasting_contacts(&s, clear_counts, report);
    return SINEW_OK;
}
