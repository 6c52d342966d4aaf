/* binary.c describes a record's layout. Numbers are written in the machine's byte order, which is little-endian. */
#include "io/fbx/encoder.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "io/fbx/zlib_pool.h"
#include "io/limits.h"

enum {
    RECORD_HEADER_BYTES = 13,
    LEAST_DEFLATED_BYTES = 256 /* A shorter array gains less than it costs to restart the compressor. */
};

/* Autodesk's SDK refuses a file unless its creation time, its id and its footer's id fit each other by an unpublished
 * rule. These three are known to fit, and a fixed time makes the output reproducible. */
static const char CREATION_TIME[] = "1970-01-01 10:00:00:000";
static const uint8_t FILE_ID[] = {0x28, 0xb3, 0x2a, 0xeb, 0xb6, 0x24, 0xcc, 0xc2,
                                  0xbf, 0xc8, 0xb0, 0x2a, 0xa9, 0x2b, 0xfc, 0xf1};
static const uint8_t FOOTER_ID[] = {0xfa, 0xbc, 0xab, 0x09, 0xd0, 0xc8, 0xd4, 0x66,
                                    0xb1, 0x76, 0xfb, 0x83, 0x1c, 0xf7, 0x26, 0x7e};
/* Every binary file ends in these. */
static const uint8_t LAST_BYTES[] = {0xf8, 0x5a, 0x8c, 0x6a, 0xde, 0xf5, 0xd9, 0x7e,
                                     0xec, 0xe9, 0x0c, 0xe3, 0x75, 0x8f, 0x29, 0x0b};

static void fail(fbx_encoder *e, sinew_status status) { e->status = e->status == SINEW_OK ? status : e->status; }

static bool make_room(fbx_encoder *e, size_t count) {
    if (count > SN_MOST_FILE_BYTES - e->size)
        fail(e, SINEW_ERROR_LIMIT);
    if (e->status == SINEW_OK && !SN_RESERVE(e->pool, e->bytes, e->size + count))
        fail(e, SINEW_ERROR_MEMORY);
    return e->status == SINEW_OK;
}

/* NULL stands for zeros. */
static void append(fbx_encoder *e, const void *bytes, size_t count) {
    if (count == 0 || !make_room(e, count))
        return;
    if (bytes)
        memcpy(e->bytes + e->size, bytes, count);
    else
        memset(e->bytes + e->size, 0, count);
    e->size += count;
}

static void append_word(fbx_encoder *e, size_t word) { append(e, &(uint32_t){(uint32_t)word}, 4); }

static void patch_word(fbx_encoder *e, size_t place, size_t word) {
    if (e->status == SINEW_OK)
        memcpy(e->bytes + place, &(uint32_t){(uint32_t)word}, 4);
}

static void append_value(fbx_encoder *e, char type, va_list *values) {
    append(e, type == 'N' ? "S" : &type, 1);
    if (type == 'C' || type == 'I') {
        append(e, &(int32_t){va_arg(*values, int)}, type == 'C' ? 1 : 4);
    } else if (type == 'L') {
        append(e, &(int64_t){va_arg(*values, int64_t)}, 8);
    } else if (type == 'D') {
        double number = va_arg(*values, double);
        if (!isfinite(number))
            fail(e, SINEW_ERROR_INPUT);
        append(e, &number, 8);
    } else {
        assert(type == 'S' || type == 'R' || type == 'N');
        const char *text = va_arg(*values, const char *);
        size_t size = type == 'R' ? va_arg(*values, size_t) : strlen(text);
        const char *kind = type == 'N' ? va_arg(*values, const char *) : NULL;
        append_word(e, size + (kind ? 2 + strlen(kind) : 0));
        append(e, text, size);
        if (kind) {
            append(e, "\0\1", 2);
            append(e, kind, strlen(kind));
        }
    }
}

static void append_header(fbx_encoder *e, const char *name, size_t value_count) {
    append_word(e, 0);
    append_word(e, value_count);
    append_word(e, 0);
    append(e, &(uint8_t){(uint8_t)strlen(name)}, 1);
    append(e, name, strlen(name));
}

/* The record at `start` ends here, until it gets children. */
static void finish_values(fbx_encoder *e, size_t start, const char *name) {
    patch_word(e, start, e->size);
    patch_word(e, start + 8, e->size - start - RECORD_HEADER_BYTES - strlen(name));
}

static void append_record(fbx_encoder *e, const char *name, const char *types, va_list *values) {
    size_t start = e->size;
    append_header(e, name, strlen(types));
    for (; *types && e->status == SINEW_OK; types++)
        append_value(e, *types, values);
    finish_values(e, start, name);
}

