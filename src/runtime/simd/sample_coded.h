/* The kernel that samples compressed clips. coded/coded.h has the layout. */
#ifndef SN_RUNTIME_SIMD_SAMPLE_CODED_H
#define SN_RUNTIME_SIMD_SAMPLE_CODED_H

#include "runtime/simd/slerp.h"

/* Two rows of a table, read from left to right. */
typedef struct row_pair {
    const uint8_t *window; /* Of the next columns, in the first row. */
    size_t apart;          /* Bytes from there to the second row. */
} row_pair;

/* What a moment reads, and the weights of those rows in the frames before and after it. */
typedef struct reading {
    const uint8_t *key_marks;
    size_t marks_apart; /* From those to the residuals' marks. */
    row_pair keys, residuals;
    vf along[2];   /* From the first key to the second. */
    vf present[2]; /* 0 at a key frame, which has no residual. */
} reading;

/* Asks for lines ahead of their use, so that a clip that is not in the cache arrives all at once. */
SN_INLINE void prefetch_lines(const void *start, int count) {
    enum { LINE_BYTES = 64 };
    EACH (i, count)
        SN_PREFETCH((const char *)start + i * LINE_BYTES);
}

SN_INLINE reading start_reading(const sn_coded_clip *coded, int frame) {
    int segment = (int)((unsigned)frame / (unsigned)coded->segment_length);
    int within = frame - segment * coded->segment_length;
    int intervals = segment_intervals(coded->timeline.count, coded->segment_length, segment);
    const sn_coded_table *keys = key_table(coded), *residuals = residual_table(coded, segment);
    bool has_before = within > 0, has_after = within + 1 < intervals;
    float share = 1 / (float)intervals;
    reading r = {
        table_marks(keys),
        (size_t)(table_marks(residuals) - table_marks(keys)),
        {table_row(coded, keys, segment), keys->row_bytes},
        {table_row(coded, residuals, within - has_before), (size_t)(has_before & has_after) * residuals->row_bytes},
        {v_splat((float)within * share), v_splat((float)(within + 1) * share)},
        {v_splat(has_before), v_splat(has_after)}};
    /* Enough for a skeleton of some 60 joints. Past that, the processor follows the streams by itself. */
    prefetch_lines(coded->bytes, 6);
    prefetch_lines(keys, 3);
    prefetch_lines(residuals, 3);
    prefetch_lines(r.keys.window, 6);
    prefetch_lines(r.residuals.window, 4);
    return r;
}

/* The columns of one vector in both rows. The last vector of a group moves on to the next group. */
SN_INLINE void unpack_pair(row_pair *rows, const uint8_t *marks, int lane, vf values[2]) {
    const uint8_t *second = rows->window + window_bytes(marks[SN_WINDOW - 1]);
    const uint8_t *own = lane < SN_WINDOW ? rows->window : second;
    v_columns columns = v_columns_at(marks, lane);
    values[0] = v_unpack(own, second, &columns);
    values[1] = v_unpack(own + rows->apart, second + rows->apart, &columns);
    if (lane + LANES == SN_GROUP)
        rows->window = second + window_bytes(marks[SN_GROUP - 1]);
}

/* The next component of a group, in steps, at the two frames. */
SN_INLINE void decode(reading *r, float before[SN_GROUP], float after[SN_GROUP]) {
    EACH (i, SN_GROUP / LANES) {
        vf keys[2], residuals[2];
        unpack_pair(&r->keys, r->key_marks, i * LANES, keys);
        unpack_pair(&r->residuals, r->key_marks + r->marks_apart, i * LANES, residuals);
        vf rise = keys[1] - keys[0];
        v_store(before + i * LANES, v_madd(residuals[0], r->present[0], v_madd(rise, r->along[0], keys[0])));
        v_store(after + i * LANES, v_madd(residuals[1], r->present[1], v_madd(rise, r->along[1], keys[0])));
    }
    r->key_marks += SN_GROUP;
}

/* A group between the stages. */
typedef struct group_values {
    _Alignas(32) float frames[2][3][SN_GROUP]; /* Its components at the frames before and after. */
    float factors[2][SN_GROUP], cosine[SN_GROUP];
    float result[4 * SN_GROUP]; /* A row for each float of a track. */
} group_values;

/* A projection p stands for the quaternion (f p, f - 1), with the factor f = 2 / (1 + p.p). The dot product of two
 * such is 1 - f f' |p - p'|^2 / 2. */
