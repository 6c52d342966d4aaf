/* Evenly spaced poses as the channels of a clip. */
#ifndef SN_MOTION_KEYS_H
#define SN_MOTION_KEYS_H

#include "model/model.h"

enum { SN_FEWEST_STEPS = 16 }; /* Between the keys of a built-in clip, however short it is. */

typedef struct sn_frame_grid {
    int count;
    float step;    /* Seconds from one frame to the next. */
    int key_every; /* Frames a key. The last frame is always one. */
} sn_frame_grid;

static inline int grid_key_count(sn_frame_grid grid) { return (grid.count + grid.key_every - 2) / grid.key_every + 1; }
static inline int grid_key_frame(sn_frame_grid grid, int key) { return mini(key * grid.key_every, grid.count - 1); }

/* Gives a node its channels in the model's last clip. With `still`, there is one frame for all. A value that never
 * changes takes two keys, and none if it is the node's own; but one that `turns` or `slides` always has that channel.
 * False when out of memory. */
bool sn_keys_add(sinew_model *model, int node, const transform *frames, bool still, sn_frame_grid grid, bool turns,
                 bool slides);
bool sn_keys_are_finite(const transform *frames, size_t count);

#endif
