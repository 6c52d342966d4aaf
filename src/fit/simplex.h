/* One vertex's weights: least squares over convex weights on a few bones, by an active set.
 *
 * Let y_b be where bone b alone would put the vertex, in all frames. Among weights that sum to one, a change d changes
 * the squared error by -2 d.slopes - d.gaps.d / 2, where slopes_b is y_b . residual and gaps_ab is |y_a - y_b|^2.
 * So the frames are visited once, for the slopes, and rounding in the gaps slows the solve but does not bias it. */
#ifndef SN_FIT_SIMPLEX_H
#define SN_FIT_SIMPLEX_H

#include "fit/fit.h"

enum { SIMPLEX_SLOTS = FIT_MAX_INFLUENCES + 1, SIMPLEX_POOL = 2 * FIT_MAX_INFLUENCES + 8 };

/* The bones that a vertex has looked at. Its error is a constant - 2 w.linear - w.gaps.w / 2. */
typedef struct bone_pool {
    int count, bones[SIMPLEX_POOL];
    double linear[SIMPLEX_POOL], gaps[SIMPLEX_POOL][SIMPLEX_POOL];
    double least_gap; /* No bone counts as nearer than this to the span of others. */
} bone_pool;

typedef struct simplex {
    int count, members[SIMPLEX_SLOTS]; /* Indices into the pool. */
    double weights[SIMPLEX_SLOTS];     /* The best for the members. They may be negative until simplex_trim. */
    double cost;
    double inverse[SIMPLEX_SLOTS][SIMPLEX_SLOTS]; /* Of the Hessian, among the weights that sum to one. */
} simplex;

static inline void simplex_start(simplex *s, const bone_pool *pool, int member) {
    s->count = 1;
    s->members[0] = member;
    s->weights[0] = 1;
    s->inverse[0][0] = 0;
    s->cost = -2 * pool->linear[member];
}

static inline void simplex_copy(simplex *to, const simplex *from) {
    to->count = from->count;
    to->cost = from->cost;
    for (int i = 0; i < from->count; i++) {
        to->members[i] = from->members[i];
        to->weights[i] = from->weights[i];
        for (int j = 0; j < SIMPLEX_SLOTS; j++)
            to->inverse[i][j] = from->inverse[i][j];
    }
}

static inline void simplex_add(simplex *s, const bone_pool *pool, int member) {
    int n = s->count, first = s->members[0];
    const double *from_new = pool->gaps[member], *from_first = pool->gaps[first];
    double dots[SIMPLEX_SLOTS], direction[SIMPLEX_SLOTS];
    double slope = pool->linear[member] - pool->linear[first], distance = from_new[first];
    for (int i = 0; i < n; i++) {
        double difference = from_first[s->members[i]] - from_new[s->members[i]];
        dots[i] = 0.5 * (difference + from_new[first]);
        slope -= 0.5 * difference * s->weights[i];
    }
    /* Raise the new weight while the others make up for it as well as they can. */
    for (int i = 0; i < n; i++) {
        double share = 0;
        for (int j = 1; j < n; j++)
            share += s->inverse[i][j] * dots[j];
        distance -= share * dots[i];
        direction[i] = -share;
        s->inverse[i][n] = s->inverse[n][i] = 0;
    }
    direction[0] -= 1;
    direction[n] = 1;
    s->members[n] = member;
    s->weights[n] = 0;
    s->inverse[n][n] = 0;
    s->count = n + 1;
    double reciprocal = 1 / (distance > pool->least_gap ? distance : pool->least_gap);
    s->cost -= slope * slope * reciprocal;
    for (int i = 0; i <= n; i++) {
        double scaled = direction[i] * reciprocal;
        s->weights[i] += slope * scaled;
        for (int j = 0; j <= n; j++)
            s->inverse[i][j] += scaled * direction[j];
    }
}

static inline void simplex_drop(simplex *s, int slot) {
    int last = --s->count;
    double column[SIMPLEX_SLOTS], weight = s->weights[slot], reciprocal = 1 / s->inverse[slot][slot];
    for (int i = 0; i <= last; i++)
        column[i] = s->inverse[slot][i];
    for (int i = 0; i <= last; i++)
        s->inverse[slot][i] = s->inverse[last][i];
    for (int i = 0; i <= last; i++)
        s->inverse[i][slot] = s->inverse[i][last];
    column[slot] = column[last];
    s->members[slot] = s->members[last];
    s->weights[slot] = s->weights[last];
    s->cost += weight * weight * reciprocal;
    for (int i = 0; i < last; i++) {
        double scaled = column[i] * reciprocal;
        s->weights[i] -= weight * scaled;
        for (int j = 0; j < last; j++)
            s->inverse[i][j] -= scaled * column[j];
    }
}

/* Drops members until at most `most` are left, all positive: the most negative first, then the least missed. */
static inline void simplex_trim(simplex *s, int most) {
    while (s->count > 1) {
        int worst = 0;
        for (int i = 1; i < s->count; i++)
            if (s->weights[i] * fabs(s->weights[i]) * s->inverse[worst][worst] <
                s->weights[worst] * fabs(s->weights[worst]) * s->inverse[i][i])
                worst = i;
        if (s->weights[worst] > 0 && s->count <= most)
            return;
        simplex_drop(s, worst);
    }
}

#endif
