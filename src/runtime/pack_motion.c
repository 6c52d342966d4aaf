/* Reads a pack's skeleton and clips. A checksum proves nothing about intent, so every count and index is checked. */
#include "runtime/coded/unpack.h"
#include "runtime/pack.h"
#include "runtime/track.h"

sinew_status sn_unpack_skeleton(sn_pack_section *section, void **object, sinew_report *report) {
    sn_reader *in = &section->in;
    sinew_skeleton_desc desc = SINEW_SKELETON_DESC_INIT;
    desc.allocator = section->allocator;
    desc.joint_count = sn_read_count(in, 48);
    desc.parents = sn_read_array(in, (size_t)desc.joint_count, sizeof(int32_t));
    desc.rest = sn_read_array(in, 10 * (size_t)desc.joint_count, sizeof(float));
    const char **names = SN_NEW(in->pool, const char *, desc.joint_count);
    for (int j = 0; names && j < desc.joint_count; j++)
        names[j] = sn_read_string(in);
    desc.names = names;
    desc.morph_count = sn_read_count(in, sizeof(float));
    desc.rest_morphs = sn_read_array(in, (size_t)desc.morph_count, sizeof(float));
    if (in->failed || !names)
        return SINEW_ERROR_INPUT;
    sinew_skeleton *skeleton;
    SN_TRY(sinew_skeleton_create(&desc, &skeleton, report));
    *object = skeleton;
    return SINEW_OK;
}

static bool read_tracks(sn_reader *in, sinew_clip_desc *desc) {
    desc->track_count = sn_read_count(in, 28);
    sinew_track *tracks = SN_NEW(in->pool, sinew_track, desc->track_count);
    for (int t = 0; tracks && t < desc->track_count && !in->failed; t++) {
        sinew_track *track = &tracks[t];
        track->size = sizeof *track;
        track->property = (sinew_property)sn_read_i32(in);
        track->index = sn_read_i32(in);
        track->morph_count = sn_read_count(in, sizeof(float));
        track->interpolation = (sinew_interpolation)sn_read_i32(in);
        track->key_count = sn_read_count(in, maxi(track_width(track), 1) * sizeof(float));
        track->times = sn_read_optional(in, (size_t)track->key_count, sizeof(float));
        if (!track->times && t > 0 && track[-1].key_count == track->key_count)
            track->times = track[-1].times;
        track->values = sn_read_array(in, track_value_count(track), sizeof(float));
    }
    desc->tracks = tracks;
    return tracks && !in->failed;
}

sinew_status sn_unpack_clip(sn_pack_section *section, void **object, sinew_report *report) {
    sn_reader *in = &section->in;
    sinew_clip_desc desc = SINEW_CLIP_DESC_INIT;
    desc.name = sn_read_string(in);
    desc.duration = sn_read_f32(in);
    desc.event_count = sn_read_count(in, 8);
    sinew_event *events = SN_NEW(in->pool, sinew_event, desc.event_count);
    for (int e = 0; events && e < desc.event_count; e++) {
        events[e].time = sn_read_f32(in);
        events[e].name = sn_read_string(in);
    }
    desc.events = events;
    uint32_t encoding = sn_read_u32(in);
    if (!events || in->failed || (encoding == SN_CLIP_KEYED && !read_tracks(in, &desc)))
        return SINEW_ERROR_INPUT;
    if (encoding > SN_CLIP_CODED)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its encoding is unknown");

    const sinew_skeleton *skeleton = sinew_pack_skeleton(section->pack);
    sinew_clip *clip;
    if (encoding == SN_CLIP_CODED) {
        sn_coded_tracks tracks;
        SN_TRY(sn_unpack_coded(in, section->version, skeleton, &tracks, report));
        SN_TRY(sn_clip_create_coded(skeleton, &desc, &tracks, &clip, report));
        *object = clip;
        return SINEW_OK;
    }
    SN_TRY(sinew_clip_create(skeleton, &desc, &clip, report));
    *object = clip;
    if (sinew_clip_byte_count(clip) > *section->room)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "the clips unfold to more than 128 MB and 64 times the file's size");
    *section->room -= sinew_clip_byte_count(clip);
    return SINEW_OK;
}
