/* Reading a curve's keys, and finding the slopes that the file leaves to its reader. */
#include <float.h>

#include "io/fbx/reader.h"

/* The bits of KeyAttrFlags. */
enum {
    CONSTANT = 0x2,
    CUBIC = 0x8,
    CONSTANT_NEXT = 0x100,
    TANGENT_AUTO = 0x100,
    TANGENT_TCB = 0x200,
    TANGENT_USER = 0x400,
    CLAMP = 0x1000,
    TIME_INDEPENDENT = 0x2000,
    CLAMP_PROGRESSIVE = 0x4000,
    WEIGHTED_OUT = 0x1000000,
    WEIGHTED_IN = 0x2000000
};

/* What FBX 7 says of a run of keys. */
typedef struct attributes {
    uint32_t flags;
    float data[3]; /* The two slopes; or tension, continuity and bias. */
    float weights[2];
} attributes;

typedef struct key_reader {
    fbx_file *file;
    const fbx_record *record;
    double ticks_a_second;
    sn_spline *curve;
    attributes *given; /* A key each. */
} key_reader;

static const attributes PLAIN = {.weights = {1.0f / 3, 1.0f / 3}};

static sinew_status make_room(key_reader *k, size_t count) {
    SN_TRY(sn_fbx_spend(k->file, k->record, (double)(count * sizeof(sn_spline_key))));
    k->curve->keys = SN_RAW(k->file->pool, sn_spline_key, count);
    k->given = SN_RAW(k->file->pool, attributes, count);
    return k->curve->keys && k->given ? SINEW_OK : SN_NO_MEMORY(k->file->report);
}

static float finite_or_zero(double number) { return fabs(number) <= FLT_MAX ? (float)number : 0; }

/* Of two keys at one time, the later counts. */
static sinew_status add_key(key_reader *k, double ticks, double value, attributes given) {
    sn_spline *curve = k->curve;
    double time = ticks / k->ticks_a_second;
    if (!(fabs(ticks) < 0x1p64 && fabs(value) <= FLT_MAX))
        return FBX_BAD(k->file, k->record, "key %d of a curve is not finite", curve->key_count + 1);
    if (curve->key_count > 0 && time < curve->keys[curve->key_count - 1].time)
        return FBX_BAD(k->file, k->record, "key %d of a curve comes before the one ahead of it", curve->key_count + 1);
    curve->key_count -= curve->key_count > 0 && time == curve->keys[curve->key_count - 1].time;
    sn_segment held = given.flags & CONSTANT_NEXT ? SN_SEGMENT_HOLD_NEXT : SN_SEGMENT_HOLD;
    k->given[curve->key_count] = given;
    curve->keys[curve->key_count++] = (sn_spline_key){time,
                                                      (float)value,
                                                      given.flags & CONSTANT ? held
                                                      : given.flags & CUBIC  ? SN_SEGMENT_CUBIC
                                                                             : SN_SEGMENT_LINEAR,
                                                      {given.data[0], given.data[1]},
                                                      {clampf(given.weights[0], 0, 1), clampf(given.weights[1], 0, 1)}};
    return SINEW_OK;
}

/* The third of a run's four floats also holds two weights, of 16 bits each. */
static attributes attributes_of(double flags, const double *bits) {
    attributes given = PLAIN;
    given.flags = (uint32_t)maxi(fbx_index(flags, INT32_MAX), 0);
    for (int i = 0; bits && i < 3; i++) {
        memcpy(&given.data[i], &(uint32_t){(uint32_t)bits[i]}, sizeof(float));
        given.data[i] = finite_or_zero(given.data[i]);
    }
    for (int side = 0; bits && side < 2; side++)
        if (given.flags & (side ? WEIGHTED_IN : WEIGHTED_OUT))
            given.weights[side] = (float)((uint32_t)bits[2] >> 16 * side & 0xffff) / 9999;
    return given;
}

