/* The binary form. A record has its end's offset, the count and the size of its values, its name, the values, and
 * its children up to a record of zeros. Offsets and counts have 64 bits from version 7500 on, and 32 before. */
#include "io/fbx/records.h"
#include "io/fbx/zlib_pool.h"

enum { ORDER_AT = 22, VERSION_AT = 23, RECORDS_AT = 27, FIRST_WIDE_VERSION = 7500, ARRAY_HEADER_BYTES = 13 };

static uint64_t bits_at(const fbx_file *file, const char *at, size_t size) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | (uint8_t)at[file->big_endian ? i : size - 1 - i];
    return bits;
}

/* Of one number, by its type's letter; an array's is the same letter in lower case. 0 for any other. */
static size_t size_of(char type) {
    switch (type & ~32) {
    case 'B':
    case 'C':
    case 'Z': return 1;
    case 'Y': return 2;
    case 'I':
    case 'F': return 4;
    case 'L':
    case 'D': return 8;
    default: return 0;
    }
}

static fbx_value number_at(const fbx_file *file, const char *at, char type) {
    size_t size = size_of(type);
    uint64_t bits = bits_at(file, at, size);
    fbx_value value = {.kind = FBX_NUMBER, .text = {at, at}};
    if (type == 'D') {
        memcpy(&value.number, &bits, sizeof bits);
    } else if (type == 'F') {
        float narrow;
        memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
        value.number = narrow;
    } else {
        value.is_whole = true;
        value.whole = size == 8 ? (int64_t)bits : size == 4 ? (int32_t)bits : (int16_t)bits;
        value.number = (double)value.whole;
    }
    return value;
}

fbx_value sn_fbx_take_binary(const fbx_file *file, sn_span *values) {
    const char *at = values->at;
    size_t left = sn_span_size(*values);
    if (left == 0)
        return (fbx_value){.kind = FBX_END, .text = *values};
    bool text = *at == 'S' || *at == 'R', array = (*at & 32) && size_of(*at);
    size_t header = text ? 5 : array ? ARRAY_HEADER_BYTES : 1;
    uint64_t size = header > left ? left : text || array ? bits_at(file, at + header - 4, 4) : size_of(*at);
    if (header + size > left || header + size == 1) {
        values->at = values->end;
        return (fbx_value){.kind = FBX_DAMAGED, .text = *values};
    }
    values->at += header + size;
    if (text || array)
        return (fbx_value){.kind = text ? FBX_TEXT : FBX_ARRAY, .text = {text ? at + header : at, values->at}};
    if (*at == 'C')
        return (fbx_value){FBX_LETTER, .number = at[1] == 1 || at[1] == 'Y' || at[1] == 'T', {at + 1, at + 2}};
    return number_at(file, at + 1, *at);
}

static bool inflate_exactly(sn_pool *pool, sn_span packed, char *bytes, size_t size) {
    z_stream stream = sn_zlib_stream(pool);
    stream.next_in = (const Bytef *)packed.at;
    stream.avail_in = (uInt)sn_span_size(packed);
    stream.next_out = (Bytef *)bytes;
    stream.avail_out = (uInt)size;
    if (inflateInit(&stream) != Z_OK)
        return false;
    bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.total_out == size;
    inflateEnd(&stream);
    return whole;
}

