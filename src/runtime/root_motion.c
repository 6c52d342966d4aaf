/* A heading is kept as the cosine and sine of half its angle, which are linear in the joint's rotation. So a step needs
 * no trigonometry. Where the joint's ancestors are still, it reads that one joint's keys and no pose. */
#include "runtime/root_motion.h"

#include "runtime/joint_track.h"
#include "runtime/model_space.h"

enum { MOST_CURSORS = 8, MOST_SAMPLES = 3 };

/* On the floor. */
typedef struct place {
    float x, z;
    float cosine, sine; /* Of half the heading. */
} place;

/* From the joint's local transform to its place. */
typedef struct gauge {
    affine parent;
    quat ahead, aside;         /* A rotation's dot products with these are its heading's cosine and sine. */
    vec3 along_x, along_z, up; /* The model's axes in the parent's space; `up` is an axis of rotation. */
} gauge;

/* The way of one clip. */
typedef struct cursor {
    bool reads_track; /* Or else whole poses, and the gauge holds only at the start. */
    gauge gauge;
    place start;
    quat start_rotation; /* In the model's space. */
    float time;          /* Of the last place that was asked for. */
    place last;
    /* A run of frames: the place at each, and 1 less the dot product of its rotation with the next one. */
    int first, intervals;
    place places[SN_MAX_SEGMENT + 1];
    float gaps[SN_MAX_SEGMENT];
    sn_joint_track track;
} cursor;

/* A whole pose that a stride needed, kept for the evaluation that follows. */
typedef struct sample {
    const sinew_clip *clip;
    float time;
    sinew_pose pose;
    gauge gauge;
} sample;

struct sn_root {
    const sinew_clip *clips[MOST_CURSORS];
    int joint, oldest, oldest_sample;
    bool turns;
    sample samples[MOST_SAMPLES];
    cursor cursors[MOST_CURSORS];
};

sn_root *sn_root_make(const sinew_skeleton *skeleton, int joint, bool turns, sn_pool *pool) {
    sn_root *root = SN_NEW(pool, sn_root, 1);
    for (int i = 0; root && i < MOST_SAMPLES; i++)
        sn_pose_init(&root->samples[i].pose, skeleton, pool);
    if (!root || pool->failed)
        return NULL;
    root->joint = joint;
    root->turns = turns;
    return root;
}

void sn_root_forget(sn_root *root, const sinew_clip *clip) {
    for (int i = 0; i < MOST_CURSORS; i++)
        if (root->clips[i] == clip)
            root->clips[i] = NULL;
    for (int i = 0; i < MOST_SAMPLES; i++)
        if (root->samples[i].clip == clip)
            root->samples[i].clip = NULL;
}

/* The rotation of a joint's parent in the model's space, which is the product of the ancestors' own. A negative scale
 * is a half turn and a mirror through the origin, and that mirror changes no rotation. */
static quat turn_of_parent(const sinew_pose *pose, int joint, affine *matrix) {
    const int *parents = pose->skeleton->parents;
    quat turn = quat_identity();
    *matrix = affine_identity();
    for (int above = parents[joint]; above >= 0; above = parents[above]) {
        transform local = rows_get_joint(pose->floats, above);
        affine own = affine_from_transform(local);
        *matrix = above == parents[joint] ? own : affine_mul(&own, matrix);
        if (local.scale.x < 0 || local.scale.y < 0 || local.scale.z < 0)
            turn = quat_mul(scale_flip(local.scale), turn);
        turn = quat_mul(local.rotation, turn);
    }
    return turn;
}

static void make_gauge(const sinew_pose *pose, int joint, quat start_rotation, gauge *g) {
    quat back = quat_conjugate(turn_of_parent(pose, joint, &g->parent));
    g->ahead = quat_mul(back, start_rotation);
    g->aside = quat_mul(back, quat_mul((quat){0, 1, 0, 0}, start_rotation));
    g->up = quat_rotate(back, v3(0, 1, 0));
    /* Two columns of the parent's inverse. */
    vec3 x = v3_load(g->parent.m[0]), y = v3_load(g->parent.m[1]), z = v3_load(g->parent.m[2]);
    float scale = 1 / v3_dot(x, v3_cross(y, z));
    g->along_x = isfinite(scale) ? v3_scale(v3_cross(y, z), scale) : v3(0, 0, 0);
    g->along_z = isfinite(scale) ? v3_scale(v3_cross(x, y), scale) : v3(0, 0, 0);
}

