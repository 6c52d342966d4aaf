/* The weights' step of a decomposition. simplex.h has the problem that each vertex solves. */
#include <string.h>

#include "fit/simplex.h"

enum { GROUPS_AT_MOST = FIT_MAX_BONES / LANES, PRIOR_SLOTS = 32 };

typedef struct weights_task {
    sn_fit *fit;
    bool scan;
    const bool *removed; /* A flag a bone, or NULL. */
    float *losses;       /* FIT_MAX_INFLUENCES a vertex, or NULL. */
    float smoothing;
} weights_task;

/* The gap between two bones at a point p is a quadratic form in (p, 1). The table has its ten coefficients. */
static inline lanes *gap_entry(const sn_fit *fit, int bone, int group) {
    return fit->gaps + ((size_t)bone * (size_t)lane_blocks(fit->bone_count) + (size_t)group) * 10;
}

static inline void tabulate_gaps(void *context, int begin, int end, int worker) {
    const sn_fit *fit = context;
    (void)worker;
    for (int a = begin; a < end; a++)
        for (int b = 0; b <= a; b++) {
            lanes s[10] = {0};
            for (int block = 0; block < fit->examples->blocks; block++) {
                const lane_vec *from = fit_bone(fit, a)[block].c, *to = fit_bone(fit, b)[block].c;
                lane_vec x = lv_sub(from[0], to[0]), y = lv_sub(from[1], to[1]), z = lv_sub(from[2], to[2]);
                lane_vec t = lv_sub(from[3], to[3]);
                s[0] += lv_dot(x, x);
                s[1] += lv_dot(x, y);
                s[2] += lv_dot(x, z);
                s[3] += lv_dot(x, t);
                s[4] += lv_dot(y, y);
                s[5] += lv_dot(y, z);
                s[6] += lv_dot(y, t);
                s[7] += lv_dot(z, z);
                s[8] += lv_dot(z, t);
                s[9] += lv_dot(t, t);
            }
            static const float twice_off_diagonal[10] = {1, 2, 2, 2, 1, 2, 2, 1, 2, 1};
            for (int k = 0; k < 10; k++) {
                float gap = lanes_sum(s[k]) * twice_off_diagonal[k] * (1 - fit->locality);
                lanes_set(gap_entry(fit, a, b / LANES) + k, b % LANES, gap);
                lanes_set(gap_entry(fit, b, a / LANES) + k, a % LANES, gap);
            }
        }
}
LANE_KERNEL(gaps_kernel, tabulate_gaps)

/* One vertex, while its weights are solved. */
typedef struct vertex {
    const sn_fit *fit;
    const sn_carriers *before;
    float products[10], error, damping;
    float half; /* Takes a gap of the table, which locality has scaled, to half of the true one. */
    /* The damping draws the weights toward these: the old ones, or with smoothing the neighbours' mean. */
    int prior_count, prior_bones[PRIOR_SLOTS];
    float prior_weights[PRIOR_SLOTS];
    lane_affine *pull;            /* A block each: residual * (p, 1)^T. */
    lanes linear[GROUPS_AT_MOST]; /* In a scan: the pool's linear term, for every bone. */
    lanes *rows;                  /* In a scan: each pool member's gaps to every bone. */
    bone_pool pool;
} vertex;

static inline lanes gaps_to_group(const vertex *v, int bone, int group) {
    const lanes *e = gap_entry(v->fit, bone, group);
    const float *p = v->products;
    return (e[0] * p[0] + e[1] * p[1] + e[2] * p[2] + e[3] * p[3] + e[4] * p[4]) +
           (e[9] + e[5] * p[5] + e[6] * p[6] + e[7] * p[7] + e[8] * p[8]) + 2 * v->damping;
}

static inline lanes *row_of(const vertex *v, int member) {
    return v->rows + (size_t)member * (size_t)lane_blocks(v->fit->bone_count);
}

