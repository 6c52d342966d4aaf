/* A clip's events: the list extras.events of its glTF animation, whose entries are {"time", "name"}. Extras are
 * anyone's to use, so an entry of another shape is no error, and is left alone. */
#ifndef SN_MODEL_EVENTS_H
#define SN_MODEL_EVENTS_H

#include <sinew/clip.h>

#include "model/model.h"

/* Whether it has the list, even an empty one. */
bool sn_clip_has_events(const sn_animation *clip);
/* The events in turn, from a `cursor` of 0; false past the last. The name lies in the clip. */
bool sn_clip_next_event(const sn_animation *clip, size_t *cursor, sinew_event *event);
int sn_clip_event_count(const sn_animation *clip);
/* False where the clip's extras hold something else in the events' place. */
bool sn_clip_takes_events(const sn_animation *clip);
/* After those that are no later. The name is UTF-8. False when out of memory. */
bool sn_clip_add_event(sn_animation *clip, float time, const char *name);
/* Keeps the events from `start` to `end`, at (time - start) * factor. False when out of memory. */
bool sn_clip_retime_events(sn_animation *clip, float start, float end, float factor);

#endif