static sample *take_sample(sn_root *root, const sinew_clip *clip, float time) {
    sample *s = &root->samples[root->oldest_sample];
    root->oldest_sample = (root->oldest_sample + 1) % MOST_SAMPLES;
    s->clip = clip;
    s->time = time;
    sinew_clip_sample(clip, time, &s->pose);
    return s;
}

/* Its heading is not yet of unit length. */
static inline place measure(const gauge *g, vec3 translation, quat rotation) {
    return (place){v3_dot(v3_load(g->parent.m[0]), translation) + g->parent.m[0][3],
                   v3_dot(v3_load(g->parent.m[2]), translation) + g->parent.m[2][3], quat_dot(rotation, g->ahead),
                   quat_dot(rotation, g->aside)};
}

static inline place settle(const sn_root *root, place p) {
    float length2 = p.cosine * p.cosine + p.sine * p.sine;
    if (!root->turns || !(length2 > 1e-20f))
        return (place){p.x, p.z, 1, 0};
    float scale = 1 / sqrtf(length2);
    return (place){p.x, p.z, p.cosine * scale, p.sine * scale};
}

static inline place place_in(const sn_root *root, const gauge *g, const sinew_pose *pose, int joint) {
    const float *at = pose->floats + joint_slot(joint);
    return settle(root, measure(g, rows_get_vec3(at), rows_get_quat(at + SN_ROTATION_AT)));
}

static cursor *open_cursor(sn_root *root, const sinew_clip *clip) {
    int index = root->oldest;
    for (int i = 0; i < MOST_CURSORS; i++)
        index = root->clips[i] ? index : i;
    root->oldest = (index + 1) % MOST_CURSORS;
    root->clips[index] = clip;
    cursor *c = &root->cursors[index];
    sample *first = take_sample(root, clip, 0);
    const sinew_pose *pose = &first->pose;
    const int *parents = pose->skeleton->parents;
    affine parent;
    c->start_rotation =
        quat_mul(turn_of_parent(pose, root->joint, &parent), sinew_pose_get(pose, root->joint).rotation);
    make_gauge(pose, root->joint, c->start_rotation, &c->gauge);
    first->gauge = c->gauge;
    c->start = c->last = place_in(root, &c->gauge, pose, root->joint);
    c->time = 0;
    c->first = c->intervals = 0;
    c->reads_track = sn_joint_track_open(&c->track, clip, root->joint, pose);
    for (int joint = parents[root->joint]; joint >= 0 && c->reads_track; joint = parents[joint])
        c->reads_track = !sn_clip_moves_joint(clip, joint);
    return c;
}

static inline cursor *cursor_of(sn_root *root, const sinew_clip *clip) {
    for (int i = 0; i < MOST_CURSORS; i++)
        if (root->clips[i] == clip)
            return &root->cursors[i];
    return open_cursor(root, clip);
}

static void read_places(cursor *c, int frame) {
    float values[SN_MAX_SEGMENT + 1][SN_TRACK_FLOATS];
    c->intervals = sn_joint_track_read(&c->track, frame, &c->first, values) - 1;
    quat before = quat_identity();
    for (int f = 0; f <= c->intervals; f++) {
        quat rotation = quat_align((quat){values[f][3], values[f][4], values[f][5], values[f][6]}, before);
        c->places[f] = measure(&c->gauge, v3_load(values[f]), rotation);
        if (f > 0)
            c->gaps[f - 1] = 1 - quat_dot(before, rotation);
        before = rotation;
    }
}

/* The fraction at which a plain lerp of two rotations points as their slerp does. */
static inline float slerp_fraction(float t, float gap) {
    const float small_gap = 0.01f; /* Up to here, the series' first term is good to 1e-6 radians. */
    if (gap < small_gap)
        return t + gap * t * (1 - t) * (1 - 2 * t) * (1 / 3.0f);
    float angle = acosf(1 - gap), part = sinf(t * angle);
    return part / (part + sinf((1 - t) * angle));
}

static place find_place(sn_root *root, cursor *c, const sinew_clip *clip, float time) {
    if (!c->reads_track) {
        sample *s = take_sample(root, clip, time);
        make_gauge(&s->pose, root->joint, c->start_rotation, &s->gauge);
        return place_in(root, &s->gauge, &s->pose, root->joint);
    }
    if (!c->track.timeline)
        return c->start;
    sn_moment moment = sn_timeline_locate(c->track.timeline, time);
    if (moment.frame < c->first || moment.frame >= c->first + c->intervals)
        read_places(c, moment.frame);
    const place *a = &c->places[moment.frame - c->first], *b = a + 1;
    float t = moment.fraction, turned = slerp_fraction(t, c->gaps[moment.frame - c->first]);
    return settle(root, (place){lerpf(a->x, b->x, t), lerpf(a->z, b->z, t), lerpf(a->cosine, b->cosine, turned),
                                lerpf(a->sine, b->sine, turned)});
}

