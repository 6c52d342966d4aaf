#include "samples.h"

#include <stdio.h>
#include <stdlib.h>

#include "io/base64.h"
#include "io/gltf/gltf.h"

static sinew_model *models[8192];
static int model_count, validated_count;
static json_t *documents;

__attribute__((destructor)) static void release_all(void) {
    while (model_count > 0)
        sinew_model_destroy(models[--model_count]);
    json_decref(documents);
}

static json_t *keep(json_t *value) {
    documents = documents ? documents : json_array();
    require(json_array_append_new(documents, value) == 0);
    return value;
}

json_t *sample_json(const char *text) {
    char *copy = strdup(text);
    require(copy);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_error_t error;
    json_t *value = json_loads(copy, JSON_DECODE_ANY, &error);
    free(copy);
    if (!value)
        test_fail(__FILE__, __LINE__, "%s: %s", text, error.text);
    return keep(value);
}

void assert_json(const json_t *got, const char *wanted) {
    if (!json_equal(got, sample_json(wanted)))
        test_fail(__FILE__, __LINE__, "wanted %s, got %s", wanted, got ? json_dumps(got, JSON_ENCODE_ANY) : "nothing");
}

static json_t *step(const json_t *at, const char *key, size_t length) {
    return json_is_array(at) ? json_array_get(at, strtoul(key, NULL, 10)) : json_object_getn(at, key, length);
}

/* Leaves *path at its last name. */
static json_t *parent_of(const json_t *at, const char **path) {
    for (const char *slash; (slash = strchr(*path, '/')); *path = slash + 1)
        at = step(at, *path, (size_t)(slash - *path));
    return (json_t *)at;
}

json_t *sample_at(const json_t *root, const char *path) {
    json_t *parent = parent_of(root, &path);
    return step(parent, path, strlen(path));
}

static void edit(json_t *root, const char *path, json_t *value) {
    json_t *parent = parent_of(root, &path);
    size_t index = strtoul(path, NULL, 10);
    if (json_is_array(parent))
        require((index < json_array_size(parent) ? json_array_set(parent, index, value)
                                                 : json_array_append(parent, value)) == 0);
    else
        require((json_is_null(value) ? json_object_del(parent, path) : json_object_set(parent, path, value)) == 0);
}

typedef struct packer {
    json_t *accessors, *views;
    uint8_t bytes[8192];
    size_t size;
} packer;

/* Strings stand for NaN. */
static void move_to_view(packer *p, json_t *object, const char *key, int component) {
    size_t i, size = (size_t)sn_gltf_component_size(component), start = p->size;
    json_t *item;
    json_array_foreach (json_object_get(object, key), i, item) {
        float real = json_is_string(item) ? NAN : (float)json_number_value(item);
        int64_t whole = json_integer_value(item);
        require(p->size + size < sizeof p->bytes - 4);
        memcpy(p->bytes + p->size, component == GLTF_FLOAT ? (void *)&real : (void *)&whole, size);
        p->size += size;
    }
    json_t *view =
        json_pack("{s:i,s:i,s:i}", "buffer", 0, "byteOffset", (int)start, "byteLength", (int)(p->size - start));
    json_object_update(view, json_object_get(object, "view"));
    json_object_update_missing_new(object, json_pack("{s:i}", "bufferView", (int)json_array_size(p->views)));
    json_array_append_new(p->views, view);
    json_object_del(object, key);
    json_object_del(object, "view");
    p->size += -p->size % 4;
}

/* Returns what takes the place of `value`. */
static json_t *expand(packer *p, json_t *value) {
    const char *key;
    json_t *member, *data = json_object_get(value, "data");
    size_t i;
    json_array_foreach (value, i, member)
        json_array_set_new(value, i, expand(p, member));
    json_object_foreach (value, key, member)
        json_object_set_new(value, key, expand(p, member));
    const json_t *given = json_object_get(value, "componentType");
    int component = given ? (int)json_integer_value(given) : GLTF_FLOAT;
    if (json_object_get(value, "bytes"))
        move_to_view(p, value, "bytes", component);
    if (!json_object_get(value, "type") || !(data || json_object_get(value, "count")))
        return json_incref(value);
    int width = maxi(sn_gltf_type_width(json_string_value(json_object_get(value, "type"))), 1);
    json_object_update_missing_new(
        value, json_pack("{s:i,s:i}", "componentType", component, "count", (int)json_array_size(data) / width));
    if (data)
        move_to_view(p, value, "data", component);
    json_array_append(p->accessors, value);
    return json_integer((json_int_t)json_array_size(p->accessors) - 1);
}

