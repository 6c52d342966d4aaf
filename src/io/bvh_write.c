/* BVH has no rest rotations and no scale. So the bind pose becomes the zero pose, with every joint on the world's axes,
 * and a frame holds each joint's turn from it. */
#include "io/dropped.h"
#include "io/format.h"
#include "model/events.h"
#include "model/frame.h"
#include "model/timing.h"

#define LEAST_CHANGE 1e-3f /* Of a scale or a weight. Less is an exporter's rounding, and not worth a warning. */
#define MOST_VALUES 2e9    /* Frames times nodes. */

typedef struct joint {
    int first_child, next_sibling; /* Nodes that are written; -1 for none. */
    bool written, end_site, slides;
    vec3 offset;
    quat bind_rotation;
    quat turn;       /* In this frame, from the bind pose, in world space. */
    float angles[3]; /* The last frame's Z, X and Y, in degrees. */
} joint;

typedef struct writer {
    const sinew_model *model;
    sn_output *out;
    sn_frame frame;
    joint *joints; /* One a node, and a last for a root of our own, which stays at the origin. */
    int *order;    /* As written. */
    int root, count, clip, frame_count;
    double rate, start; /* Frames a second, and the first frame's time. */
} writer;

static int parent_of(const writer *w, int node) {
    int parent = node == w->root ? -1 : w->model->nodes[node].parent;
    return parent < 0 && node != w->root ? w->model->node_count : parent;
}

static vec3 place_of(const writer *w, int node) {
    return node < 0 || node == w->model->node_count ? v3(0, 0, 0) : affine_origin(&w->frame.worlds[node]);
}

static bool is_skin_joint(const sinew_model *model, int node) {
    for (int s = 0; s < model->skin_count; s++)
        for (int j = 0; j < model->skins[s].joint_count; j++)
            if (model->skins[s].joints[j] == node)
                return true;
    return false;
}

/* The skins' joints, the bare nodes under them and all that joins them; without a skin, every node. */
static void choose_joints(writer *w) {
    const sinew_model *model = w->model;
    for (int s = 0; s < model->skin_count; s++)
        for (int j = 0; j < model->skins[s].joint_count; j++)
            w->joints[model->skins[s].joints[j]].written = true;
    for (int i = 0; i < model->node_count; i++) {
        const sn_node *node = &model->nodes[w->frame.order[i]];
        w->joints[w->frame.order[i]].written |=
            model->skin_count == 0 || (node->mesh < 0 && node->parent >= 0 && w->joints[node->parent].written);
    }
    for (int i = 0; i <= model->node_count; i++)
        w->joints[i].first_child = w->joints[i].next_sibling = -1;
    w->root = model->node_count;
    for (int i = model->node_count - 1; i >= 0; i--) {
        int node = w->frame.order[i];
        joint *parent = &w->joints[parent_of(w, node)];
        if (w->joints[node].written) {
            parent->written = true;
            w->joints[node].next_sibling = parent->first_child;
            parent->first_child = node;
        }
    }
    /* Skip the holders above the skeleton. */
    for (int only; (only = w->joints[w->root].first_child) >= 0 && w->joints[only].next_sibling < 0; w->root = only)
        if (w->root < model->node_count && (model->skin_count == 0 || is_skin_joint(model, w->root)))
            break;
}

static bool is_named_as_end(const char *name) {
    size_t length = name ? strlen(name) : 0;
    return length > 4 && sn_same_word(name + length - 4, "_end");
}

static void list_joints(writer *w) {
    for (int node = w->root; node >= 0;) {
        joint *j = &w->joints[node];
        int parent = parent_of(w, node);
        w->order[w->count++] = node;
        j->offset = v3_sub(place_of(w, node), place_of(w, parent));
        j->turn = quat_identity();
        j->slides = node == w->root;
        if (node < w->model->node_count) {
            j->bind_rotation = sn_affine_to_transform(&w->frame.worlds[node]).rotation;
            j->end_site = parent >= 0 && j->first_child < 0 && is_named_as_end(w->model->nodes[node].name);
        }
        if (j->first_child >= 0) {
            node = j->first_child;
            continue;
        }
        while (node != w->root && w->joints[node].next_sibling < 0)
            node = parent_of(w, node);
        node = node == w->root ? -1 : w->joints[node].next_sibling;
    }
}

static void sample(writer *w, int frame) {
    sn_frame_sample(w->model, w->clip, (float)(w->start + frame / w->rate), &w->frame);
    for (int i = 0; i < w->count; i++) {
        joint *j = &w->joints[w->order[i]];
        if (w->order[i] < w->model->node_count)
            j->turn = quat_mul(sn_affine_to_transform(&w->frame.worlds[w->order[i]]).rotation,
                               quat_conjugate(j->bind_rotation));
    }
}