SN_INLINE void measure_rotations(const sn_coded_group *group, group_values *values) {
    for (int lane = 0; lane < SN_GROUP; lane += LANES) {
        vf p[2][3], factors[2], change[3], step = v_load(group->steps + lane), area = step * step * v_splat(0.5f);
        EACH (side, 2) {
            EACH (c, 3)
                p[side][c] = v_load(values->frames[side][c] + lane);
            factors[side] = v_splat(1) / v_madd(lanes_dot(p[side], p[side], 3), area, v_splat(0.5f));
            v_store(values->factors[side] + lane, factors[side]);
        }
        EACH (c, 3)
            change[c] = p[1][c] - p[0][c];
        v_store(values->cosine + lane,
                v_nmadd(lanes_dot(change, change, 3) * area * factors[0], factors[1], v_splat(1)));
    }
}

SN_INLINE void join_rotations(const sn_coded_group *group, const slerp_terms *terms, group_values *values) {
    for (int lane = 0; lane < SN_GROUP; lane += LANES) {
        vf cosine = v_load(values->cosine + lane), step = v_load(group->steps + lane), weights[2], scales[2], w[2];
        slerp_weights(terms, v_splat(1) - v_flip(cosine, cosine), weights);
        weights[1] = v_flip(weights[1], cosine);
        EACH (side, 2) {
            vf factor = v_load(values->factors[side] + lane);
            scales[side] = weights[side] * (factor * step);
            w[side] = factor - v_splat(1);
        }
        EACH (c, 3)
            v_store(values->result + c * SN_GROUP + lane, v_madd(v_load(values->frames[1][c] + lane), scales[1],
                                                                 v_load(values->frames[0][c] + lane) * scales[0]));
        v_store(values->result + 3 * SN_GROUP + lane, v_madd(w[1], weights[1], w[0] * weights[0]));
    }
}

SN_INLINE void join_lines(reading *r, const sn_coded_group *group, float fraction, float result[SN_GROUP]) {
    float before[SN_GROUP], after[SN_GROUP];
    decode(r, before, after);
    for (int lane = 0; lane < SN_GROUP; lane += LANES) {
        vf value = lanes_lerp(v_load(before + lane), v_load(after + lane), v_splat(fraction));
        v_store(result + lane, value * v_load(group->steps + lane));
    }
}

/* `values` has `width` rows of a group's lanes. */
SN_INLINE void scatter(const sn_coded_group *group, const float *values, int width, float *pose) {
    EACH (i, SN_GROUP) {
        int lane = SN_GROUP - 1 - i;
        float *to = pose + group->slots[lane];
        EACH (c, width)
            memcpy(to + c * SN_ROW, values + c * SN_GROUP + lane, sizeof(float));
    }
}

SN_INLINE void copy_rest(const sinew_skeleton *skeleton, float *pose) {
    const float *rest = skeleton->rest;
    for (int j = 0, count = skeleton->joint_count; j < count; j += LANES)
        EACH (row, SN_BLOCK / SN_ROW)
            v_store(pose + joint_slot(j) + row * SN_ROW, v_load(rest + joint_slot(j) + row * SN_ROW));
    for (int at = skeleton->morphs_at, end = skeleton->float_count; at < end; at += LANES)
        v_store(pose + at, v_load(rest + at));
}

/* Each stage runs over several groups before the next starts, so that their long chains of arithmetic overlap. */
enum { GROUP_BATCH = 16 };

static void sample_coded(const sinew_clip *clip, float time, float *pose) {
    const sn_coded_clip *coded = &clip->coded;
    int rotation_groups = group_count(coded->rotation_count);
    int moving_groups = rotation_groups + group_count(coded->line_count);
    const sn_coded_group *stills = coded_groups(coded) + moving_groups;
    sn_moment moment = sn_timeline_locate(&coded->timeline, time);
    reading r = {0};
    if (moving_groups > 0)
        r = start_reading(coded, moment.frame);
    copy_rest(clip->skeleton, pose);
    for (int g = 0, count = group_count(coded->still_count); g < count; g++)
        scatter(&stills[g], stills[g].steps, 1, pose);

    slerp_terms terms;
    make_slerp_terms(moment.fraction, &terms);
    group_values values[GROUP_BATCH];
    for (int first = 0; first < moving_groups; first += GROUP_BATCH) {
        const sn_coded_group *groups = coded_groups(coded) + first;
        int count = mini(GROUP_BATCH, moving_groups - first), turning = clampi(rotation_groups - first, 0, count);
        for (int g = 0; g < turning; g++)
            EACH (c, 3)
                decode(&r, values[g].frames[0][c], values[g].frames[1][c]);
        for (int g = 0; g < turning; g++)
            measure_rotations(&groups[g], &values[g]);
        for (int g = turning; g < count; g++)
            join_lines(&r, &groups[g], moment.fraction, values[g].result);
        for (int g = 0; g < turning; g++)
            join_rotations(&groups[g], &terms, &values[g]);
        for (int g = turning; g < count; g++)
            scatter(&groups[g], values[g].result, 1, pose);
        for (int g = 0; g < turning; g++)
            scatter(&groups[g], values[g].result, 4, pose);
    }
}

#endif
