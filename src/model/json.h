/* The carried JSON as Jansson's values. Only src/model and src/io can include this: the layers above them get what the
 * JSON holds as C structs. */
#ifndef SN_MODEL_JSON_H
#define SN_MODEL_JSON_H

#include <jansson.h>

#include "model/model.h"

/* These two change only the type, and not who owns the value. */
static inline json_t *carried_json(const sn_carried *carried) { return (json_t *)carried; }
static inline sn_carried *carried_from(json_t *object) { return (sn_carried *)object; }

/* NULL where there is none. */
static inline json_t *carried_member(const sn_carried *carried, const char *key) {
    return json_object_get(carried_json(carried), key);
}
static inline void carried_release(sn_carried *carried) { json_decref(carried_json(carried)); }
/* NULL gives NULL. Out of memory, the pool has failed. */
sn_carried *sn_carried_copy(const sn_carried *carried, sn_pool *pool);

/* An extension of any glTF object, or NULL. */
json_t *sn_json_extension(const json_t *object, const char *name);
/* Takes over `value`. The writer lists it in extensionsUsed. False for a NULL value, and when out of memory. */
bool sn_json_set_extension(json_t *object, const char *name, json_t *value);
/* False where there was none. */
bool sn_json_drop_extension(json_t *object, const char *name);

/* The same three for an element of the model. Sinew keeps its own data there, such as a robot's joints and springs. */
json_t *sn_extension_get(const sn_carried *carried, const char *name);
bool sn_extension_set(sn_carried **carried, const char *name, json_t *value);
bool sn_extension_drop(sn_carried *carried, const char *name);
/* One of Sinew's own, or NULL where there is none. An error where its "version" is missing, or newer than `version`. */
sinew_status sn_extension_open(const sinew_model *model, const sn_carried *carried, const char *name, int version,
                               json_t **extension, sinew_report *report);

/* The object's member, which is made anew unless it is of that type. NULL when out of memory, and for a NULL object. */
json_t *sn_json_need_object(json_t *object, const char *key);
json_t *sn_json_need_array(json_t *object, const char *key);

/* Each is false unless the value is there, of that kind, finite and in range. An array has exactly `count` numbers. */
bool sn_read_float(const json_t *value, float *number);
bool sn_read_floats(const json_t *array, float *numbers, int count);
bool sn_read_vec3(const json_t *array, vec3 *vector);
bool sn_read_index(const json_t *value, int count, int *index);

/* NULL when out of memory. */
json_t *sn_write_floats(const float *numbers, int count);

#endif
