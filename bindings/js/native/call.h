/* One call from JavaScript. Its options and its result are JSON, so that no struct's layout is known on both sides.
 * Arrays pass beside the JSON, by name. src/instance.ts is the other half. */
#ifndef SINEW_JS_CALL_H
#define SINEW_JS_CALL_H

#include <jansson.h>
#include <sinew/sinew.h>

#ifdef __wasm__
#define JS_IMPORT(name) __attribute__((import_module("host"), import_name(name)))
#define JS_EXPORT(name) __attribute__((export_name(name)))
#else
#define JS_IMPORT(name)
#define JS_EXPORT(name)
#endif

/* What these return is NULL where there is none left of that name. The host frees an input when the call ends, and a
 * file when the next is read. */
JS_IMPORT("input") const void *js_host_input(const char *name, size_t *byte_count);
JS_IMPORT("readFile") const void *js_host_read_file(const char *path, size_t *byte_count);
JS_IMPORT("output") void js_host_output(const char *name, const void *bytes, size_t byte_count);
JS_IMPORT("progress") bool js_host_progress(const char *stage, float fraction);

/* Returns from the caller with any status but SINEW_OK. */
#define JS_TRY(step)                 \
    do {                             \
        sinew_status tried = (step); \
        if (tried != SINEW_OK)       \
            return tried;            \
    } while (0)

enum { JS_MESSAGE_BYTES = 1024 };

typedef struct js_call {
    sinew_model *model;
    const sinew_model *other; /* The source of a motion or of weights. */
    json_t *options;
    json_t *unread;                 /* The options that nothing has asked for yet. */
    char refusal[JS_MESSAGE_BYTES]; /* What was wrong with the call, or "". The library's own errors are in `report`. */
    json_t *result;
    sinew_job *job;
    struct js_block *blocks; /* From js_allocate. */
    bool out_of_memory;
    sinew_report *report;
} js_call;

typedef sinew_status js_operation(js_call *call);

/* Zeroed memory that lasts as long as the call; or NULL, and `out_of_memory` is set. */
void *js_allocate(js_call *call, size_t count, size_t item_size);
/* Notes what is wrong with the call, unless something already is. Returns SINEW_ERROR_ARGUMENT. */
sinew_status js_refuse(js_call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Each reads one option, and gives the fallback where it is absent or wrong. */
double js_number(js_call *call, const char *key, double fallback);
int js_integer(js_call *call, const char *key, int fallback);
bool js_flag(js_call *call, const char *key);
const char *js_text(js_call *call, const char *key);
sinew_vec3 js_vector(js_call *call, const char *key);
/* The index of the option's word in `words`, which ends with NULL. */
int js_choice(js_call *call, const char *key, const char *const *words, int fallback);
/* The same among the names that one of the library's tables gives for 0, 1, 2 and so on, until it gives NULL. */
int js_table_choice(js_call *call, const char *key, const char *(*name_of)(int value), int fallback);
json_t *js_value(js_call *call, const char *key, json_type type);
const char *const *js_texts(js_call *call, const char *key, int *count);
/* An index, from a name or an index. -1 where the option is absent. */
int js_clip(js_call *call, const char *key, const sinew_model *model);
int js_joint(js_call *call, const char *name);
/* `key` is for the message. */
sinew_vec3 js_to_vector(js_call *call, const char *key, const json_t *value);
void js_misuse(js_call *call, const char *key, const char *wanted);
/* Comes after the options are read and before the work. Fails for an option that is wrong or unknown. */
sinew_status js_check_options(js_call *call);

json_t *js_from_text(const char *text);
json_t *js_from_vector(sinew_vec3 v);
/* Hands a model over to JavaScript. */
void js_return_model(js_call *call, sinew_model *model);

sinew_read_file_fn js_read_file;

js_operation js_load, js_save, js_generate, js_clone, js_from_arrays, js_formats;
js_operation js_nodes, js_clips, js_bounds, js_primitives, js_parts, js_inside, js_symmetry;
js_operation js_rig, js_move_joint, js_conform, js_set_rest_pose, js_skin, js_copy_weights, js_set_weights, js_attach;
js_operation js_body_plan, js_body_plans, js_builtin_clips, js_add_motion, js_rename_clip, js_trim_clip, js_remove_clip;
js_operation js_sample, js_pose, js_decompose;

/* Returns {status, kinds, result} as JSON, for the host to free, or NULL when out of memory. */
JS_EXPORT("call") char *js_run(const char *name, sinew_model *model, const sinew_model *other, const char *options);
JS_EXPORT("destroy") void js_destroy(sinew_model *model);

#endif
