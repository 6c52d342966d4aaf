/* Small files for the tests of readers and writers. What these return lasts until the program ends. */
#ifndef SN_TESTS_IO_SAMPLES_H
#define SN_TESTS_IO_SAMPLES_H

#include <jansson.h>

#include "io/format.h"
#include "model/frame.h"
#include "support/test.h"

/* Parses JSON in which ' stands for ". */
json_t *sample_json(const char *text);
void assert_json(const json_t *got, const char *wanted);
/* The member at a path such as "nodes/0/name", or NULL. */
json_t *sample_at(const json_t *root, const char *path);

/* Writes fixtures/io/rich.json as a glTF, with `edits` made first: JSON members from a path to a new value, or to null
 * to delete it. An object with a "type" and "data", "count" or "sparse" stands for an accessor; "bytes" for a view.
 * The edits under "then" are made after those have been expanded. */
const char *sample_gltf(const char *edits);

/* Each clears the test's report first, and fails the test on an error. */
sinew_model *sample_load(const char *path);
sinew_model *sample_load_text(const char *name, const char *text);
/* Saves under `name` and loads that. */
sinew_model *sample_round_trip(const sinew_model *model, const char *name);
/* Saves as written.gltf and gives its JSON. */
json_t *sample_written(const sinew_model *model);

/* Loads a file and lets it go. */
sinew_status sample_try(const char *path);
sinew_status sample_try_text(const char *name, const char *text);
/* A fixture of this folder's, after a script of sed's. */
sinew_status sample_try_edited(const char *name, const char *script);
sinew_model *sample_load_edited(const char *name, const char *script);

/* The scene at a moment of its first clip, or with none at rest. */
sn_surface sample_posed(const sinew_model *model, float time);
/* A node's place in the world at a moment of a clip; -1 for none. */
affine sample_world(const sinew_model *model, const char *node, int clip, float time);
/* flag.fbx and flag.dae hold the same scene. */
void sample_check_flag(const sinew_model *model);

/* Puts a copy of a fixture of this folder's into the scratch folder. */
const char *sample_copy(const char *name);
/* Queues a glTF for sample_validate_all, which runs Khronos's validator once, or skips the test where it is absent. */
void sample_keep_for_validator(const sinew_model *model);
void sample_validate_all(void);

void assert_floats_at(const void *got, const float *wanted, size_t count, const char *file, int line);
#define assert_floats(got, ...)                                                                               \
    assert_floats_at(got, (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float), \
                     __FILE__, __LINE__)
#define assert_indices(p, ...)                                                                              \
    do {                                                                                                    \
        assert_int_equal((p)->index_count, SN_COUNT(((const uint32_t[]){__VA_ARGS__})));                    \
        assert_memory_equal((p)->indices, ((const uint32_t[]){__VA_ARGS__}), 4 * (size_t)(p)->index_count); \
    } while (0)

#endif