static quat parent_turn(const writer *w, int node) {
    return node == w->root ? quat_identity() : w->joints[parent_of(w, node)].turn;
}

static vec3 position_of(const writer *w, int node) {
    return quat_unrotate(parent_turn(w, node), v3_sub(place_of(w, node), place_of(w, parent_of(w, node))));
}

/* A joint that leaves its offset needs six channels. */
static void find_sliding_joints(writer *w) {
    float longest = 0;
    for (int i = 1; i < w->count; i++)
        longest = maxf(longest, v3_length(w->joints[w->order[i]].offset));
    for (int f = 0; f < w->frame_count; f++) {
        sample(w, f);
        for (int i = 1; i < w->count; i++) {
            joint *j = &w->joints[w->order[i]];
            j->slides |= v3_distance(position_of(w, w->order[i]), j->offset) > 1e-3f * longest;
        }
    }
}

static void put_line(sn_output *out, int depth, const char *text) {
    sn_put_char(out, '\n');
    for (int i = 0; i < mini(depth, 64); i++)
        sn_put_char(out, '\t');
    sn_put_text(out, text);
}

/* Rounded to six decimals, as readers of the format do not all take an exponent. */
static void put_number(sn_output *out, double value) {
    long long millionths = llround(fmin(fabs(value), 1e12) * 1e6);
    sn_put_format(out, "%s%lld.%06lld", value < 0 && millionths ? "-" : "", millionths / 1000000, millionths % 1000000);
}

static void put_vector(sn_output *out, vec3 v) {
    for (int axis = 0; axis < 3; axis++) {
        sn_put_text(out, axis ? " " : "");
        put_number(out, v3_at(v, axis));
    }
}

static void put_name(const writer *w, int node) {
    const char *name = node == w->model->node_count ? "Skeleton" : w->model->nodes[node].name;
    if (!name || !*name)
        sn_put_format(w->out, "node%d", node);
    for (; name && *name; name++)
        sn_put_char(w->out, (char)(sn_is_space(*name) || *name == '{' || *name == '}' ? '_' : *name));
}

static void put_end_site(sn_output *out, int depth, vec3 offset) {
    put_line(out, depth, "End Site");
    put_line(out, depth, "{");
    put_line(out, depth + 1, "OFFSET ");
    put_vector(out, offset);
    put_line(out, depth, "}");
}

static void put_hierarchy(const writer *w) {
    sn_put_text(w->out, "HIERARCHY");
    for (int i = 0, depth = 0, open = -1; i <= w->count; i++) {
        for (int parent = i < w->count ? parent_of(w, w->order[i]) : -1; open != parent; open = parent_of(w, open))
            put_line(w->out, --depth, "}");
        if (i == w->count)
            break;
        const joint *j = &w->joints[w->order[i]];
        if (j->end_site) {
            put_end_site(w->out, depth, j->offset);
            continue;
        }
        open = w->order[i];
        put_line(w->out, depth, i == 0 ? "ROOT " : "JOINT ");
        put_name(w, open);
        put_line(w->out, depth++, "{");
        put_line(w->out, depth, "OFFSET ");
        put_vector(w->out, j->offset);
        put_line(w->out, depth, j->slides ? "CHANNELS 6 Xposition Yposition Zposition" : "CHANNELS 3");
        sn_put_text(w->out, " Zrotation Xrotation Yrotation");
        if (j->first_child < 0)
            put_end_site(w->out, depth, v3_scale(j->offset, 0.25f));
    }
}

/* The angles of Rz Rx Ry, each the nearest to the last frame's, so that a reader may interpolate them. */
static void update_angles(quat q, float angles[3]) {
    vec3 x = quat_rotate(q, v3(1, 0, 0)), y = quat_rotate(q, v3(0, 1, 0));
    float level = hypotf(y.x, y.y), about_z = level > 1e-4f ? atan2f(-y.x, y.y) : radiansf(angles[0]);
    float about_x = atan2f(y.z, level);
    vec3 left =
        quat_unrotate(quat_mul(quat_axis_angle(v3(0, 0, 1), about_z), quat_axis_angle(v3(1, 0, 0), about_x)), x);
    float about_y = atan2f(-left.z, left.x);
    float choices[2][3] = {{about_z, about_x, about_y}, {about_z + SN_PIF, SN_PIF - about_x, about_y + SN_PIF}};
    float distances[2] = {0, 0};
    for (int c = 0; c < 2; c++) {
        for (int k = 0; k < 3; k++) {
            float step = remainderf(choices[c][k] * (180 / SN_PIF) - angles[k], 360);
            choices[c][k] = angles[k] + step;
            distances[c] += fabsf(step);
        }
    }
    memcpy(angles, choices[distances[1] < distances[0]], sizeof choices[0]);
}

