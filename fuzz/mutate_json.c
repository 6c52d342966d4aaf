#include <math.h>
#include <string.h>

#include "mutate.h"

enum { MOST_PLACES = 8192 };

/* A member of an object, or with no key an item of an array. */
typedef struct place {
    json_t *parent, *value;
    const char *key;
    size_t index;
    int focused;
} place;

typedef struct place_list {
    place places[MOST_PLACES];
    size_t count;
    const char *focus;
} place_list;

static void list_places(place_list *list, json_t *parent, int focused);

static void add_place(place_list *list, place found) {
    if (list->count == MOST_PLACES)
        return;
    list->places[list->count++] = found;
    list_places(list, found.value, found.focused);
}

static void list_places(place_list *list, json_t *parent, int focused) {
    for (size_t i = 0; i < json_array_size(parent); i++)
        add_place(list, (place){parent, json_array_get(parent, i), NULL, i, focused});
    for (void *at = json_object_iter(parent); at; at = json_object_iter_next(parent, at)) {
        const char *key = json_object_iter_key(at);
        add_place(list, (place){parent, json_object_iter_value(at), key, 0,
                                focused || (list->focus && !strcmp(key, list->focus))});
    }
}

static place pick_place(uint64_t *state, const place_list *list) {
    place picked = list->places[fuzz_pick(state, list->count)];
    for (int tries = list->focus && fuzz_pick(state, 4) ? 64 : 0; tries > 0 && !picked.focused; tries--)
        picked = list->places[fuzz_pick(state, list->count)];
    return picked;
}

/* Another place under the same key, where there is one: its value is likely to make sense here. */
static place pick_like(uint64_t *state, const place_list *list, place like) {
    size_t start = fuzz_pick(state, list->count);
    for (size_t i = 0; like.key && i < list->count; i++) {
        place other = list->places[(start + i) % list->count];
        if (other.key && other.value != like.value && !strcmp(other.key, like.key))
            return other;
    }
    return list->places[start];
}

static json_t *changed_value(uint64_t *state, const place_list *list, place at) {
    if (json_is_number(at.value) && fuzz_pick(state, 8)) {
        double number = fuzz_number(state, json_number_value(at.value));
        return number == floor(number) && fabs(number) < 1e18 ? json_integer((json_int_t)number) : json_real(number);
    }
    static const char *const plain[] = {"null", "true", "\"\"", "[]", "{}", "0", "-1", "0.5"};
    if (fuzz_pick(state, 4) == 0)
        return json_loads(plain[fuzz_pick(state, sizeof plain / sizeof *plain)], JSON_DECODE_ANY, NULL);
    return json_deep_copy(pick_like(state, list, at).value);
}

void fuzz_mutate_json(uint64_t *state, json_t *root, const char *focus) {
    static place_list list;
    list.count = 0, list.focus = focus;
    list_places(&list, root, 0);
    if (list.count == 0)
        return;
    place at = pick_place(state, &list), other = pick_place(state, &list);
    size_t action = fuzz_pick(state, 8);
    if (action == 0 && at.key)
        json_object_del(at.parent, at.key);
    else if (action == 0)
        json_array_remove(at.parent, at.index);
    else if (action == 1 && !at.key)
        json_array_append_new(at.parent, json_deep_copy(at.value));
    else if (action == 1 && other.key)
        json_object_set_new(at.parent, other.key, json_deep_copy(other.value));
    else if (at.key)
        json_object_set_new(at.parent, at.key, changed_value(state, &list, at));
    else
        json_array_set_new(at.parent, at.index, changed_value(state, &list, at));
}
