#include "model/move.h"

#include <assert.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

static const char *const control_names[SN_CONTROLS] = {"hips",     "body", "chest",    "neck",  "head",
                                                       "tail",     "jaw",  "rest",     "graze", "level",
                                                       "undulate", "foot", "forefoot", "arm",   "wing"};

static float number_at(const json_t *array, size_t index) {
    return (float)json_number_value(json_array_get(array, index));
}
static float number_of(const json_t *object, const char *key) {
    return (float)json_number_value(json_object_get(object, key));
}

/* "left.arm" before "arm"; or NULL. */
static const json_t *find_control(const json_t *pose, sn_control control, int side) {
    char name[32];
    snprintf(name, sizeof name, "%s.%s", side == SN_LEFT ? "left" : "right", control_names[control]);
    const json_t *found = json_object_get(pose, name);
    return found ? found : json_object_get(pose, control_names[control]);
}

/* The numbers from `first` on take the place of the value's first ones. */
static sn_control_value overlay(sn_control_value value, const json_t *numbers, size_t first) {
    assert(json_array_size(numbers) <= first + SN_CONTROL_WIDTH);
    for (size_t i = first; i < json_array_size(numbers); i++)
        value.at[i - first] = number_at(numbers, i);
    return value;
}

static void add_key(sn_control_curve *curve, float phase, sn_control_value value) {
    assert(curve->key_count < SN_MOST_MOVE_KEYS);
    assert(curve->key_count == 0 || phase > curve->phases[curve->key_count - 1]);
    curve->phases[curve->key_count] = phase;
    curve->keys[curve->key_count++] = value;
}

/* A pose's name, or the pose itself. */
static const json_t *find_pose(const json_t *file, const json_t *pose) {
    const json_t *found =
        json_is_string(pose) ? json_object_get(json_object_get(file, "poses"), json_string_value(pose)) : pose;
    assert(found || !pose);
    return found;
}

static void read_curve(const json_t *file, const json_t *entry, sn_control control, int side, sn_move *move) {
    sn_control_curve *curve = &move->curves[control][side];
    const json_t *keys = json_object_get(entry, "keys");
    sn_control_value base =
        overlay((sn_control_value){{0}}, find_control(json_object_get(file, "base"), control, side), 0);
    base = overlay(base, find_control(find_pose(file, json_object_get(entry, "base")), control, side), 0);
    for (size_t k = 0; k < json_array_size(keys); k++) {
        const json_t *key = json_array_get(keys, k);
        sn_control_value value = base;
        bool set = json_array_size(key) == 1;
        for (size_t i = 1; i < json_array_size(key); i++) {
            const json_t *numbers = find_control(find_pose(file, json_array_get(key, i)), control, side);
            set |= numbers || json_is_string(json_array_get(key, i));
            value = overlay(value, numbers, 0);
        }
        if (set && curve->key_count == 0 && number_at(key, 0) > 0)
            add_key(curve, 0, base);
        if (set)
            add_key(curve, number_at(key, 0) / move->seconds, value);
    }
    if (curve->key_count == 0)
        add_key(curve, 0, base);
    if (curve->phases[curve->key_count - 1] < 1)
        add_key(curve, 1, curve->keys[move->loops ? 0 : curve->key_count - 1]);

    const json_t *waves = find_control(json_object_get(entry, "waves"), control, side);
    assert(json_array_size(waves) <= SN_MOST_MOVE_WAVES);
    for (size_t w = 0; w < json_array_size(waves); w++) {
        const json_t *wave = json_array_get(waves, w);
        curve->waves[curve->wave_count++] =
            (struct sn_move_wave){number_at(wave, 0), number_at(wave, 1), overlay((sn_control_value){{0}}, wave, 2)};
    }
}

static void read_gait(const json_t *entry, sn_gait *gait) {
    const json_t *pitches = json_object_get(entry, "pitches");
    const json_t *landings = json_object_get(entry, "landings");
    float toward = radiansf(number_of(entry, "toward"));
    *gait = (sn_gait){.stride = number_of(entry, "stride"),
                      .stance = number_of(entry, "stance"),
                      .ahead = number_of(entry, "ahead"),
                      .lift = number_of(entry, "lift"),
                      .lift_at = number_of(entry, "lift_at"),
                      .way = v3(sinf(toward), 0, cosf(toward)),
                      .curl = number_of(entry, "curl"),
                      .landings = {0, 0.5f},
                      .pitch_count = (int)json_array_size(pitches)};
    assert(gait->pitch_count <= SN_MOST_PITCH_KEYS && json_array_size(landings) <= SN_LIMBS);
    for (size_t i = 0; i < json_array_size(landings); i++)
        gait->landings[i] = number_at(landings, i);
    for (size_t i = 0; i < json_array_size(pitches); i++) {
        gait->pitch_phases[i] = number_at(json_array_get(pitches, i), 0);
        gait->pitches[i] = number_at(json_array_get(pitches, i), 1);
    }
}

static bool read_move(const json_t *file, const char *name, sn_move *move) {
    const json_t *moves = json_object_get(file, "moves");
    json_t *entry = json_object_get(moves, name);
    assert(entry);
    const char *like = json_string_value(json_object_get(entry, "like"));
    if (like && json_object_update_missing(entry, json_object_get(moves, like)) != 0)
        return false;
    move->seconds = number_of(entry, "seconds");
    move->travel = number_of(entry, "travel");
    move->alternates = json_is_true(json_object_get(entry, "alternates"));
    move->mirrored = json_is_true(json_object_get(entry, "mirrored"));
    move->airborne = json_is_true(json_object_get(entry, "airborne"));
    move->beats = json_is_true(json_object_get(entry, "beats"));
    move->has_gait = json_object_get(entry, "gait") != NULL;
    read_gait(json_object_get(entry, "gait"), &move->gait);
    for (int control = 0; control < SN_CONTROLS; control++)
        for (int side = 0; side < 2; side++)
            read_curve(file, entry, (sn_control)control, side, move);
    return true;
}

bool sn_move_parse(const char *text, size_t size, const char *name, bool loops, sn_move *move) {
    memset(move, 0, sizeof *move);
    move->loops = loops;
    json_t *file = json_loadb(text, size, JSON_REJECT_DUPLICATES, NULL);
    bool read = file && read_move(file, name, move);
    json_decref(file);
    return read;
}