/* The slopes of four bones. */
static inline void slopes_of(const vertex *v, const int bones[4], float slopes[4]) {
    const lane_vec *pull = v->pull->c, *a = fit_bone(v->fit, bones[0])->c, *b = fit_bone(v->fit, bones[1])->c;
    const lane_vec *c = fit_bone(v->fit, bones[2])->c, *d = fit_bone(v->fit, bones[3])->c;
    lanes sa = {0}, sb = {0}, sc = {0}, sd = {0};
    for (int k = 0; k < 4 * v->fit->examples->blocks; k++) {
        lane_vec r = pull[k];
        sa += lv_dot(a[k], r);
        sb += lv_dot(b[k], r);
        sc += lv_dot(c[k], r);
        sd += lv_dot(d[k], r);
    }
    slopes[0] = lanes_sum(sa);
    slopes[1] = lanes_sum(sb);
    slopes[2] = lanes_sum(sc);
    slopes[3] = lanes_sum(sd);
}

static inline void add_prior(vertex *v, const sn_carriers *skin, float share) {
    for (int i = 0; i < skin->count; i++) {
        int slot = 0;
        while (slot < v->prior_count && v->prior_bones[slot] != skin->bones[i])
            slot++;
        if (slot == PRIOR_SLOTS)
            continue;
        if (slot == v->prior_count) {
            v->prior_count++;
            v->prior_bones[slot] = skin->bones[i];
            v->prior_weights[slot] = 0;
        }
        v->prior_weights[slot] += share * skin->weights[i];
    }
}

static inline void begin_vertex(vertex *v, const weights_task *task, int index) {
    const sn_fit *fit = v->fit;
    vec3 p = fit->examples->rest[index];
    v->before = &fit->earlier_skin[index];
    point_products(p, v->products);
    lanes error = {0};
    for (int block = 0; block < fit->examples->blocks; block++) {
        lane_vec r = fit_residual(fit, v->before, index, block);
        v->pull[block] = (lane_affine){{lv_scale(r, p.x), lv_scale(r, p.y), lv_scale(r, p.z), r}};
        error += lv_dot(r, r);
    }
    v->error = lanes_sum(error);

    /* Enough damping to cover the rounding of the gaps between the vertex's own bones. */
    float noise = 0;
    for (int i = 1; i < v->before->count; i++) {
        const lanes *e = gap_entry(fit, v->before->bones[0], v->before->bones[i] / LANES);
        noise = maxf(noise, lanes_get(e + 9, v->before->bones[i] % LANES));
    }
    v->damping = 5e-7f * noise + 3e-4f * v->error + 1e-13f * (float)fit->examples->frame_count;
    v->prior_count = 0;
    int first = task->smoothing > 0 ? fit->neighbors->starts[index] : 0;
    int count = task->smoothing > 0 ? fit->neighbors->starts[index + 1] - first : 0;
    if (count > 0) {
        /* Half of the prior is the vertex's own, or a checkered pattern would flip for ever. */
        float own = (v->damping + task->smoothing) / (v->damping + 2 * task->smoothing);
        add_prior(v, v->before, own);
        for (int i = 0; i < count; i++)
            add_prior(v, &fit->earlier_skin[fit->neighbors->neighbors[first + i]], (1 - own) / (float)count);
        v->damping += 2 * task->smoothing;
    }
    v->pool.count = 0;
    v->pool.least_gap = v->damping;
}

/* The pool of the vertex's own bones alone. */
static inline void pool_own_bones(vertex *v) {
    const sn_carriers *before = v->before;
    bone_pool *pool = &v->pool;
    int n = pool->count = before->count;
    for (int i = 0; i < n; i += 4) {
        int bones[4];
        float slopes[4];
        for (int k = 0; k < 4; k++)
            bones[k] = before->bones[mini(i + k, n - 1)];
        slopes_of(v, bones, slopes);
        for (int k = 0; k < 4; k++) {
            pool->bones[i + k] = bones[k];
            pool->linear[i + k] = slopes[k];
        }
    }
    for (int i = 0; i < n; i++) {
        pool->gaps[i][i] = 0;
        for (int j = 0; j < i; j++) {
            lanes gaps = gaps_to_group(v, pool->bones[i], pool->bones[j] / LANES);
            double gap = lanes_get(&gaps, pool->bones[j] % LANES);
            pool->gaps[i][j] = pool->gaps[j][i] = gap;
            pool->linear[i] -= v->half * gap * before->weights[j];
            pool->linear[j] -= v->half * gap * before->weights[i];
        }
        if (v->prior_count)
            pool->linear[i] += v->damping * (v->prior_weights[i] - before->weights[i]);
    }
}

