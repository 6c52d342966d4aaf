/* Writes a pack's skeleton and clips. */
#include <string.h>

#include "job/job.h"
#include "motion/compress/compress.h"
#include "pipeline/pack/packer.h"
#include "runtime/coded/unpack.h"
#include "runtime/track.h"

sinew_status sn_pack_skeleton(sn_packer *packer, sinew_report *report) {
    const sinew_skeleton *skeleton = packer->skeleton;
    sn_writer *out = &packer->out;
    size_t begun = sn_section_begin(out, "SKEL", 1);
    sn_write_i32(out, skeleton->joint_count);
    sn_write_array(out, skeleton->parents, (size_t)skeleton->joint_count, sizeof(int32_t));
    for (int j = 0; j < skeleton->joint_count; j++) {
        transform rest = sinew_skeleton_rest(skeleton, j);
        sn_write_array(out, &rest, 10, sizeof(float));
    }
    for (int j = 0; j < skeleton->joint_count; j++)
        sn_write_string(out, skeleton->names[j]);
    sn_write_i32(out, skeleton->morph_count);
    sn_write_array(out, skeleton->rest + skeleton->morphs_at, (size_t)skeleton->morph_count, sizeof(float));
    sn_section_end(out, begun);
    return out->pool->failed ? SN_NO_MEMORY(report) : SINEW_OK;
}

static void write_tracks(sn_writer *out, const sinew_clip_desc *desc) {
    sn_write_u32(out, SN_CLIP_KEYED);
    sn_write_i32(out, desc->track_count);
    for (const sinew_track *track = desc->tracks; track != SN_PAST(desc->tracks, desc->track_count); track++) {
        const int32_t fields[] = {(int32_t)track->property, track->index, track->morph_count,
                                  (int32_t)track->interpolation, track->key_count};
        bool same_times = track > desc->tracks && track[-1].key_count == track->key_count &&
                          !memcmp(track[-1].times, track->times, track->key_count * sizeof(float));
        sn_write_array(out, fields, SN_COUNT(fields), sizeof *fields);
        sn_write_optional(out, same_times ? NULL : track->times, (size_t)track->key_count, sizeof(float));
        sn_write_array(out, track->values, track_value_count(track), sizeof(float));
    }
}

typedef struct bit_stream {
    uint8_t *bytes;
    size_t bit_count;
} bit_stream;

static void put_bits(bit_stream *stream, int width, int32_t number) {
    put_number(stream->bytes, stream->bit_count, width, number);
    stream->bit_count += (size_t)width;
}

static void put_component(bit_stream *stream, const int32_t *numbers, int frames, int length) {
    int width = sn_key_width(numbers, frames, length);
    put_bits(stream, SN_WIDTH_BITS, width);
    for (int key = 0; key <= segment_count(frames, length); key++)
        put_bits(stream, width, numbers[key_frame(frames, length, key)]);
    for (int segment = 0; segment < segment_count(frames, length); segment++) {
        width = sn_residual_width(numbers, frames, length, segment);
        put_bits(stream, SN_WIDTH_BITS, width);
        for (int f = 1; f < segment_intervals(frames, length, segment); f++)
            put_bits(stream, width, numbers[segment * length + f]);
    }
}

static void write_coded(sn_writer *out, const sn_coded_clip *coded) {
    sn_pool scratch = sn_pool_make(&out->pool->allocator);
    sn_coded_tracks tracks;
    /* The clip's own bytes hold the same integers, with longer widths and with padding. */
    bit_stream stream = {SN_NEW(&scratch, uint8_t, coded->byte_count), 0};
    if (sn_coded_expand(coded, &scratch, &tracks)) {
        int frames = tracks.timeline.count;
        for (int c = 0; c < coded_component_count(&tracks); c++)
            put_component(&stream, tracks.numbers + (size_t)c * frames, frames, tracks.segment_length);
        const int32_t counts[] = {tracks.segment_length, tracks.rotation_count, tracks.line_count, tracks.still_count};
        sn_write_u32(out, SN_CLIP_CODED);
        sn_write_i32(out, frames);
        sn_write_f32(out, tracks.timeline.first);
        sn_write_f32(out, tracks.timeline.rate);
        sn_write_optional(out, tracks.timeline.times, (size_t)frames, sizeof(float));
        sn_write_array(out, counts, SN_COUNT(counts), sizeof *counts);
        sn_write_array(out, tracks.slots, (size_t)coded_track_count(&tracks), sizeof *tracks.slots);
        sn_write_array(out, tracks.steps, (size_t)coded_track_count(&tracks), sizeof *tracks.steps);
        sn_write_u32(out, (uint32_t)((stream.bit_count + 7) / 8));
        sn_write_array(out, stream.bytes, (stream.bit_count + 7) / 8, 1);
    }
    out->pool->failed |= scratch.failed;
    sn_pool_release(&scratch);
}

typedef struct packed_clip {
    sinew_clip_desc desc;
    sinew_clip *compressed; /* NULL where it keeps its keys. */
    float error;
    sinew_status status;
} packed_clip;

typedef struct batch {
    const sn_packer *packer;
    sn_reach reach;
    packed_clip *clips;
} batch;