sinew_status sn_fbx_unpack(fbx_file *file, const fbx_record *record, sn_span packed, bool as_bits, fbx_array *array) {
    enum { BEST_DEFLATE_RATIO = 1032 };
    char type = (char)(*packed.at & ~32);
    uint64_t count = bits_at(file, packed.at + 1, 4), encoding = bits_at(file, packed.at + 5, 4);
    size_t size = size_of(type);
    packed.at += ARRAY_HEADER_BYTES;
    if (encoding > 1 || count * size > sn_span_size(packed) * (encoding ? BEST_DEFLATE_RATIO : 1))
        return FBX_BAD(file, record, "%.*s promises %llu numbers, and its data cannot hold them",
                       SN_SPAN_ARGUMENTS(record->name), (unsigned long long)count);
    if (count > SN_MOST_INDICES)
        return FBX_FAIL(file, SINEW_ERROR_LIMIT, record->place, "an array is longer than the limit of %d",
                        SN_MOST_INDICES);
    SN_TRY(sn_fbx_spend(file, record, (double)(count * sizeof(double))));
    if (!(array->values = SN_RAW(file->pool, double, count)))
        return SN_NO_MEMORY(file->report);

    /* Inflated in place, and widened from the last number back. */
    const char *bytes = encoding ? (char *)array->values : packed.at;
    if (encoding && count > 0 && !inflate_exactly(file->pool, packed, (char *)array->values, count * size))
        return file->pool->failed
                   ? SN_NO_MEMORY(file->report)
                   : FBX_BAD(file, record, "%.*s: its compressed data is damaged", SN_SPAN_ARGUMENTS(record->name));
    for (size_t i = count; i-- > 0;)
        array->values[i] = as_bits ? (double)(uint32_t)bits_at(file, bytes + i * size, size)
                                   : number_at(file, bytes + i * size, type).number;
    array->count = (int)count;
    return SINEW_OK;
}

static sinew_status check_values(const fbx_file *file, const fbx_record *record) {
    sn_span values = record->values;
    for (size_t index = 1; values.at < values.end; index++)
        if (sn_fbx_take_binary(file, &values).kind == FBX_DAMAGED)
            return FBX_BAD(file, record, "%.*s: value %zu is of no known type, or runs past its record",
                           SN_SPAN_ARGUMENTS(record->name), index);
    return SINEW_OK;
}

/* The top list must end in its record of zeros; others may just reach `end`. */
static sinew_status parse_list(fbx_file *file, size_t at, size_t end, fbx_record **link, int depth) {
    const char *bytes = (const char *)file->source->bytes;
    size_t word = file->version >= FIRST_WIDE_VERSION ? 8 : 4, header = 3 * word + 1;
    const char *overrun = depth == 0 ? "the file is cut short" : "a record runs past the one that holds it";
    while (at < end || depth == 0) {
        if (end - at < header)
            return FBX_FAIL(file, SINEW_ERROR_INPUT, at, "%s", overrun);
        uint64_t next = bits_at(file, bytes + at, word), value_bytes = bits_at(file, bytes + at + 2 * word, word);
        size_t name_at = at + header, values_at = name_at + (uint8_t)bytes[name_at - 1];
        if (next == 0 && values_at == name_at)
            break;
        if (next > end || values_at > end || value_bytes > end - values_at)
            return FBX_FAIL(file, SINEW_ERROR_INPUT, at, "%s", overrun);
        /* Some writers leave the end of a childless record at zero. */
        size_t children_at = values_at + value_bytes;
        next = next ? next : children_at;
        if (next < children_at)
            return FBX_FAIL(file, SINEW_ERROR_INPUT, at, "a record ends before its values do");
        SN_TRY(sn_fbx_add_record(file, at, depth, link));
        fbx_record *record = *link;
        record->name = (sn_span){bytes + name_at, bytes + values_at};
        record->values = (sn_span){bytes + values_at, bytes + children_at};
        SN_TRY(check_values(file, record));
        SN_TRY(parse_list(file, children_at, next, &record->first, depth + 1));
        at = next;
        link = &record->next;
    }
    return SINEW_OK;
}

sinew_status sn_fbx_parse_binary(fbx_file *file) {
    const char *bytes = (const char *)file->source->bytes;
    file->root.place = file->source->size;
    if (file->source->size < RECORDS_AT)
        return FBX_BAD(file, &file->root, "the file is cut short within its header");
    file->big_endian = bytes[ORDER_AT] == 1;
    file->version = (int)(bits_at(file, bytes + VERSION_AT, 4) & INT32_MAX);
    return parse_list(file, RECORDS_AT, file->source->size, &file->root.first, 0);
}
