#include "model/events.h"

#include <assert.h>

#include "model/json.h"

#define LATEST_TIME 1e30 /* Seconds. It leaves room in a float for stretching the clip. */

/* NULL where there is none. */
static json_t *event_list(const sn_animation *clip) {
    json_t *events = json_object_get(carried_member(clip->carried, "extras"), "events");
    return json_is_array(events) ? events : NULL;
}

/* False for an entry that is no event. */
static bool read_event(const json_t *entry, sinew_event *event) {
    const json_t *time = json_object_get(entry, "time");
    const char *name = json_string_value(json_object_get(entry, "name"));
    if (!name || !json_is_number(time) || !(json_number_value(time) >= 0 && json_number_value(time) < LATEST_TIME))
        return false;
    *event = (sinew_event){(float)json_number_value(time), name};
    return true;
}

bool sn_clip_has_events(const sn_animation *clip) { return event_list(clip) != NULL; }

bool sn_clip_next_event(const sn_animation *clip, size_t *cursor, sinew_event *event) {
    const json_t *events = event_list(clip);
    while (*cursor < json_array_size(events))
        if (read_event(json_array_get(events, (*cursor)++), event))
            return true;
    return false;
}

int sn_clip_event_count(const sn_animation *clip) {
    int count = 0;
    sinew_event event;
    for (size_t cursor = 0; sn_clip_next_event(clip, &cursor, &event);)
        count++;
    return count;
}

bool sn_clip_takes_events(const sn_animation *clip) {
    const json_t *extras = carried_member(clip->carried, "extras");
    return !extras || (json_is_object(extras) && (event_list(clip) || !json_object_get(extras, "events")));
}

bool sn_clip_add_event(sn_animation *clip, float time, const char *name) {
    assert(sn_clip_takes_events(clip));
    if (!clip->carried)
        clip->carried = carried_from(json_object());
    json_t *events = sn_json_need_array(sn_json_need_object(carried_json(clip->carried), "extras"), "events");
    size_t at = json_array_size(events);
    for (sinew_event before; at > 0 && read_event(json_array_get(events, at - 1), &before) && before.time > time;)
        at--;
    return json_array_insert_new(events, at, json_pack("{sf ss}", "time", (double)time, "name", name)) == 0;
}

bool sn_clip_retime_events(sn_animation *clip, float start, float end, float factor) {
    json_t *events = event_list(clip);
    for (size_t e = json_array_size(events); e-- > 0;) {
        json_t *entry = json_array_get(events, e);
        sinew_event event;
        if (!read_event(entry, &event))
            continue;
        if (event.time < start || event.time > end)
            json_array_remove(events, e);
        else if (json_object_set_new(entry, "time", json_real((event.time - start) * factor)) != 0)
            return false;
    }
    return true;
}