static void put_frame(writer *w) {
    for (int i = 0; i < w->count; i++) {
        int node = w->order[i];
        joint *j = &w->joints[node];
        if (j->end_site)
            continue;
        sn_put_char(w->out, i == 0 ? '\n' : ' ');
        if (j->slides) {
            put_vector(w->out, position_of(w, node));
            sn_put_char(w->out, ' ');
        }
        update_angles(quat_mul(quat_conjugate(parent_turn(w, node)), j->turn), j->angles);
        put_vector(w->out, v3_load(j->angles));
    }
}

static bool changes(const sn_channel *channel) {
    size_t width = (size_t)channel->width, stride = channel->interpolation == SINEW_CUBIC ? 3 * width : width;
    const float *first = channel->values + (stride > width ? width : 0);
    for (size_t k = 1; k < (size_t)channel->key_count; k++)
        for (size_t c = 0; c < width; c++)
            if (fabsf(first[k * stride + c] - first[c]) > LEAST_CHANGE)
                return true;
    return false;
}

static void warn_of_losses(const writer *w, sinew_report *report) {
    const sn_animation *clip = &w->model->clips[w->clip];
    sn_dropped dropped = {0};
    for (int i = 0; i < clip->channel_count; i++) {
        sinew_property property = clip->channels[i].property;
        if (property >= SINEW_SCALE && changes(&clip->channels[i]))
            sn_dropped_add(&dropped, "%s",
                           property == SINEW_SCALE           ? "scale"
                           : property == SINEW_MORPH_WEIGHTS ? "morph weights"
                                                             : "the properties of extensions");
    }
    sn_dropped_warn(&dropped, w->out->path, "BVH cannot hold the animation of", report);
}

static sinew_status choose_frames(writer *w, int clip, sinew_report *report) {
    const sinew_model *model = w->model;
    w->clip = -1;
    w->rate = 30;
    w->frame_count = 1;
    if (model->clip_count == 0 && clip == 0)
        return SINEW_OK;
    if (clip < 0 || clip >= model->clip_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "there is no clip %d", clip);
    w->clip = clip;
    w->rate = sn_clip_frame_rate(&model->clips[clip]);
    w->start = sn_clip_late_start(&model->clips[clip]);
    double frames = round((sn_clip_duration(&model->clips[clip]) - w->start) * w->rate) + 1;
    if (frames > 4e6 || frames * model->node_count > MOST_VALUES)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "the clip is too long for a BVH file");
    w->frame_count = (int)frames;
    if (w->start > 0)
        sn_warn_dropped(report, "%s: the clip is still for its first %lld seconds, which are left out", w->out->path,
                        llround(fmin(w->start, 1e18)));
    warn_of_losses(w, report);
    if (sn_clip_event_count(&model->clips[clip]) > 0)
        sn_warn_dropped(report, "%s: BVH holds no events, such as footfalls, so they were left out", w->out->path);
    if (model->clip_count > 1)
        sn_warn_dropped(report, "%s: BVH holds one clip, so only \"%s\" of the %d was written", w->out->path,
                        model->clips[clip].name ? model->clips[clip].name : "", model->clip_count);
    return SINEW_OK;
}

sinew_status sn_bvh_write(const sinew_model *model, const sn_destination *to, sinew_report *report) {
    writer w = {.model = model, .out = to->out};
    if (model->skin_count == 0 && (model->node_count == 0 || (model->mesh_count > 0 && model->clip_count == 0)))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "BVH holds a skeleton, and the model has none");
    w.joints = SN_NEW(to->scratch, joint, model->node_count + 1);
    w.order = SN_NEW(to->scratch, int, model->node_count + 1);
    if (!w.joints || !w.order || !sn_frame_bind(model, to->scratch, &w.frame))
        return SN_NO_MEMORY(report);
    SN_TRY(choose_frames(&w, to->options->clip, report));
    if (model->mesh_count > 0)
        sn_warn_dropped(report, "%s: BVH holds no meshes, so they were left out", w.out->path);
    choose_joints(&w);
    list_joints(&w);
    find_sliding_joints(&w);

    put_hierarchy(&w);
    sn_put_format(w.out, "\nMOTION\nFrames: %d\nFrame Time: 0.%08lld", w.frame_count, llround(1e8 / w.rate));
    for (int f = 0; f < w.frame_count; f++) {
        sample(&w, f);
        put_frame(&w);
    }
    sn_put_char(w.out, '\n');
    return SINEW_OK;
}