/* In a scan: the bone's place in the pool, which it joins if need be. -1 where the pool is full. */
static inline int pool_member(vertex *v, int bone) {
    bone_pool *pool = &v->pool;
    for (int i = 0; i < pool->count; i++)
        if (pool->bones[i] == bone)
            return i;
    if (pool->count == SIMPLEX_POOL)
        return -1;
    int member = pool->count++;
    lanes *row = row_of(v, member);
    for (int group = 0; group < lane_blocks(v->fit->bone_count); group++)
        row[group] = gaps_to_group(v, bone, group);
    pool->bones[member] = bone;
    pool->linear[member] = lanes_get(v->linear, bone);
    lanes_set(row, bone, 0);
    for (int i = 0; i <= member; i++)
        pool->gaps[member][i] = pool->gaps[i][member] = lanes_get(row, pool->bones[i]);
    return member;
}

static inline void pool_all_bones(vertex *v) {
    const sn_carriers *before = v->before;
    int groups = lane_blocks(v->fit->bone_count);
    float *linear = (float *)v->linear;
    v->linear[groups - 1] = (lanes){0};
    for (int b = 0; b < v->fit->bone_count; b += 4)
        slopes_of(v, (int[]){b, b + 1, b + 2, b + 3}, linear + b);
    for (int i = 0; i < v->prior_count; i++)
        linear[v->prior_bones[i]] += v->damping * (v->prior_weights[i] - (i < before->count ? before->weights[i] : 0));
    for (int i = 0; i < before->count; i++)
        pool_member(v, before->bones[i]);
    for (int i = 0; i < before->count; i++) {
        for (int j = 0; j < before->count; j++)
            v->pool.linear[j] -= v->half * v->pool.gaps[i][j] * before->weights[i];
        for (int group = 0; group < groups; group++)
            v->linear[group] -= row_of(v, i)[group] * (v->half * before->weights[i]);
    }
}

/* What each bone of a group would gain by joining, after the member that must then leave is gone: simplex_add and
 * simplex_drop, in every lane. */
static inline lanes joining_gains(const vertex *v, const simplex *s, float inverse[][SIMPLEX_SLOTS], float level,
                                  int group) {
    int n = s->count, first = s->members[0];
    lanes dots[SIMPLEX_SLOTS], zero = {0}, distance = row_of(v, first)[group], slope = v->linear[group] - level;
    for (int i = 0; i < n; i++) {
        lanes gap = row_of(v, s->members[i])[group];
        dots[i] = 0.5f * ((float)v->pool.gaps[first][s->members[i]] + distance - gap);
        slope += gap * (0.5f * (float)s->weights[i]);
    }
    lanes shares[SIMPLEX_SLOTS];
    for (int i = 0; i < n; i++) {
        shares[i] = zero;
        for (int j = 1; j < n; j++)
            shares[i] += inverse[i][j] * dots[j];
        distance -= shares[i] * dots[i];
    }
    shares[0] += 1;
    lanes reciprocal = 1 / lanes_max(distance, zero + v->damping), step = slope * reciprocal;
    lanes least = zero + INFINITY;
    for (int i = 0; i < n; i++) {
        lanes weight = (float)s->weights[i] - step * shares[i];
        least = lanes_min(least, weight * lanes_abs(weight) / (inverse[i][i] + shares[i] * shares[i] * reciprocal));
    }
    lanes loss = n < v->fit->max_influences ? lanes_max(-least, zero) : lanes_abs(least);
    return lanes_pick(slope > 0, slope * step - loss, zero - INFINITY);
}