static inline place place_at(sn_root *root, cursor *c, const sinew_clip *clip, float time) {
    if (time != c->time) {
        c->last = time == 0 ? c->start : find_place(root, c, clip, time);
        c->time = time;
    }
    return c->last;
}

/* Turns a level vector about +Y, by the angle whose half has this cosine and sine. */
static inline vec3 turned(float x, float z, float cosine, float sine) {
    float c = cosine * cosine - sine * sine, s = 2 * cosine * sine;
    return v3(x * c + z * s, 0, z * c - x * s);
}

/* The shorter way round. */
static inline float angle_of(float cosine, float sine) {
    const float small_tangent = 0.1f; /* Up to here, three terms of the series are exact in a float. */
    float t = sine / cosine, square = t * t;
    return 2 * (fabsf(t) < small_tangent ? t * (1 + square * (square * 0.2f - 1 / 3.0f)) : atanf(t));
}

sn_stride sn_stride_then(sn_stride first, sn_stride second) {
    if (first.turn != 0)
        second.shift = turned(second.shift.x, second.shift.z, cosf(first.turn / 2), sinf(first.turn / 2));
    return (sn_stride){v3_add(first.shift, second.shift), first.turn + second.turn};
}

sn_stride sn_root_stride(sn_root *root, const sinew_clip *clip, float from, float to) {
    cursor *c = cursor_of(root, clip);
    place before = place_at(root, c, clip, from), after = place_at(root, c, clip, to);
    float cosine = after.cosine * before.cosine + after.sine * before.sine;
    float sine = after.sine * before.cosine - after.cosine * before.sine;
    /* The held joint stands at the start's place, so the character turns about that. */
    vec3 shift = turned(after.x - before.x, after.z - before.z, before.cosine, -before.sine);
    vec3 swung = v3_sub(v3(c->start.x, 0, c->start.z), turned(c->start.x, c->start.z, cosine, sine));
    return (sn_stride){v3_add(shift, swung), angle_of(cosine, sine)};
}

static inline void hold(const gauge *g, place start, place now, sinew_pose *pose, int joint) {
    float *at = pose->floats + joint_slot(joint);
    rows_set_vec3(at, v3_madd(v3_madd(rows_get_vec3(at), g->along_x, start.x - now.x), g->along_z, start.z - now.z));
    vec3 axis = v3_scale(g->up, -now.sine);
    rows_set_quat(at + SN_ROTATION_AT,
                  quat_mul((quat){axis.x, axis.y, axis.z, now.cosine}, rows_get_quat(at + SN_ROTATION_AT)));
}

bool sn_root_recall(sn_root *root, const sinew_clip *clip, float time, sinew_pose *pose) {
    for (const sample *s = root->samples; s < root->samples + MOST_SAMPLES; s++)
        if (s->clip == clip && s->time == time) {
            sinew_pose_copy(pose, &s->pose);
            gauge g = s->gauge;
            hold(&g, cursor_of(root, clip)->start, place_in(root, &g, pose, root->joint), pose, root->joint);
            return true;
        }
    return false;
}

void sn_root_hold(sn_root *root, const sinew_clip *clip, float time, sinew_pose *pose, int joint) {
    const cursor *c = cursor_of(root, clip);
    if (c->reads_track && c->time == time) {
        hold(&c->gauge, c->start, c->last, pose, joint);
        return;
    }
    gauge g;
    make_gauge(pose, joint, c->start_rotation, &g);
    hold(&g, c->start, place_in(root, &g, pose, joint), pose, joint);
}

transform sn_stride_to_transform(sn_stride stride) {
    const float small_angle = 0.1f; /* Up to here, the series are exact in a float. */
    float half = stride.turn / 2, square = half * half;
    quat turn = {0, half * (1 + square * (square * (1 / 120.0f) - 1 / 6.0f)), 0,
                 1 + square * (square * (1 / 24.0f) - 0.5f)};
    return (transform){
        stride.shift, fabsf(half) < small_angle ? turn : quat_axis_angle(v3(0, 1, 0), stride.turn), {1, 1, 1}};
}
