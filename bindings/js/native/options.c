/* Reading a call's options. JavaScript checks no types, so a wrong or misspelt option is named here. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "call.h"

void js_misuse(js_call *call, const char *key, const char *wanted) { js_refuse(call, "%s must be %s", key, wanted); }

sinew_status js_check_options(js_call *call) {
    if (call->out_of_memory)
        return SINEW_ERROR_MEMORY;
    if (*call->refusal)
        return SINEW_ERROR_ARGUMENT;
    const char *unknown = json_object_iter_key(json_object_iter(call->unread));
    return unknown ? js_refuse(call, "there is no option \"%s\"", unknown) : SINEW_OK;
}

static json_t *take(js_call *call, const char *key) {
    json_object_del(call->unread, key);
    return json_object_get(call->options, key);
}

json_t *js_value(js_call *call, const char *key, json_type type) {
    static const char *const wanted[] = {[JSON_OBJECT] = "an object",
                                         [JSON_ARRAY] = "an array",
                                         [JSON_STRING] = "a string",
                                         [JSON_REAL] = "a finite number"};
    json_t *value = take(call, key);
    if (!value || json_typeof(value) == type)
        return value;
    js_misuse(call, key, wanted[type]);
    return NULL;
}

double js_number(js_call *call, const char *key, double fallback) {
    const json_t *value = js_value(call, key, JSON_REAL);
    return value ? json_real_value(value) : fallback;
}

int js_integer(js_call *call, const char *key, int fallback) {
    double number = js_number(call, key, fallback);
    if (fabs(number) <= INT_MAX && number == floor(number))
        return (int)number;
    js_misuse(call, key, "a whole number");
    return fallback;
}

bool js_flag(js_call *call, const char *key) {
    const json_t *value = take(call, key);
    if (value && !json_is_boolean(value))
        js_misuse(call, key, "true or false");
    return json_is_true(value);
}

const char *js_text(js_call *call, const char *key) { return json_string_value(js_value(call, key, JSON_STRING)); }

const char *const *js_texts(js_call *call, const char *key, int *count) {
    const json_t *list = js_value(call, key, JSON_ARRAY);
    const char **texts = js_allocate(call, json_array_size(list), sizeof(const char *));
    *count = texts ? (int)json_array_size(list) : 0;
    for (int i = 0; i < *count; i++) {
        texts[i] = json_string_value(json_array_get(list, (size_t)i));
        if (!texts[i]) {
            js_misuse(call, key, "an array of strings");
            *count = 0;
        }
    }
    return texts;
}

sinew_vec3 js_to_vector(js_call *call, const char *key, const json_t *value) {
    double x = 0;
    double y = 0;
    double z = 0;
    if (json_unpack((json_t *)value, "[FFF!]", &x, &y, &z) != 0)
        js_misuse(call, key, "three finite numbers");
    return (sinew_vec3){(float)x, (float)y, (float)z};
}

sinew_vec3 js_vector(js_call *call, const char *key) {
    const json_t *value = take(call, key);
    return value ? js_to_vector(call, key, value) : (sinew_vec3){0, 0, 0};
}

int js_choice(js_call *call, const char *key, const char *const *words, int fallback) {
    enum { MOST_LETTERS = 256 };
    const char *word = js_text(call, key);
    if (!word)
        return fallback;
    char wanted[MOST_LETTERS] = "one of";
    for (int i = 0; words[i]; i++) {
        if (strcmp(word, words[i]) == 0)
            return i;
        size_t used = strlen(wanted);
        snprintf(wanted + used, sizeof wanted - used, "%s '%s'", i ? "," : "", words[i]);
    }
    js_misuse(call, key, wanted);
    return fallback;
}

int js_table_choice(js_call *call, const char *key, const char *(*name_of)(int value), int fallback) {
    int count = 0;
    while (name_of(count))
        count++;
    const char **words = js_allocate(call, count + 1, sizeof *words);
    for (int i = 0; words && i < count; i++)
        words[i] = name_of(i);
    return words ? js_choice(call, key, words, fallback) : fallback;
}

static int refuse_name(js_call *call, const char *kind, const char *name) {
    js_refuse(call, "the model has no %s named \"%s\"", kind, name);
    return -1;
}

int js_clip(js_call *call, const char *key, const sinew_model *model) {
    const json_t *value = take(call, key);
    if (json_is_string(value)) {
        int clip = sinew_model_find_clip(model, json_string_value(value));
        return clip >= 0 ? clip : refuse_name(call, "clip", json_string_value(value));
    }
    int clip = js_integer(call, key, -1);
    if (value && (clip < 0 || clip >= sinew_model_clip_count(model)))
        js_misuse(call, key, "the name or the index of one of the model's clips");
    return clip;
}

int js_joint(js_call *call, const char *name) {
    int node = name ? sinew_model_find_joint(call->model, name) : -1;
    return node >= 0 ? node : refuse_name(call, "joint", name ? name : "");
}