static sinew_status read_arrays(key_reader *k) {
    fbx_array times, values, flags, data, runs;
    SN_TRY(sn_fbx_numbers(k->file, k->record, "KeyTime", &times));
    SN_TRY(sn_fbx_numbers(k->file, k->record, "KeyValueFloat", &values));
    SN_TRY(sn_fbx_numbers(k->file, k->record, "KeyAttrFlags", &flags));
    SN_TRY(sn_fbx_float_bits(k->file, k->record, "KeyAttrDataFloat", &data));
    SN_TRY(sn_fbx_numbers(k->file, k->record, "KeyAttrRefCount", &runs));
    if (times.count != values.count)
        return FBX_BAD(k->file, k->record, "a curve has %d times and %d values", times.count, values.count);
    SN_TRY(make_room(k, (size_t)times.count));
    attributes given = PLAIN;
    double run_end = 0;
    for (int key = 0, run = 0; key < times.count; key++) {
        for (; key >= run_end && run < mini(runs.count, flags.count); run_end += runs.values[run++])
            given = attributes_of(flags.values[run], run < data.count / 4 ? data.values + 4 * (size_t)run : NULL);
        SN_TRY(add_key(k, times.values[key], values.values[key], given));
    }
    const double *spent[] = {times.values, values.values, flags.values, data.values, runs.values};
    for (int i = 0; i < SN_COUNT(spent); i++)
        sn_pool_free(k->file->pool, spent[i]);
    return SINEW_OK;
}

/* Takes the next value if it is one of these letters, and returns it; or 0. */
static char take_letter(const fbx_file *file, sn_span *values, const char *letters) {
    sn_span rest = *values;
    fbx_value value = fbx_take(file, &rest);
    if (value.kind != FBX_LETTER || !*value.text.at || !strchr(letters, *value.text.at))
        return 0;
    *values = rest;
    return *value.text.at;
}

static float take_float(const fbx_file *file, sn_span *values) { return finite_or_zero(fbx_take(file, values).number); }

/* After a key's time and value: L; or C, and s or n; or U, a kind of slope with its numbers, and which of the weights
 * follow. False for any other. */
static bool take_attributes(const fbx_file *file, sn_span *values, attributes *given) {
    *given = PLAIN;
    char segment = take_letter(file, values, "LCU");
    if (segment == 'C')
        given->flags = CONSTANT | (take_letter(file, values, "sn") == 'n' ? CONSTANT_NEXT : 0);
    if (segment != 'U')
        return segment != 0;
    char slope = take_letter(file, values, "sbapqt");
    given->flags = CUBIC | (slope == 't' ? TANGENT_TCB : slope == 's' || slope == 'b' ? TANGENT_USER : TANGENT_AUTO);
    for (int i = 0; i < (slope == 't' ? 3 : slope == 'a' ? 0 : 2); i++)
        given->data[i] = take_float(file, values);
    char weighted = take_letter(file, values, "nalrc");
    if (weighted == 'a' || weighted == 'l' || weighted == 'r')
        given->weights[weighted == 'l'] = take_float(file, values);
    if (weighted == 'a')
        given->weights[1] = take_float(file, values);
    return slope != 0;
}

static sinew_status read_list(key_reader *k, const fbx_record *list) {
    enum { LEAST_KEY_BYTES = 5 };
    int count = fbx_index(sn_fbx_number(k->file, list, "KeyCount", 0), (int)(k->file->source->size / LEAST_KEY_BYTES));
    sn_span values = sn_fbx_child(list, "Key")->values;
    SN_TRY(make_room(k, (size_t)maxi(count, 0)));
    for (int key = 0; key < count; key++) {
        fbx_value time = fbx_take(k->file, &values), value = fbx_take(k->file, &values);
        attributes given;
        if (time.kind != FBX_NUMBER || value.kind != FBX_NUMBER || !take_attributes(k->file, &values, &given))
            return FBX_BAD(k->file, list, "key %d of %d is missing, or of an unknown kind", key + 1, count);
        SN_TRY(add_key(k, time.number, value.number, given));
    }
    return count >= 0 && fbx_take(k->file, &values).kind == FBX_END
               ? SINEW_OK
               : FBX_BAD(k->file, list, "a channel's KeyCount is not the count of its keys");
}

static double secant(const sn_spline_key *key) {
    return ((double)key[1].value - key->value) / (key[1].time - key->time);
}

