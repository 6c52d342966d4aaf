/* Reading Biovision's BVH: one skeleton and one clip, in the file's own unit and axes. */
#include "io/format.h"
#include "io/text.h"

enum { MOST_CHANNELS = 9 }; /* A joint: position, rotation and scale. */

typedef struct channel {
    sinew_property property;
    int axis;
} channel;

typedef struct joint {
    channel channels[MOST_CHANNELS];
    int channel_count, first_column;
} joint;

typedef struct reader {
    const sn_source *source;
    sinew_model *model;
    sinew_report *report;
    sn_text text;
    joint *joints; /* One a node. */
    int column_count, frame_count;
    double frame_time;
    float *rows;
} reader;

static sn_span peek_word(reader *r) {
    sn_text_seek_word(&r->text);
    sn_span rest = r->text.line;
    return sn_take_word(&rest);
}

/* Takes `word` where the text goes on with it, in any case. What follows may be joined to it, as in "Frames:3". */
static bool take(reader *r, const char *word) {
    sn_span next = peek_word(r);
    size_t length = strlen(word);
    if (sn_span_size(next) < length || !sn_span_is((sn_span){next.at, next.at + length}, word))
        return false;
    r->text.line.at = next.at + length;
    return true;
}

/* Exporters that heed the locale write decimal commas. */
static bool take_number(reader *r, float *value) {
    sn_span *line = &r->text.line;
    return sn_text_seek_word(&r->text) &&
           (sn_take_float(line, value) || sn_end_word_at(line, sn_parse_float(line->at, line->end, ',', value)));
}

static sinew_status open_joint(reader *r, int parent, bool end_site) {
    sn_span name = sn_span_trim(r->text.line);
    const char *brace = memchr(name.at, '{', sn_span_size(name));
    name = sn_span_trim((sn_span){name.at, brace ? brace : name.end});
    r->text.line.at = brace ? brace : r->text.line.end;
    if (!take(r, "{"))
        return SN_EXPECTED(&r->text, "{", r->report);
    if (r->model->node_count >= SN_MOST_JOINTS)
        return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "line %d: more than %d joints", r->text.number, SN_MOST_JOINTS);

    sn_pool *scratch = r->source->scratch;
    char *text =
        end_site ? sn_format(scratch, "%.200s_End", r->model->nodes[parent].name) : sn_span_copy(scratch, name);
    if (!text || !SN_RESERVE(scratch, r->joints, r->model->node_count + 1) ||
        !sn_model_new_node(r->model, text, parent) || r->model->pool.failed)
        return SN_NO_MEMORY(r->report);
    sn_pool_free(scratch, text);
    return SINEW_OK;
}

static sinew_status read_offset(reader *r, int node) {
    float offset[3];
    for (int axis = 0; axis < 3; axis++)
        if (!take_number(r, &offset[axis]))
            return SN_EXPECTED(&r->text, "three numbers after OFFSET", r->report);
    r->model->nodes[node].local.translation = v3_load(offset);
    return SINEW_OK;
}

static sinew_status read_channels(reader *r, joint *j) {
    static const char *const names[MOST_CHANNELS] = {"Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation",
                                                     "Zrotation", "Xscale",    "Yscale",    "Zscale"};
    int64_t count;
    if (j->channel_count > 0)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: a joint has CHANNELS twice", r->text.number);
    if (!sn_text_seek_word(&r->text) || !sn_take_integer(&r->text.line, &count))
        return SN_EXPECTED(&r->text, "a count of channels", r->report);
    if (count < 0 || count > MOST_CHANNELS)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: a joint has 0 to 9 channels, not %lld", r->text.number,
                       (long long)count);
    j->first_column = r->column_count;
    for (; j->channel_count < count; j->channel_count++) {
        int kind = 0;
        while (kind < MOST_CHANNELS && !take(r, names[kind]))
            kind++;
        if (kind == MOST_CHANNELS)
            return SN_EXPECTED(&r->text, "a channel such as Xrotation", r->report);
        j->channels[j->channel_count] = (channel){(sinew_property)(kind / 3), kind % 3};
    }
    r->column_count += j->channel_count;
    return SINEW_OK;
}

static sinew_status read_hierarchy(reader *r) {
    if (!take(r, "HIERARCHY"))
        return SN_EXPECTED(&r->text, "HIERARCHY", r->report);
    for (int open = -1, depth = 0;;) {
        bool end_site = open >= 0 && take(r, "End");
        if (end_site || take(r, open < 0 ? "ROOT" : "JOINT")) {
            if (++depth > SN_MOST_DEPTH)
                return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "line %d: joints nest more than %d deep", r->text.number,
                               SN_MOST_DEPTH);
            SN_TRY(open_joint(r, open, end_site));
            open = r->model->node_count - 1;
        } else if (open < 0) {
            bool any = r->model->node_count > 0;
            return any && take(r, "MOTION") ? SINEW_OK : SN_EXPECTED(&r->text, any ? "MOTION" : "ROOT", r->report);
        } else if (take(r, "OFFSET")) {
            SN_TRY(read_offset(r, open));
        } else if (take(r, "CHANNELS")) {
            SN_TRY(read_channels(r, &r->joints[open]));
        } else if (take(r, "}")) {
            open = r->model->nodes[open].parent;
            depth--;
        } else {
            return SN_EXPECTED(&r->text, "OFFSET, CHANNELS, JOINT, End Site or }", r->report);
        }
    }
}

