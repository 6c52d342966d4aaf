#include "runtime/joint_track.h"

#include <string.h>

enum { ROTATION = 3 }; /* Its first float, and its first component. */

/* Which of a joint's ten rows a slot is; -1 for a slot of another joint. */
static int row_of(int slot, int joint) {
    int offset = slot - joint_slot(joint);
    return offset >= 0 && offset < SN_BLOCK && offset % SN_ROW == 0 ? offset / SN_ROW : -1;
}

bool sn_clip_moves_joint(const sinew_clip *clip, int joint) {
    if (!clip_is_coded(clip))
        return clip->moving_joints[joint];
    for (int t = 0; t < clip->coded.rotation_count + clip->coded.line_count; t++)
        if (row_of(sn_coded_slot(&clip->coded, t), joint) >= 0)
            return true;
    return false;
}

static bool open_rows(sn_joint_track *track, int joint) {
    const sinew_clip *clip = track->clip;
    for (const sn_clip_rows *rows = clip->rows; rows != SN_PAST(clip->rows, clip->rows_count); rows++) {
        const float *at = rows->frames + joint % SN_ROW;
        for (int i = 0; rows->frame_stride && i < rows->rotation_count + rows->line_count; i++) {
            int row = row_of(rows->slots[i] + joint % SN_ROW, joint), width = i < rows->rotation_count ? 4 : 1;
            if (row >= 0 && row < SN_TRACK_FLOATS) {
                if (track->timeline && track->timeline != &rows->timeline)
                    return false;
                track->timeline = &rows->timeline;
                track->stride = rows->frame_stride;
                for (int c = 0; c < width; c++)
                    track->columns[row + c] = at + c * SN_ROW;
            }
            at += width * SN_ROW;
        }
    }
    return true;
}

static bool open_coded(sn_joint_track *track, int joint) {
    const sn_coded_clip *coded = &track->clip->coded;
    for (int c = 0; c < SN_TRACK_COMPONENTS; c++)
        track->components[c].column = -1;
    for (int t = 0; t < coded->rotation_count + coded->line_count; t++) {
        int row = row_of(sn_coded_slot(coded, t), joint);
        bool turns = t < coded->rotation_count;
        if (row < 0 || row >= SN_TRACK_FLOATS)
            continue;
        if (turns ? row != ROTATION : row >= ROTATION)
            return false;
        for (int c = 0; c < (turns ? 3 : 1); c++) {
            track->components[row + c].column = sn_coded_column(coded, t, c);
            track->components[row + c].step = sn_coded_step(coded, t);
        }
        track->timeline = &coded->timeline;
    }
    for (int c = 0; c < SN_TRACK_COMPONENTS; c++)
        if (track->components[c].column >= 0)
            track->components[c].key = sn_coded_field(key_table(coded), track->components[c].column);
    return true;
}

bool sn_joint_track_open(sn_joint_track *track, const sinew_clip *clip, int joint, const sinew_pose *pose) {
    *track = (sn_joint_track){.clip = clip};
    for (int row = 0; row < SN_TRACK_FLOATS; row++)
        track->still[row] = pose->floats[joint_slot(joint) + row * SN_ROW];
    return clip_is_coded(clip) ? open_coded(track, joint) : open_rows(track, joint);
}

static void read_component(const sn_joint_track *track, int component, int segment, int intervals,
                           float (*values)[SN_TRACK_FLOATS]) {
    const sn_coded_clip *coded = &track->clip->coded;
    const sn_coded_table *residuals = residual_table(coded, segment);
    sn_field key = track->components[component].key;
    sn_field residual = sn_coded_field(residuals, track->components[component].column);
    float step = track->components[component].step;
    float first = (float)get_number(table_row(coded, key_table(coded), segment), key.bit, key.width);
    float last = (float)get_number(table_row(coded, key_table(coded), segment + 1), key.bit, key.width);
    float slope = (last - first) / (float)intervals;
    values[0][component] = first * step;
    for (int f = 1; f < intervals; f++) {
        int32_t number = get_number(table_row(coded, residuals, f - 1), residual.bit, residual.width);
        values[f][component] = (first + slope * (float)f + (float)number) * step;
    }
    values[intervals][component] = last * step;
}

int sn_joint_track_read(const sn_joint_track *track, int frame, int *first,
                        float values[SN_MAX_SEGMENT + 1][SN_TRACK_FLOATS]) {
    if (!clip_is_coded(track->clip)) {
        *first = frame;
        for (int f = 0; f < 2; f++)
            for (int i = 0; i < SN_TRACK_FLOATS; i++)
                values[f][i] =
                    track->columns[i] ? track->columns[i][(size_t)(frame + f) * track->stride] : track->still[i];
        return 2;
    }
    int length = track->clip->coded.segment_length, segment = frame / length;
    int intervals = segment_intervals(track->timeline->count, length, segment);
    *first = segment * length;
    for (int f = 0; f <= intervals; f++)
        memcpy(values[f], track->still, sizeof track->still);
    for (int c = 0; c < SN_TRACK_COMPONENTS; c++)
        if (track->components[c].column >= 0)
            read_component(track, c, segment, intervals, values);
    for (int f = 0; track->components[ROTATION].column >= 0 && f <= intervals; f++) {
        quat rotation = unprojected(v3_load(values[f] + ROTATION));
        memcpy(values[f] + ROTATION, &rotation, sizeof rotation);
    }
    return intervals + 1;
}