/* As a Catmull-Rom spline's, and flat at the ends. Clamping keeps the curve from overshooting its keys. */
static double automatic_slope(const sn_spline_key *key, uint32_t flags) {
    double in = secant(key - 1), out = secant(key);
    double slope = ((double)key[1].value - key[-1].value) / (key[1].time - key[-1].time);
    if (flags & TIME_INDEPENDENT)
        slope = (slope + (in + out) / 2) / 2;
    if (((flags & CLAMP) && in * out == 0) || ((flags & CLAMP_PROGRESSIVE) && in * out <= 0))
        return 0;
    return flags & CLAMP_PROGRESSIVE ? copysign(mind(fabs(slope), 3 * mind(fabs(in), fabs(out))), slope) : slope;
}

/* Kochanek and Bartels' tension, continuity and bias. `side` is -1 on reaching the key, and 1 on leaving it. */
static double tcb_slope(double rise_in, double rise_out, double span, const float *tcb, double side) {
    return (1 - tcb[0]) *
           ((1 + tcb[2]) * (1 + side * tcb[1]) * rise_in + (1 - tcb[2]) * (1 - side * tcb[1]) * rise_out) / span;
}

static void find_slopes(sn_spline *curve, const attributes *given) {
    for (int i = 0, last = curve->key_count - 1; i <= last && last > 0; i++) {
        sn_spline_key *key = &curve->keys[i], *before = key - (i > 0), *after = key + (i < last);
        uint32_t flags = given[i].flags;
        if (!(flags & CUBIC) || !(flags & (TANGENT_AUTO | TANGENT_TCB)) || (flags & TANGENT_USER))
            continue;
        bool inner = i > 0 && i < last;
        for (int side = i > 0 ? -1 : 1; side <= 1; side += 2) {
            double slope = flags & TANGENT_TCB
                               ? tcb_slope((double)key->value - before->value, (double)after->value - key->value,
                                           after->time - before->time, given[i].data, side)
                           : inner ? automatic_slope(key, flags)
                                   : 0;
            (side < 0 ? before : key)->slopes[side < 0] = finite_or_zero(slope);
        }
    }
}

/* Exporters key every property on every frame. One that never changes keeps its first key and its last. */
static void drop_idle_keys(sn_spline *curve, sn_pool *pool) {
    const sn_spline_key *keys = curve->keys;
    for (int i = 0; i + 1 < curve->key_count; i++)
        if (keys[i].value != keys[i + 1].value ||
            (keys[i].segment == SN_SEGMENT_CUBIC && (keys[i].slopes[0] != 0 || keys[i].slopes[1] != 0)))
            return;
    sn_spline_key *ends = curve->key_count > 2 ? SN_COPY(pool, keys, 2) : NULL;
    if (!ends)
        return;
    ends[1] = keys[curve->key_count - 1];
    sn_pool_free(pool, keys);
    curve->keys = ends;
    curve->key_count = 2;
}

static sn_extrapolation extrapolation_of(const fbx_file *file, const fbx_record *record) {
    sn_span type = sn_fbx_text(file, record, "Type");
    double count = sn_fbx_number(file, record, "Repetition", -1);
    bool known = sn_span_size(type) == 1 && *type.at && strchr("RAMK", *type.at);
    return (sn_extrapolation){known ? *type.at : (char)'C', count >= 0 ? count : HUGE_VAL};
}

sinew_status sn_fbx_read_curve(fbx_file *file, const fbx_record *record, double ticks_a_second, sn_spline **curve) {
    key_reader k = {file, record, ticks_a_second, SN_NEW(file->pool, sn_spline, 1), NULL};
    if (!k.curve)
        return SN_NO_MEMORY(file->report);
    SN_TRY(sn_fbx_child(record, "Key") ? read_list(&k, record) : read_arrays(&k));
    find_slopes(k.curve, k.given);
    sn_pool_free(file->pool, k.given);
    drop_idle_keys(k.curve, file->pool);
    k.curve->before = extrapolation_of(file, sn_fbx_child(record, "Pre-Extrapolation"));
    k.curve->after = extrapolation_of(file, sn_fbx_child(record, "Post-Extrapolation"));
    *curve = k.curve->key_count > 0 ? k.curve : NULL;
    return SINEW_OK;
}