/* The bone that would gain most by joining, or -1. `barred` is one more that may not. */
static inline int best_newcomer(const vertex *v, const simplex *s, const bool *removed, int barred) {
    float inverse[SIMPLEX_SLOTS][SIMPLEX_SLOTS];
    double level = v->pool.linear[s->members[0]];
    for (int i = 0; i < s->count; i++) {
        level += 0.5 * v->pool.gaps[s->members[0]][s->members[i]] * s->weights[i];
        for (int j = 0; j < s->count; j++)
            inverse[i][j] = (float)s->inverse[i][j];
    }
    int best = -1;
    float best_gain = 1e-4f * v->error;
    for (int group = 0; group < lane_blocks(v->fit->bone_count); group++) {
        lanes gains = joining_gains(v, s, inverse, (float)level, group);
        if (lanes_sum(lanes_pick(gains > best_gain, (lanes){0} + 1, (lanes){0})) == 0)
            continue;
        for (int lane = 0, bone = group * LANES; lane < LANES && bone < v->fit->bone_count; lane++, bone++) {
            float gain = lanes_get(&gains, lane);
            if (!(gain > best_gain) || bone == barred || (removed && removed[bone]))
                continue;
            bool member = false;
            for (int i = 0; i < s->count; i++)
                member |= v->pool.bones[s->members[i]] == bone;
            if (!member) {
                best = bone;
                best_gain = gain;
            }
        }
    }
    return best;
}

static inline void exchange_bones(vertex *v, simplex *s, const bool *removed, int barred, int rounds) {
    for (int round = 0; round < rounds; round++) {
        int bone = best_newcomer(v, s, removed, barred), member = bone < 0 ? -1 : pool_member(v, bone);
        if (member < 0)
            return;
        simplex trial;
        simplex_copy(&trial, s);
        simplex_add(&trial, &v->pool, member);
        simplex_trim(&trial, v->fit->max_influences);
        if (!(trial.cost < s->cost))
            return;
        simplex_copy(s, &trial);
    }
}

/* Starts afresh from the one bone that suits the vertex best. False where there is no other. */
static inline bool start_elsewhere(vertex *v, simplex *s, const bool *removed, int barred) {
    int best = -1;
    const float *linear = (const float *)v->linear;
    for (int b = 0; b < v->fit->bone_count; b++)
        if (b != barred && !(removed && removed[b]) && (best < 0 || linear[b] > linear[best]))
            best = b;
    if (best < 0)
        return false;
    simplex_start(s, &v->pool, pool_member(v, best));
    return true;
}

/* How much worse the vertex would be without each of its bones. */
static inline void measure_losses(vertex *v, const simplex *s, float *losses) {
    int pool_count = v->pool.count;
    for (int i = 0; i < s->count; i++) {
        simplex without;
        int bone = v->pool.bones[s->members[i]];
        simplex_copy(&without, s);
        if (s->count > 1) {
            simplex_drop(&without, i);
            simplex_trim(&without, s->count);
        } else {
            start_elsewhere(v, &without, NULL, bone);
        }
        if (without.cost - s->cost > 0.02 * v->error)
            exchange_bones(v, &without, NULL, bone, 1);
        losses[i] = (float)(without.cost - s->cost);
        v->pool.count = pool_count;
    }
}

/* The cost of the old weights' error alone. */
static inline double cost_of(const vertex *v) {
    const bone_pool *pool = &v->pool;
    const sn_carriers *skin = v->before;
    double cost = 0;
    for (int i = 0; i < skin->count; i++) {
        double sum = 2 * pool->linear[i];
        for (int j = 0; j < i; j++)
            sum += 2 * v->half * pool->gaps[i][j] * skin->weights[j];
        cost -= sum * skin->weights[i];
    }
    return cost;
}

static inline void store_weights(const vertex *v, const simplex *s, sn_carriers *skin) {
    double sum = 0;
    for (int i = 0; i < s->count; i++)
        sum += s->weights[i];
    skin->count = s->count;
    for (int i = 0; i < s->count; i++) {
        skin->bones[i] = (uint16_t)v->pool.bones[s->members[i]];
        skin->weights[i] = (float)(s->weights[i] / sum);
    }
}

