/* A heading is kept as the cosine and sine of half its angle, which are linear in the joint's rotation. So a step needs
 * no trigonometry. Where the joint's ancestors are still, it reads that one joint's keys and no pose. */
#include "runtime/root_motion.h"

#include "runtime/joint_track.h"
#include "runtime/model_space.h"
#include "runtime/simd/common.h"

enum { MOST_CURSORS = 8, MOST_SAMPLES = 3 };

/* On the floor. */
typedef struct place {
    float x, z;
    float cosine, sine; /* Of half the heading. */
} place;

/* A joint's space within the model's. Its rotation is the product of the joints' own. */
typedef struct space {
    affine matrix;
    quat rotation;
} space;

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
    int anchor; /* The lowest ancestor that stays still in the model's space; or -1. */
    space anchor_space;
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
    place place;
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

/* The space of a joint's parent, from that of its ancestor `top`. A negative scale is a half turn and a mirror through
 * the origin, and that mirror changes no rotation. */
static void find_space(const sinew_pose *pose, int joint, int top, const space *top_space, space *result) {
    const int *parents = pose->skeleton->parents;
    if (parents[joint] == top) {
        *result = *top_space;
        return;
    }
    for (int above = parents[joint]; above != top; above = parents[above]) {
        transform local = rows_get_joint(pose->floats, above);
        space own = {affine_from_transform(local), local.rotation};
        if (local.scale.x < 0 || local.scale.y < 0 || local.scale.z < 0)
            own.rotation = quat_mul(local.rotation, scale_flip(local.scale));
        if (above != parents[joint])
            own = (space){affine_mul(&own.matrix, &result->matrix), quat_mul(own.rotation, result->rotation)};
        *result = own;
    }
    if (top >= 0)
        *result =
            (space){affine_mul(&top_space->matrix, &result->matrix), quat_mul(top_space->rotation, result->rotation)};
}

static space model_space(void) { return (space){affine_identity(), quat_identity()}; }