static void compress_clips(void *context, int begin, int end, int worker) {
    const batch *b = context;
    (void)worker;
    for (packed_clip *packed = b->clips + begin; packed < b->clips + end; packed++) {
        sinew_clip *plain;
        packed->status = sinew_clip_create(b->packer->skeleton, &packed->desc, &plain, NULL);
        if (packed->status == SINEW_OK)
            packed->status = sn_clip_compress(plain, &b->reach, b->packer->options.tolerance, &packed->compressed,
                                              &packed->error, NULL);
        sinew_clip_destroy(plain);
    }
}

/* One section, with the clip's keys where `coded` is NULL. Those have not changed since version 1. */
static void write_section(sn_writer *out, const sinew_clip_desc *desc, const sn_coded_clip *coded) {
    size_t begun = sn_section_begin(out, "CLIP", coded ? 2 : 1);
    sn_write_string(out, desc->name);
    sn_write_f32(out, desc->duration);
    sn_write_i32(out, desc->event_count);
    for (int e = 0; e < desc->event_count; e++) {
        sn_write_f32(out, desc->events[e].time);
        sn_write_string(out, desc->events[e].name);
    }
    if (coded)
        write_coded(out, coded);
    else
        write_tracks(out, desc);
    sn_section_end(out, begun);
}

/* Writes the smaller of the clip's two forms, and returns whether that is the compressed one. */
static bool write_clip(sn_writer *out, const packed_clip *packed, float tolerance) {
    size_t start = out->count;
    write_section(out, &packed->desc, NULL);
    if (!packed->compressed || !(packed->error <= tolerance))
        return false;
    size_t keyed_end = out->count;
    write_section(out, &packed->desc, &packed->compressed->coded);
    size_t coded_bytes = out->count - keyed_end;
    bool compressed = !out->pool->failed && coded_bytes < keyed_end - start;
    if (compressed)
        memmove(out->bytes + start, out->bytes + keyed_end, coded_bytes);
    out->count = compressed ? start + coded_bytes : keyed_end;
    return compressed;
}

static sinew_status write_clips(sn_packer *packer, batch *b, packed_clip *clips, sinew_report *report) {
    const sinew_pack_options *options = &packer->options;
    sinew_pack_result *result = &packer->result;
    size_t start = packer->out.count;
    int beyond = 0, round = 4 * sn_job_workers(options->job);
    for (int first = 0; first < result->clip_count; first += round) {
        int count = mini(round, result->clip_count - first);
        b->clips = clips + first;
        if (options->tolerance > 0) {
            SN_TRY(sn_progress(options->job, "compressing clips", (float)first / (float)result->clip_count, report));
            sn_parallel_for(options->job, count, 1, compress_clips, b);
        }
        /* A clip that is at fault keeps its keys, and loading the pack then says why. */
        for (const packed_clip *packed = b->clips; packed < b->clips + count; packed++) {
            if (packed->status == SINEW_ERROR_MEMORY)
                return SN_NO_MEMORY(report);
            beyond += packed->status != SINEW_OK || packed->error > options->tolerance;
            result->seconds += packed->desc.duration;
            if (write_clip(&packer->out, packed, options->tolerance)) {
                result->compressed_count++;
                result->error = maxf(result->error, packed->error);
            }
        }
    }
    if (beyond)
        sn_warn(report,
                "%s: %d clips keep their keys: they are too long to compress, or floats cannot resolve the tolerance "
                "at the model's size (is its unit not the metre?)",
                sn_model_label(packer->model), beyond);
    result->clip_byte_count = packer->out.count - start;
    return SINEW_OK;
}

static int count_animated(const sinew_model *model, const packed_clip *clips, int clip_count, bool *animated) {
    for (int s = 0; s < model->skin_count; s++)
        for (int j = 0; j < model->skins[s].joint_count; j++)
            animated[model->skins[s].joints[j]] = true;
    for (const packed_clip *packed = clips; packed < clips + clip_count; packed++)
        for (int t = 0; t < packed->desc.track_count; t++)
            if (packed->desc.tracks[t].property != SINEW_MORPH_WEIGHTS)
                animated[packed->desc.tracks[t].index] = true;
    int count = 0;
    for (int n = 0; n < model->node_count; n++)
        count += animated[n];
    return count;
}

sinew_status sn_pack_clips(sn_packer *packer, sinew_report *report) {
    const sinew_pack_options *options = &packer->options;
    sn_pool *pool = packer->out.pool;
    int count = packer->result.clip_count = options->clips ? options->clip_count : packer->model->clip_count;
    packed_clip *clips = SN_NEW(pool, packed_clip, count);
    bool *animated = SN_NEW(pool, bool, packer->model->node_count);
    for (int i = 0; i < count && !pool->failed; i++)
        sn_model_clip_desc(packer->model, options->clips ? options->clips[i] : i, pool, &clips[i].desc);
    batch b = {.packer = packer};
    if (pool->failed || (count && options->tolerance > 0 &&
                         !sn_reach_make(packer->skeleton, packer->model, options->skin_distance, pool, &b.reach)))
        return SN_NO_MEMORY(report);
    packer->result.animated_joint_count = count_animated(packer->model, clips, count, animated);
    sinew_status status = write_clips(packer, &b, clips, report);
    for (int i = 0; i < count; i++)
        sinew_clip_destroy(clips[i].compressed);
    return status;
}