static inline void solve_vertex(vertex *v, const weights_task *task, int index) {
    begin_vertex(v, task, index);
    task->scan ? pool_all_bones(v) : pool_own_bones(v);
    simplex s = {0};
    for (int i = 0; i < v->before->count; i++)
        if (!task->removed || !task->removed[v->before->bones[i]])
            s.count ? simplex_add(&s, &v->pool, i) : simplex_start(&s, &v->pool, i);
    bool bereft = s.count < v->before->count;
    if (s.count == 0)
        start_elsewhere(v, &s, task->removed, -1);
    simplex_trim(&s, v->fit->max_influences);
    if (task->scan)
        exchange_bones(v, &s, task->removed, -1, bereft ? 4 : 2);
    if (task->losses)
        measure_losses(v, &s, task->losses + (size_t)index * FIT_MAX_INFLUENCES);

    double change = s.cost - cost_of(v);
    if (!isfinite(change) && !bereft)
        change = 0;
    else
        store_weights(v, &s, &task->fit->skin[index]);
    task->fit->errors[index] = maxf(v->error + (task->smoothing > 0 ? 0 : (float)change), 0);
}

static inline void solve_vertices(void *context, int begin, int end, int worker) {
    const weights_task *task = context;
    const sn_fit *fit = task->fit;
    vertex v;
    v.fit = fit;
    v.half = 0.5f / (1 - fit->locality);
    lanes *work = fit->work + (size_t)worker * fit->work_size;
    v.pull = (lane_affine *)work;
    v.rows = work + 12 * fit->examples->blocks;
    for (int index = begin; index < end; index++) {
        bool affected = !task->removed;
        for (int i = 0; !affected && i < fit->skin[index].count; i++)
            affected = task->removed[fit->skin[index].bones[i]];
        if (affected)
            solve_vertex(&v, task, index);
    }
}
LANE_KERNEL(weights_kernel, solve_vertices)

static void run_task(weights_task *task) {
    sn_fit *fit = task->fit;
    const sn_examples *examples = fit->examples;
    if (fit->neighbors)
        task->smoothing = fit->smoothing * (float)examples->frame_count;
    memcpy(fit->earlier_skin, fit->skin, (size_t)examples->vertex_count * sizeof *fit->skin);
    sn_parallel_for(fit->job, fit->bone_count, fit->bone_count > 64 ? 8 : 64, gaps_kernel, fit);
    sn_parallel_for(fit->job, examples->vertex_count, sn_fit_grain(fit, examples->vertex_count, 128), weights_kernel,
                    task);
    double sum = 0;
    for (int v = 0; v < examples->vertex_count; v++)
        sum += (double)examples->masses[v] * fit->errors[v];
    fit->error = sum / (examples->total_mass * examples->frame_count);
}

void sn_fit_weights(sn_fit *fit, bool scan) { run_task(&(weights_task){.fit = fit, .scan = scan}); }

void sn_fit_bone_worth(sn_fit *fit, float *losses, double *worth) {
    run_task(&(weights_task){.fit = fit, .scan = true, .losses = losses});
    memset(worth, 0, (size_t)fit->bone_count * sizeof *worth);
    for (int v = 0; v < fit->examples->vertex_count; v++)
        for (int i = 0; i < fit->skin[v].count; i++)
            worth[fit->skin[v].bones[i]] +=
                fit->examples->masses[v] * losses[(size_t)v * FIT_MAX_INFLUENCES + (size_t)i];
}

void sn_fit_remove_bones(sn_fit *fit, const bool *removed) {
    run_task(&(weights_task){.fit = fit, .scan = true, .removed = removed});
    uint16_t numbers[FIT_MAX_BONES];
    int kept = 0;
    for (int b = 0; b < fit->bone_count; b++) {
        numbers[b] = (uint16_t)kept;
        if (!removed[b])
            memmove(fit_bone(fit, kept++), fit_bone(fit, b), (size_t)fit->examples->blocks * sizeof(lane_affine));
    }
    fit->bone_count = kept;
    for (int v = 0; v < fit->examples->vertex_count; v++)
        for (int i = 0; i < fit->skin[v].count; i++)
            fit->skin[v].bones[i] = numbers[fit->skin[v].bones[i]];
}
