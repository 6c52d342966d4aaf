#include "mutate.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"

enum { GLB_LENGTH_AT = 8, GLB_JSON_LENGTH_AT = 12, GLB_JSON_AT = 20 };

typedef struct file {
    uint8_t *bytes;
    size_t size, room;
} file;

size_t fuzz_pick(uint64_t *state, size_t count) { return (size_t)(random_bits(state) % count); }

double fuzz_number(uint64_t *state, double old) {
    static const double edges[] = {0,   1,   -1,    2,     3,          4,          0.5,  255,  256,   65535, 65536,
                                   1e6, 1e9, 1e-20, 1e-42, 2147483647, 4294967295, 1e19, 3e38, -3e38, 1e300};
    const double near[] = {old + 1, old - 1, -old, old * 2, floor(old / 2), old * 1000, old / 1000};
    return fuzz_pick(state, 2) ? edges[fuzz_pick(state, sizeof edges / sizeof *edges)]
                               : near[fuzz_pick(state, sizeof near / sizeof *near)];
}

static bool splice(file *f, size_t at, size_t old_size, const void *text, size_t new_size) {
    if (f->size - old_size + new_size > f->room)
        return false;
    memmove(f->bytes + at + new_size, f->bytes + at + old_size, f->size - at - old_size);
    memcpy(f->bytes + at, text, new_size);
    f->size += new_size - old_size;
    return true;
}

static uint32_t word_at(const file *f, size_t at) {
    uint32_t word;
    memcpy(&word, f->bytes + at, sizeof word);
    return word;
}

static bool is_glb(const file *f) {
    return f->size >= GLB_JSON_AT && !memcmp(f->bytes, "glTF", 4) &&
           word_at(f, GLB_JSON_LENGTH_AT) <= f->size - GLB_JSON_AT;
}

/* In a JSON file, or in a GLB's first chunk. */
static bool change_json(uint64_t *state, file *f, const char *focus) {
    bool framed = is_glb(f);
    size_t at = framed ? GLB_JSON_AT : 0, old_size = framed ? word_at(f, GLB_JSON_LENGTH_AT) : f->size;
    json_t *root = json_loadb((const char *)f->bytes + at, old_size, 0, NULL);
    if (!root)
        return false;
    fuzz_mutate_json(state, root, focus);
    char *text = malloc(f->room + 3);
    size_t size = text ? json_dumpb(root, text, f->room, JSON_COMPACT | JSON_REAL_PRECISION(9)) : 0;
    bool done = size > 0 && size <= f->room;
    while (done && size % 4)
        text[size++] = ' ';
    done = done && splice(f, at, old_size, text, size);
    if (done && framed) {
        memcpy(f->bytes + GLB_LENGTH_AT, &(uint32_t){(uint32_t)f->size}, 4);
        memcpy(f->bytes + GLB_JSON_LENGTH_AT, &(uint32_t){(uint32_t)size}, 4);
    }
    free(text);
    json_decref(root);
    return done;
}

/* One float or count of binary data, and now and then those after it too. */
static bool change_word(uint64_t *state, file *f) {
    size_t start = is_glb(f) ? GLB_JSON_AT + word_at(f, GLB_JSON_LENGTH_AT) + 8 : 0;
    if (start + 4 > f->size)
        return false;
    size_t at = start + 4 * fuzz_pick(state, (f->size - start) / 4);
    float real;
    memcpy(&real, f->bytes + at, 4);
    real = (float)fuzz_number(state, real);
    uint32_t whole = (uint32_t)(int64_t)fmin(fabs(fuzz_number(state, word_at(f, at))), UINT32_MAX);
    const void *word = fuzz_pick(state, 3) ? (const void *)&real : &whole;
    for (size_t left = fuzz_pick(state, 4) ? 1 : 1 + fuzz_pick(state, 400); left > 0 && at + 4 <= f->size;
         left--, at += 4)
        memcpy(f->bytes + at, word, 4);
    return true;
}

static bool change_printed_number(uint64_t *state, file *f) {
    size_t at = fuzz_pick(state, f->size), length = 0;
    while (at < f->size && !isdigit(f->bytes[at]))
        at++;
    while (at > 0 && f->bytes[at - 1] && strchr("0123456789.-", f->bytes[at - 1]))
        at--;
    char text[32] = {0};
    for (; at + length < f->size && length + 1 < sizeof text && strchr("0123456789.-e", f->bytes[at + length]);
         length++)
        text[length] = (char)f->bytes[at + length];
    int printed = snprintf(text, sizeof text, "%.10g", fuzz_number(state, strtod(text, NULL)));
    return length > 0 && splice(f, at, length, text, (size_t)printed);
}

static bool is_among(const char *target, const char *names) {
    size_t length = strlen(target);
    const char *found = strstr(names, target);
    return found && (found == names || found[-1] == ' ') && (!found[length] || found[length] == ' ');
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    const char *target = getenv("SINEW_FUZZ_TARGET");
    uint64_t state = seed;
    file f = {bytes, size, room};
    /* Targets that lie behind a parser want only files that pass it. */
    bool behind = target && is_among(target, "extensions tools"), done = false;
    if (target && size > 0 && (behind || fuzz_pick(&state, 2))) {
        if (is_among(target, "pack") || (is_glb(&f) && fuzz_pick(&state, 4) == 0))
            done = change_word(&state, &f);
        else if (behind || is_among(target, "gltf glb skeleton map"))
            done = change_json(&state, &f, is_among(target, "extensions") ? "extensions" : NULL);
        else
            done = fuzz_pick(&state, 2) && change_printed_number(&state, &f);
    }
    return done ? f.size : LLVMFuzzerMutate(bytes, size, room);
}