void sn_fbx_put(fbx_encoder *e, const char *name, const char *types, ...) {
    va_list values;
    va_start(values, types);
    append_record(e, name, types, &values);
    va_end(values);
}

void sn_fbx_open(fbx_encoder *e, const char *name, const char *types, ...) {
    assert(e->depth < FBX_MOST_OPEN_RECORDS);
    e->open[e->depth++] = e->size;
    va_list values;
    va_start(values, types);
    append_record(e, name, types, &values);
    va_end(values);
}

void sn_fbx_close(fbx_encoder *e) {
    assert(e->depth > 0);
    append(e, NULL, RECORD_HEADER_BYTES);
    patch_word(e, e->open[--e->depth], e->size);
}

/* The compressor's memory is the pool's, so it needs no deflateEnd. */
static bool restart_deflater(fbx_encoder *e) {
    if (e->deflater)
        return deflateReset(e->deflater) == Z_OK;
    if (!(e->deflater = SN_NEW(e->pool, z_stream, 1)))
        return false;
    *e->deflater = sn_zlib_stream(e->pool);
    return deflateInit(e->deflater, Z_BEST_SPEED) == Z_OK;
}

static void append_deflated(fbx_encoder *e, const void *items, size_t size) {
    if (!restart_deflater(e)) {
        fail(e, SINEW_ERROR_MEMORY);
        return;
    }
    z_stream *stream = e->deflater;
    size_t room = deflateBound(stream, (uLong)size);
    if (!make_room(e, room))
        return;
    stream->next_in = items;
    stream->avail_in = (uInt)size;
    stream->next_out = e->bytes + e->size;
    stream->avail_out = (uInt)room;
    if (deflate(stream, Z_FINISH) != Z_STREAM_END)
        fail(e, SINEW_ERROR_MEMORY);
    e->size += stream->total_out;
}

static bool are_finite(char type, const void *items, size_t count) {
    bool finite = true;
    for (size_t i = 0; type == 'd' && i < count; i++)
        finite &= isfinite(((const double *)items)[i]) != 0;
    for (size_t i = 0; type == 'f' && i < count; i++)
        finite &= isfinite(((const float *)items)[i]) != 0;
    return finite;
}

void sn_fbx_put_array(fbx_encoder *e, const char *name, char type, const void *items, size_t count) {
    size_t item_size = type == 'd' || type == 'l' ? 8 : 4;
    size_t start = e->size;
    if (count > SN_MOST_FILE_BYTES / item_size)
        fail(e, SINEW_ERROR_LIMIT);
    if (e->status == SINEW_OK && !are_finite(type, items, count))
        fail(e, SINEW_ERROR_INPUT);
    if (e->status != SINEW_OK)
        return;
    bool deflated = count * item_size >= LEAST_DEFLATED_BYTES;
    append_header(e, name, 1);
    append(e, &type, 1);
    append_word(e, count);
    append_word(e, deflated);
    append_word(e, 0);
    size_t data = e->size;
    (deflated ? append_deflated : append)(e, items, count * item_size);
    patch_word(e, data - 4, e->size - data);
    finish_values(e, start, name);
}

size_t sn_fbx_put_count(fbx_encoder *e, const char *name) {
    sn_fbx_put(e, name, "I", 0);
    return e->size - 4;
}

void sn_fbx_set_count(fbx_encoder *e, size_t place, int count) { patch_word(e, place, (size_t)count); }

void sn_fbx_put_magic(fbx_encoder *e) {
    static const char magic[] = "Kaydara FBX Binary  \0\x1a";
    append(e, magic, sizeof magic);
    append_word(e, FBX_WRITTEN_VERSION);
}

void sn_fbx_put_stamp(fbx_encoder *e) {
    sn_fbx_put(e, "FileId", "R", FILE_ID, sizeof FILE_ID);
    sn_fbx_put(e, "CreationTime", "S", CREATION_TIME);
}

void sn_fbx_put_footer(fbx_encoder *e) {
    enum { ALIGNMENT = 16, RESERVED_BYTES = 120 };
    assert(e->depth == 0);
    append(e, NULL, RECORD_HEADER_BYTES);
    append(e, FOOTER_ID, sizeof FOOTER_ID);
    append(e, NULL, ALIGNMENT - e->size % ALIGNMENT);
    append_word(e, 0);
    append_word(e, FBX_WRITTEN_VERSION);
    append(e, NULL, RESERVED_BYTES);
    append(e, LAST_BYTES, sizeof LAST_BYTES);
}
