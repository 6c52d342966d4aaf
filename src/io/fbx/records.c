#include "io/fbx/records.h"

#include <stdarg.h>
#include <stdio.h>

enum { RECORDS_A_BLOCK = 256, FIRST_VERSION_WITH_BITS = 7200 };

void sn_fbx_set_error(const fbx_file *file, size_t place, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    sn_report_set_error(file->report, "%s %zu: %s", file->binary ? "byte" : "line", place, cause);
}

sinew_status sn_fbx_place_error(const fbx_file *file, const fbx_record *record, sinew_status status) {
    return FBX_FAIL(file, status, record->place, "%s", sinew_report_error(file->report));
}

sinew_status sn_fbx_spend(fbx_file *file, const fbx_record *record, double bytes) {
    sinew_status status = sn_spend(&file->allowance, bytes, file->report);
    return status == SINEW_OK ? status : sn_fbx_place_error(file, record, status);
}

sinew_status sn_fbx_add_record(fbx_file *file, size_t place, int depth, fbx_record **link) {
    if (depth >= FBX_MOST_NESTING)
        return FBX_FAIL(file, SINEW_ERROR_LIMIT, place, "records nest past the limit of %d levels", FBX_MOST_NESTING);
    if (file->record_count == FBX_MOST_RECORDS)
        return FBX_FAIL(file, SINEW_ERROR_LIMIT, place, "there are more records than the limit of %d",
                        FBX_MOST_RECORDS);
    if (file->record_count++ % RECORDS_A_BLOCK == 0 &&
        !(file->spare_records = SN_NEW(file->pool, fbx_record, RECORDS_A_BLOCK)))
        return SN_NO_MEMORY(file->report);
    *link = file->spare_records++;
    (*link)->place = place;
    return SINEW_OK;
}

const fbx_record *sn_fbx_find(const fbx_record *record, const char *name) {
    size_t size = strlen(name);
    while (record && (sn_span_size(record->name) != size || !sn_span_is(record->name, name)))
        record = record->next;
    return record;
}

const fbx_record *sn_fbx_child(const fbx_record *record, const char *name) {
    return record ? sn_fbx_find(record->first, name) : NULL;
}

fbx_value sn_fbx_value(const fbx_file *file, const fbx_record *record, int index) {
    sn_span values = record ? record->values : sn_span_of("");
    while (index-- > 0)
        fbx_take(file, &values);
    return fbx_take(file, &values);
}

sn_span sn_fbx_text(const fbx_file *file, const fbx_record *record, const char *name) {
    return sn_fbx_value(file, sn_fbx_child(record, name), 0).text;
}

double sn_fbx_number(const fbx_file *file, const fbx_record *record, const char *name, double fallback) {
    fbx_value value = sn_fbx_value(file, sn_fbx_child(record, name), 0);
    return value.kind == FBX_NUMBER ? value.number : fallback;
}

static double bits_of(const fbx_file *file, fbx_value value) {
    uint32_t bits = (uint32_t)value.whole;
    if (!value.is_whole || file->version < FIRST_VERSION_WITH_BITS)
        memcpy(&bits, &(float){(float)value.number}, sizeof bits);
    return bits;
}

static size_t most_values(const fbx_file *file, sn_span values) {
    size_t count = 1;
    if (file->binary)
        while (fbx_take(file, &values).kind != FBX_END)
            count++;
    else
        for (const char *at = values.at; at < values.end; at++)
            count += *at == ',';
    return count;
}

/* Numbers that stand one by one, as in any text and in FBX 6. */
static sinew_status read_list(fbx_file *file, const fbx_record *record, sn_span values, bool as_bits,
                              fbx_array *array) {
    size_t room = most_values(file, values);
    SN_TRY(sn_fbx_spend(file, record, (double)(room * sizeof(double) + sn_span_size(values))));
    if (!(array->values = SN_RAW(file->pool, double, room)))
        return SN_NO_MEMORY(file->report);
    for (fbx_value value; (value = fbx_take(file, &values)).kind != FBX_END;) {
        if (value.kind != FBX_NUMBER || (size_t)array->count == room)
            return FBX_BAD(file, record, "%.*s: value %d is not a number after a comma",
                           SN_SPAN_ARGUMENTS(record->name), array->count + 1);
        array->values[array->count++] = as_bits ? bits_of(file, value) : value.number;
    }
    return SINEW_OK;
}

static sinew_status read_array(fbx_file *file, const fbx_record *record, bool as_bits, fbx_array *array) {
    *array = (fbx_array){0};
    fbx_value first = sn_fbx_value(file, record, 0);
    if (first.kind == FBX_END)
        return SINEW_OK;
    if (first.kind != FBX_ARRAY)
        return read_list(file, record, record->values, as_bits, array);
    if (file->binary)
        return sn_fbx_unpack(file, record, first.text, as_bits, array);
    if (record->first)
        SN_TRY(read_list(file, record, record->first->values, as_bits, array));
    if (array->count < first.whole)
        return FBX_BAD(file, record, "%.*s promises %lld numbers, and has %d", SN_SPAN_ARGUMENTS(record->name),
                       (long long)first.whole, array->count);
    return SINEW_OK;
}

sinew_status sn_fbx_numbers(fbx_file *file, const fbx_record *record, const char *name, fbx_array *array) {
    return read_array(file, sn_fbx_child(record, name), false, array);
}

sinew_status sn_fbx_float_bits(fbx_file *file, const fbx_record *record, const char *name, fbx_array *array) {
    return read_array(file, sn_fbx_child(record, name), true, array);
}
