/* One of a transform's three properties, as a channel holds it. */
#ifndef SN_MODEL_PROPERTY_H
#define SN_MODEL_PROPERTY_H

#include <assert.h>
#include <string.h>

#include "model/model.h"

/* Whether two transforms agree in a property: to `tolerance` radians, or to that share of the first one's length. A
 * translation may be off by `slack` more. */
static inline bool property_agrees(const transform *a, const transform *b, sinew_property property, float tolerance,
                                   float slack) {
    if (property == SINEW_ROTATION)
        return quat_angle(quat_mul(quat_conjugate(a->rotation), b->rotation)) <= tolerance;
    if (property == SINEW_SCALE)
        return v3_distance(a->scale, b->scale) <= tolerance * v3_length(a->scale);
    return v3_distance(a->translation, b->translation) <= slack + tolerance * v3_length(a->translation);
}

/* Sets a key's value to the channel's own property of `local`. */
static inline void channel_set_value(sn_channel *channel, size_t key, const transform *local) {
    assert(channel->property <= SINEW_SCALE && channel->interpolation != SINEW_CUBIC);
    assert(key < (size_t)channel->key_count);
    float *value = channel->values + key * (size_t)channel->width;
    if (channel->property == SINEW_ROTATION)
        memcpy(value, &local->rotation, sizeof local->rotation);
    else
        v3_store(value, channel->property == SINEW_SCALE ? local->scale : local->translation);
}

#endif
