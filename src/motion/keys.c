#include "motion/keys.h"

#include "model/property.h"
#include "runtime/skeleton.h"

#define ROUNDING 1e-5f /* Radians, or a share of a length: what products of transforms leave. */

static bool add_channel(sinew_model *model, int node, sinew_property property, const transform *frames, bool still,
                        sn_frame_grid grid, bool always) {
    bool constant = true;
    for (int f = 1; constant && !still && f < grid.count; f++)
        constant = property_agrees(&frames[0], &frames[f], property, ROUNDING, 0);
    if (constant && !always && property_agrees(&frames[0], &model->nodes[node].local, property, ROUNDING, 0))
        return true;
    grid.key_every = constant ? maxi(grid.count - 1, 1) : grid.key_every;
    sn_channel *channel = sn_clip_new_channel(model, &model->clips[model->clip_count - 1], node, property, SINEW_LINEAR,
                                              grid_key_count(grid));
    quat before = frames[0].rotation;
    for (int k = 0; channel && k < channel->key_count; k++) {
        int frame = grid_key_frame(grid, k);
        transform key = frames[constant ? 0 : frame];
        before = key.rotation = quat_align(key.rotation, before);
        channel->times[k] = (float)((double)frame * grid.step);
        channel_set_value(channel, (size_t)k, &key);
    }
    return channel != NULL;
}

bool sn_keys_add(sinew_model *model, int node, const transform *frames, bool still, sn_frame_grid grid, bool turns,
                 bool slides) {
    return add_channel(model, node, SINEW_TRANSLATION, frames, still, grid, slides) &&
           add_channel(model, node, SINEW_ROTATION, frames, still, grid, turns) &&
           add_channel(model, node, SINEW_SCALE, frames, still, grid, false);
}

bool sn_keys_are_finite(const transform *frames, size_t count) {
    return sn_floats_are_finite((const float *)(const void *)frames, count * (sizeof *frames / sizeof(float)));
}