static sinew_status read_timing(reader *r, int64_t *declared) {
    if (!take(r, "Frames") || !take(r, ":") || !sn_text_seek_word(&r->text) ||
        !sn_take_integer(&r->text.line, declared))
        return SN_EXPECTED(&r->text, "\"Frames:\" and a count", r->report);
    if (*declared < 0)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: the count of frames is negative", r->text.number);
    float seconds;
    if (!take(r, "Frame") || !take(r, "Time") || !take(r, ":") || !take_number(r, &seconds))
        return SN_EXPECTED(&r->text, "\"Frame Time:\" and the seconds", r->report);
    if (*declared > 1 && !(seconds >= 1e-5f && seconds <= 3600))
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: a frame must last from 10 microseconds to an hour",
                       r->text.number);
    r->frame_time = seconds >= 1e-5f && seconds <= 3600 ? seconds : 1 / 30.0;
    return SINEW_OK;
}

/* A frame starts a line, and may run over several. */
static sinew_status read_row(reader *r, float *row) {
    int first_line = r->text.number;
    for (int column = 0; column < r->column_count; column++) {
        if (!sn_text_seek_word(&r->text))
            return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: the file ends after %d of a frame's %d values",
                           first_line, column, r->column_count);
        if (!take_number(r, &row[column]))
            return SN_EXPECTED(&r->text, "a number", r->report);
    }
    if (sn_skip_spaces(&r->text.line))
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: the frame does not have the %d values of the hierarchy",
                       first_line, r->column_count);
    return SINEW_OK;
}

static sinew_status read_frames(reader *r) {
    enum { MOST_FRAMES = 4000000 }; /* Past this, float seconds no longer tell frames apart. */
    int64_t declared;
    SN_TRY(read_timing(r, &declared));
    size_t width = (size_t)r->column_count;
    for (; width > 0 && sn_text_seek_word(&r->text); r->frame_count++) {
        if (r->frame_count == MOST_FRAMES)
            return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "line %d: more than %d frames", r->text.number, MOST_FRAMES);
        if (!SN_RESERVE(r->source->scratch, r->rows, width * ((size_t)r->frame_count + 1)))
            return SN_NO_MEMORY(r->report);
        SN_TRY(read_row(r, r->rows + width * (size_t)r->frame_count));
    }
    /* Some exporters count a rest frame that they do not write, and some leave one out of the count. */
    if (width > 0 && (r->frame_count < declared - 1 || (r->frame_count == 0 && declared > 0)))
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: the file ends after %d of its %lld frames",
                       r->text.number, r->frame_count, (long long)declared);
    if (width > 0 && r->frame_count != declared)
        sn_warn_doubtful(r->report, "%s: it declares %lld frames and has %d, which were read", r->source->path,
                         (long long)declared, r->frame_count);
    return SINEW_OK;
}

static const float *joint_values(const reader *r, const joint *j, int frame) {
    return r->rows + (size_t)r->column_count * (size_t)frame + j->first_column;
}

/* Positions take the offset's place. Where a child's are zero throughout, the exporter meant them to add to it. */
static bool is_animated(const reader *r, int node, sinew_property property) {
    const joint *j = &r->joints[node];
    bool zero_counts = property != SINEW_TRANSLATION || r->model->nodes[node].parent < 0;
    for (int c = 0; c < j->channel_count; c++)
        for (int f = 0; j->channels[c].property == property && f < r->frame_count; f++)
            if (zero_counts || joint_values(r, j, f)[c] != 0)
                return true;
    return false;
}

static void fill_channel(const reader *r, sn_channel *out) {
    const joint *j = &r->joints[out->node];
    const transform *rest = &r->model->nodes[out->node].local;
    quat last = quat_identity();
    for (int f = 0; f < r->frame_count; f++) {
        const float *values = joint_values(r, j, f);
        float *key = out->values + (size_t)f * (size_t)out->width;
        quat turn = quat_identity();
        out->times[f] = (float)(f * r->frame_time);
        v3_store(key, out->property == SINEW_SCALE ? rest->scale : rest->translation);
        for (int c = 0; c < j->channel_count; c++) {
            if (j->channels[c].property != out->property)
                continue;
            if (out->property == SINEW_ROTATION)
                turn = quat_mul(turn, quat_axis_angle(v3_axis(j->channels[c].axis), radiansf(values[c])));
            else
                key[j->channels[c].axis] = values[c];
        }
        if (out->property == SINEW_ROTATION) {
            last = quat_align(quat_unit(turn), last);
            memcpy(key, &last, sizeof last);
        }
    }
}

static sinew_status make_clip(reader *r) {
    char *name = sn_path_stem(r->source->scratch, r->source->path);
    sn_animation *clip = name ? sn_model_new_clip(r->model, name) : NULL;
    if (!clip)
        return SN_NO_MEMORY(r->report);
    for (int node = 0; node < r->model->node_count; node++) {
        for (sinew_property property = SINEW_TRANSLATION; property <= SINEW_SCALE; property++) {
            if (!is_animated(r, node, property))
                continue;
            sn_channel *out = sn_clip_append_channel(r->model, clip, node, property, SINEW_LINEAR, r->frame_count);
            if (!out)
                return SN_NO_MEMORY(r->report);
            fill_channel(r, out);
        }
    }
    return SINEW_OK;
}

sinew_status sn_bvh_read(const sn_source *source, sinew_model *model, sinew_report *report) {
    reader r = {.source = source, .model = model, .report = report};
    SN_TRY(sn_text_open(&r.text, source->bytes, source->size, source->scratch, report));
    SN_TRY(read_hierarchy(&r));
    SN_TRY(read_frames(&r));
    return r.frame_count > 0 ? make_clip(&r) : SINEW_OK;
}
