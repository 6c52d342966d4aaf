/* The types of the members that stay JSON. One of a wrong type is dropped, so that it takes its default. */
#include "io/gltf/reader.h"

/* A kind is 's'tring, 'b'oolean, 'n'umber, 'i'ndex, 'o'bject, 'a'rray, a 't'exture reference or a count of numbers.
 * `values` lists what is allowed, each between spaces. */
static const struct rule {
    const char *key;
    char kind;
    const char *values;
} rules[] = {
    {"name", 's', NULL},
    {"copyright", 's', NULL},
    {"extensions", 'o', NULL},
    {"nodes", 'a', NULL},
    {"pbrMetallicRoughness", 'o', NULL},
    {"baseColorFactor", 4, NULL},
    {"emissiveFactor", 3, NULL},
    {"metallicFactor", 'n', NULL},
    {"roughnessFactor", 'n', NULL},
    {"alphaCutoff", 'n', NULL},
    {"doubleSided", 'b', NULL},
    {"alphaMode", 's', " OPAQUE MASK BLEND "},
    {"baseColorTexture", 't', NULL},
    {"metallicRoughnessTexture", 't', NULL},
    {"normalTexture", 't', NULL},
    {"occlusionTexture", 't', NULL},
    {"emissiveTexture", 't', NULL},
    {"texCoord", 'i', NULL},
    {"scale", 'n', NULL},
    {"strength", 'n', NULL},
    {"magFilter", 'i', " 9728 9729 "},
    {"minFilter", 'i', " 9728 9729 9984 9985 9986 9987 "},
    {"wrapS", 'i', " 33071 33648 10497 "},
    {"wrapT", 'i', " 33071 33648 10497 "},
};

static bool has_kind(const json_t *value, char kind) {
    float numbers[4];
    switch (kind) {
    case 's': return json_is_string(value);
    case 'b': return json_is_boolean(value);
    case 'n': return json_is_number(value);
    case 'i': return json_is_number(value) && json_number_value(value) >= 0 && fmod(json_number_value(value), 1) == 0;
    case 'o': return json_is_object(value);
    case 'a': return json_is_array(value);
    case 't': return json_object_get(value, "index") != NULL;
    default: return sn_read_floats(value, numbers, kind);
    }
}

static bool obeys(const char *key, const json_t *value) {
    const struct rule *rule = rules;
    while (rule < rules + SN_COUNT(rules) && strcmp(rule->key, key) != 0)
        rule++;
    if (rule == rules + SN_COUNT(rules))
        return true;
    if (!has_kind(value, rule->kind) || !rule->values)
        return has_kind(value, rule->kind);
    char number[SN_NUMBER_BYTES];
    sn_print_double(number, json_number_value(value));
    const char *text = json_is_string(value) ? json_string_value(value) : number,
               *found = strstr(rule->values + 1, text);
    return found && found[-1] == ' ' && strcspn(found, " ") == strlen(text) && *text;
}

static void tidy(gltf_reader *r, json_t *object, const char *noun, int index, bool are_extensions) {
    const char *key;
    json_t *member;
    void *next;
    json_object_foreach_safe(object, next, key, member) {
        if (are_extensions ? !json_is_object(member) : !obeys(key, member)) {
            sn_warn_dropped(r->report, "%s: %s %d: \"%s\" has a value that glTF does not allow, and is dropped",
                            r->source->path, noun, index, key);
            json_object_del(object, key);
        } else if (!are_extensions && strcmp(key, "extras") != 0) {
            tidy(r, member, noun, index, strcmp(key, "extensions") == 0);
        }
    }
}

void sn_gltf_drop_mistyped(gltf_reader *r) {
    static const char *const tables[][2] = {
        {"materials", "material"}, {"samplers", "sampler"}, {"textures", "texture"}, {"scenes", "scene"}};
    tidy(r, json_object_get(r->root, "asset"), "asset", 0, false);
    for (int t = 0; t < SN_COUNT(tables); t++)
        for (int i = 0; i < gltf_count(r, tables[t][0]); i++)
            tidy(r, gltf_item(r, tables[t][0], i), tables[t][1], i, false);
}
