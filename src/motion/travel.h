/* Where a clip takes a body over the floor. Lengths are in legs. */
#ifndef SN_MOTION_TRAVEL_H
#define SN_MOTION_TRAVEL_H

#include "base/pool.h"
#include "base/vec.h"

/* Where the root stands, and its turn about +Y. */
typedef struct sn_root_place {
    vec3 travel;
    float heading;
} sn_root_place;

/* Takes the sway out of the hips' path, in place, from frame `first` to `last`. The frames around them only steady the
 * ends. False when out of memory. */
bool sn_travel_smooth(sn_root_place *path, int count, float step, int first, int last, sn_pool *pool);
/* How far the floor moves in a frame under a clip that walks on the spot, or zero. `moves` are those of the supporting
 * foot, in the frames that have one. `seconds` and `travel` are the whole clip's. */
vec3 sn_travel_floor_motion(const vec3 *moves, int count, float step, float seconds, float travel);
/* The turn about +Y that brings this travel to +Z; none for a clip that stays on its spot. */
float sn_travel_straightening(vec3 travel);

#endif