const char *sample_gltf(const char *edits) {
    static packer p;
    static char text[2 * sizeof p.bytes];
    json_t *root = json_load_file(test_fixture("io/rich.json"), 0, NULL), *value;
    const char *path;
    snprintf(text, sizeof text, "{%s}", edits);
    json_t *changes = sample_json(text), *later = json_incref(json_object_get(changes, "then"));
    json_object_del(changes, "then");
    json_object_foreach (changes, path, value)
        edit(root, path, value);

    p = (packer){.accessors = json_array(), .views = json_array()};
    json_decref(expand(&p, root));
    sn_base64_encode(p.bytes, p.size, stpcpy(text, "data:application/octet-stream;base64,"));
    json_object_update_new(root, json_pack("{s:o,s:o,s:[{s:i,s:s}]}", "accessors", p.accessors, "bufferViews", p.views,
                                           "buffers", "byteLength", (int)p.size, "uri", text));
    json_object_foreach (later, path, value)
        edit(root, path, value);
    require(json_dump_file(root, test_scratch("sample.gltf"), JSON_COMPACT) == 0);
    json_decref(later);
    json_decref(root);
    return test_scratch("sample.gltf");
}

sinew_model *sample_load(const char *path) {
    require(model_count < SN_COUNT(models));
    sinew_report_clear(test_report());
    assert_ok(sinew_model_load(path, NULL, &models[model_count], test_report()));
    return models[model_count++];
}

sinew_model *sample_load_text(const char *name, const char *text) { return sample_load(test_write_text(name, text)); }

sinew_model *sample_round_trip(const sinew_model *model, const char *name) {
    require(model_count < SN_COUNT(models));
    sinew_report_clear(test_report());
    assert_ok(sinew_model_save(model, test_scratch(name), NULL, test_report()));
    assert_ok(sinew_model_load(test_scratch(name), NULL, &models[model_count], test_report()));
    return models[model_count++];
}

json_t *sample_written(const sinew_model *model) {
    sinew_report_clear(test_report());
    assert_ok(sinew_model_save(model, test_scratch("written.gltf"), NULL, test_report()));
    sample_keep_for_validator(model);
    return keep(json_load_file(test_scratch("written.gltf"), 0, NULL));
}

sinew_status sample_try(const char *path) {
    sinew_model *model;
    sinew_status status = sinew_model_load(path, NULL, &model, test_report());
    require((status == SINEW_OK) == (model != NULL));
    sinew_model_destroy(model);
    return status;
}

sinew_status sample_try_text(const char *name, const char *text) { return sample_try(test_write_text(name, text)); }

const char *sample_copy(const char *name) {
    char path[256];
    size_t size;
    snprintf(path, sizeof path, "io/%s", name);
    const char *bytes = test_read(test_fixture(path), &size);
    return test_write(name, bytes, size);
}

void sample_keep_for_validator(const sinew_model *model) {
    char name[32];
    snprintf(name, sizeof name, "validate%03d.glb", validated_count++);
    require(sinew_model_save(model, test_scratch(name), NULL, NULL) == SINEW_OK);
}

void sample_validate_all(void) {
    require(validated_count > 0);
    int code = test_run("'%s' validate*.glb", test_fixture("../../scripts/validate"));
    if (code == 77)
        skip();
    if (code != 0)
        test_fail(__FILE__, __LINE__, "%s", test_output());
}

void assert_floats_at(const void *got, const float *wanted, size_t count, const char *file, int line) {
    if (!got)
        test_fail(file, line, "the array is absent");
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(((const float *)got)[i] - wanted[i]) <= 1e-5f * maxf(1, fabsf(wanted[i]))))
            test_fail(file, line, "element %zu is %g, not %g", i, ((const float *)got)[i], wanted[i]);
}