static void make_gauge(const space *parent, quat start_rotation, gauge *g) {
    quat r = parent->rotation, s = start_rotation;
    g->parent = parent->matrix;
    g->ahead = quat_mul(quat_conjugate(r), s);
    g->aside = quat_mul(quat_conjugate(r), (quat){s.z, s.w, -s.x, -s.y}); /* After half a turn about +Y. */
    g->up = v3(2 * (r.x * r.y + r.z * r.w), 1 - 2 * (r.x * r.x + r.z * r.z), 2 * (r.y * r.z - r.x * r.w));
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

/* False where the character is not to turn, or the joint has no heading. */
static inline bool has_heading(const sn_root *root, float length2) {
    const float least_length2 = 1e-20f; /* Its inverse is still far inside a float's range. */
    return root->turns && length2 > least_length2;
}

static inline place settle(const sn_root *root, place p) {
    float length2 = p.cosine * p.cosine + p.sine * p.sine;
    if (!has_heading(root, length2))
        return (place){p.x, p.z, 1, 0};
    float scale = sqrtf(length2) * (1 / length2); /* The root and the division run side by side. */
    return (place){p.x, p.z, p.cosine * scale, p.sine * scale};
}

static inline place place_in(const sn_root *root, const gauge *g, const sinew_pose *pose, int joint) {
    const float *at = pose->floats + joint_slot(joint);
    return settle(root, measure(g, rows_get_vec3(at), rows_get_quat(at + SN_ROTATION_AT)));
}

/* Sets the cursor's anchor, and returns whether that is the joint's parent. */
static bool find_anchor(cursor *c, const sinew_clip *clip, const sinew_pose *pose, int joint) {
    const int *parents = pose->skeleton->parents;
    int highest_moving = joint;
    for (int above = parents[joint]; above >= 0; above = parents[above])
        if (sn_clip_moves_joint(clip, above))
            highest_moving = above;
    space model = model_space();
    c->anchor = parents[highest_moving];
    find_space(pose, highest_moving, -1, &model, &c->anchor_space);
    return highest_moving == joint;
}

static cursor *open_cursor(sn_root *root, const sinew_clip *clip) {
    int index = root->oldest;
    for (int i = MOST_CURSORS - 1; i >= 0; i--)
        index = root->clips[i] ? index : i;
    root->oldest = (index + 1) % MOST_CURSORS;
    root->clips[index] = clip;
    cursor *c = &root->cursors[index];
    sample *first = take_sample(root, clip, 0);
    const sinew_pose *pose = &first->pose;
    c->reads_track = find_anchor(c, clip, pose, root->joint) && sn_joint_track_open(&c->track, clip, root->joint, pose);
    space parent;
    find_space(pose, root->joint, c->anchor, &c->anchor_space, &parent);
    c->start_rotation = quat_mul(parent.rotation, sinew_pose_get(pose, root->joint).rotation);
    make_gauge(&parent, c->start_rotation, &c->gauge);
    first->gauge = c->gauge;
    first->place = c->start = c->last = place_in(root, &c->gauge, pose, root->joint);
    c->time = 0;
    c->first = c->intervals = 0;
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

static const place *sample_place(sn_root *root, const cursor *c, const sinew_clip *clip, float time) {
    sample *s = take_sample(root, clip, time);
    space parent;
    find_space(&s->pose, root->joint, c->anchor, &c->anchor_space, &parent);
    make_gauge(&parent, c->start_rotation, &s->gauge);
    s->place = place_in(root, &s->gauge, &s->pose, root->joint);
    return &s->place;
}

/* Its heading need not be of unit length. */
SN_INLINE place find_place(sn_root *root, cursor *c, const sinew_clip *clip, float time) {
    if (time == 0 || (c->reads_track && !c->track.timeline))
        return c->start;
    if (!c->reads_track)
        return *sample_place(root, c, clip, time);
    sn_moment moment = sn_timeline_locate(c->track.timeline, time);
    if (moment.frame < c->first || moment.frame >= c->first + c->intervals)
        read_places(c, moment.frame);
    const place *a = &c->places[moment.frame - c->first], *b = a + 1;
    float t = moment.fraction, turned = slerp_fraction(t, c->gaps[moment.frame - c->first]);
    return (place){lerpf(a->x, b->x, t), lerpf(a->z, b->z, t), lerpf(a->cosine, b->cosine, turned),
                   lerpf(a->sine, b->sine, turned)};
}

static void move_cursor(sn_root *root, cursor *c, const sinew_clip *clip, float time) {
    c->last = settle(root, find_place(root, c, clip, time));
    c->time = time;
}

/* Turns a level vector about +Y, by the angle whose half has this cosine and sine. If those are not of unit length, it
 * grows by the square of their length. */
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

void sn_root_stride(sn_root *root, const sinew_clip *clip, float from, float to, sn_stride *stride) {
    cursor *c = cursor_of(root, clip);
    if (from != c->time)
        move_cursor(root, c, clip, from);
    place before = c->last, after = to != from ? find_place(root, c, clip, to) : before;
    c->last = settle(root, after);
    c->time = to;

    /* The stride does not wait for the heading's length. */
    float length2 = after.cosine * after.cosine + after.sine * after.sine;
    if (!has_heading(root, length2)) {
        after = c->last;
        length2 = 1;
    }
    float cosine = after.cosine * before.cosine + after.sine * before.sine;
    float sine = after.sine * before.cosine - after.cosine * before.sine;
    /* The held joint stands at the start's place, so the character turns about that. */
    vec3 shift = turned(after.x - before.x, after.z - before.z, before.cosine, -before.sine);
    vec3 swung = v3_madd(v3(c->start.x, 0, c->start.z), turned(c->start.x, c->start.z, cosine, sine), -1 / length2);
    shift = v3_add(shift, swung);
    if (stride->turn != 0)
        shift = turned(shift.x, shift.z, cosf(stride->turn / 2), sinf(stride->turn / 2));
    stride->x += shift.x;
    stride->z += shift.z;
    stride->turn += angle_of(cosine, sine);
}

SN_INLINE void hold(const gauge *g, const place *start, const place *now, sinew_pose *pose, int joint) {
    float *at = pose->floats + joint_slot(joint);
    rows_set_vec3(at,
                  v3_madd(v3_madd(rows_get_vec3(at), g->along_x, start->x - now->x), g->along_z, start->z - now->z));
    vec3 axis = v3_scale(g->up, -now->sine);
    rows_set_quat(at + SN_ROTATION_AT,
                  quat_mul((quat){axis.x, axis.y, axis.z, now->cosine}, rows_get_quat(at + SN_ROTATION_AT)));
}

bool sn_root_recall(sn_root *root, const sinew_clip *clip, float time, sinew_pose *pose) {
    for (const sample *s = root->samples; s < root->samples + MOST_SAMPLES; s++)
        if (s->clip == clip && s->time == time) {
            sinew_pose_copy(pose, &s->pose);
            /* Opening a cursor may reuse the sample. */
            gauge g = s->gauge;
            place now = s->place;
            hold(&g, &cursor_of(root, clip)->start, &now, pose, root->joint);
            return true;
        }
    return false;
}

void sn_root_hold(sn_root *root, const sinew_clip *clip, float time, sinew_pose *pose, int joint) {
    const cursor *c = cursor_of(root, clip);
    if (c->reads_track && c->time == time) {
        hold(&c->gauge, &c->start, &c->last, pose, joint);
        return;
    }
    /* A level of detail has other numbers for the ancestors, so this starts from the model's space. */
    space model = model_space(), parent;
    gauge g;
    find_space(pose, joint, -1, &model, &parent);
    make_gauge(&parent, c->start_rotation, &g);
    place now = place_in(root, &g, pose, joint);
    hold(&g, &c->start, &now, pose, joint);
}

transform sn_stride_to_transform(const sn_stride *stride) {
    const float small_angle = 0.1f; /* Up to here, the series are exact in a float. */
    float half = stride->turn / 2, square = half * half;
    quat turn = {0, half * (1 + square * (square * (1 / 120.0f) - 1 / 6.0f)), 0,
                 1 + square * (square * (1 / 24.0f) - 0.5f)};
    return (transform){v3(stride->x, 0, stride->z),
                       fabsf(half) < small_angle ? turn : quat_axis_angle(v3(0, 1, 0), stride->turn),
                       {1, 1, 1}};
}
