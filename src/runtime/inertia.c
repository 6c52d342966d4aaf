/* With s the share of the time that has passed, an offset x of velocity v becomes (1 - s)^4 (x + (4x + vT) s). That is
 * the quintic which reaches 0 with no velocity, acceleration or jerk. It is linear in x and v, so two factors serve
 * every joint. */
#include "runtime/inertia.h"

#include <assert.h>

#include "runtime/lod/lod.h"

bool sn_inertia_init(sn_inertia *inertia, const sinew_skeleton *skeleton, sn_pool *pool) {
    inertia->offsets = SN_NEW(pool, float, skeleton->float_count);
    inertia->velocities = SN_NEW(pool, float, skeleton->float_count);
    for (int i = 0; i < SN_PROBES; i++)
        sn_pose_init(&inertia->probes[i], skeleton, pool);
    return !pool->failed;
}

void sn_inertia_compare(sn_inertia *inertia, int probe, const sinew_pose *fresh) {
    const sinew_skeleton *skeleton = fresh->skeleton;
    float *old = inertia->probes[probe].floats;
    for (int joint = 0; joint < whole_rows(skeleton->joint_count) * SN_ROW; joint++) {
        transform before = rows_get_joint(old, joint), after = rows_get_joint(fresh->floats, joint);
        quat turn = quat_align(quat_mul(before.rotation, quat_conjugate(after.rotation)), quat_identity());
        vec3 projected = v3_scale(quat_xyz(turn), 1 / (1 + turn.w));
        transform offset = {v3_sub(before.translation, after.translation),
                            {projected.x, projected.y, projected.z, 0},
                            v3_sub(before.scale, after.scale)};
        rows_set_joint(old, joint, &offset);
    }
    for (int i = skeleton->morphs_at; i < skeleton->float_count; i++)
        old[i] -= fresh->floats[i];
}

void sn_inertia_start(sn_inertia *inertia, float duration) {
    assert(duration > 0);
    const sinew_pose *probes = inertia->probes;
    for (int i = 0; i < probes->skeleton->float_count; i++) {
        /* The smaller of two differences, so that a jump between keys is not taken for a speed. */
        float early = probes[1].floats[i] - probes[0].floats[i], late = probes[2].floats[i] - probes[1].floats[i];
        inertia->offsets[i] = probes[0].floats[i];
        inertia->velocities[i] = (fabsf(early) < fabsf(late) ? early : late) / SN_PROBE_SECONDS;
    }
    inertia->duration = duration;
    inertia->elapsed = 0;
    inertia->knows_new_pace = false;
}

/* The integral of the offset's factor from `seconds` to the end. */
static float time_left(const sn_inertia *inertia, float seconds) {
    float u = maxf(1 - seconds / inertia->duration, 0);
    return inertia->duration * squaref(squaref(u)) * u * (1 - u * (2 / 3.0f));
}

void sn_inertia_advance(sn_inertia *inertia, float seconds, sn_stride *stride) {
    if (seconds == 0)
        return;
    float rate = 1 / seconds;
    if (inertia_is_active(inertia)) {
        if (!inertia->knows_new_pace) {
            inertia->pace_offset = inertia->pace;
            stride_mix(&inertia->pace_offset, 1, stride, -rate);
        }
        inertia->knows_new_pace = true;
        float end = minf(inertia->elapsed + fabsf(seconds), inertia->duration);
        float share = copysignf(time_left(inertia, inertia->elapsed) - time_left(inertia, end), seconds);
        stride_mix(stride, 1, &inertia->pace_offset, share);
        inertia->elapsed = end;
    }
    if (isfinite(rate))
        inertia->pace = (sn_stride){stride->x * rate, stride->z * rate, stride->turn * rate};
}

/* Loops of a fixed length over arrays that do not overlap, which compilers turn into vector code. */
static inline void add_row(float *restrict row, const float *restrict offsets, const float *restrict velocities,
                           float kept, float carried) {
    for (int k = 0; k < SN_ROW; k++)
        row[k] += kept * offsets[k] + carried * velocities[k];
}

static inline void turn_rows(float *restrict rows, const float *restrict offsets, const float *restrict velocities,
                             float kept, float carried) {
    for (int k = 0; k < SN_ROW; k++) {
        vec3 p = v3_madd(v3_scale(rows_get_vec3(offsets + k), kept), rows_get_vec3(velocities + k), carried);
        rows_set_quat(rows + k, quat_mul(unprojected(p), rows_get_quat(rows + k)));
    }
}

void sn_inertia_apply(sn_inertia *inertia, float ahead, const sinew_lod *lod, sinew_pose *pose) {
    assert(inertia_is_active(inertia));
    const float *offsets = inertia->offsets, *velocities = inertia->velocities;
    if (lod) {
        sn_lod_gather(lod, offsets, inertia->probes[0].floats);
        sn_lod_gather(lod, velocities, inertia->probes[1].floats);
        offsets = inertia->probes[0].floats;
        velocities = inertia->probes[1].floats;
    }
    float s = minf((inertia->elapsed + ahead) / inertia->duration, 1), fade = squaref(squaref(1 - s));
    float kept = fade * (1 + 4 * s), carried = fade * s * inertia->duration;
    for (int at = 0; at < pose->skeleton->float_count; at += SN_ROW) {
        if (at < pose->skeleton->morphs_at && at % SN_BLOCK == SN_ROTATION_AT) {
            turn_rows(pose->floats + at, offsets + at, velocities + at, kept, carried);
            at += 3 * SN_ROW;
        } else {
            add_row(pose->floats + at, offsets + at, velocities + at, kept, carried);
        }
    }
}
