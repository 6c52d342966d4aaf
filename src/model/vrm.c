#include "model/vrm.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "model/json.h"

static const char *const EXTENSIONS[] = {
    [SN_VRM_NONE] = "VRMC_vrm", [SN_VRM_0] = "VRM", [SN_VRM_1] = "VRMC_vrm", [SN_VRM_ANIMATION] = "VRMC_vrm_animation"};

sn_vrm_kind sn_vrm_kind_of(const sinew_model *model) {
    static const sn_vrm_kind kinds[] = {SN_VRM_1, SN_VRM_0, SN_VRM_ANIMATION};
    for (int i = 0; i < SN_COUNT(kinds); i++)
        if (json_is_object(sn_extension_get(model->carried, EXTENSIONS[kinds[i]])))
            return kinds[i];
    return SN_VRM_NONE;
}

static json_t *human_bones(const sinew_model *model, const char *extension) {
    return json_object_get(json_object_get(sn_extension_get(model->carried, extension), "humanoid"), "humanBones");
}

static json_t *named_bones(const sinew_model *model) {
    return human_bones(model, EXTENSIONS[sn_vrm_kind_of(model) == SN_VRM_ANIMATION ? SN_VRM_ANIMATION : SN_VRM_1]);
}

/* Version 1 names a bone by its `key`. Version 0 has none. */
static sn_vrm_bone read_bone(const sinew_model *model, const char *key, const json_t *entry) {
    sn_vrm_bone bone = {key ? key : json_string_value(json_object_get(entry, "bone")), -1, !key};
    if (!sn_read_index(json_object_get(entry, "node"), model->node_count, &bone.node))
        bone.node = -1;
    return bone;
}

void sn_vrm_visit_bones(const sinew_model *model, sn_vrm_visit_fn *visit, void *context) {
    json_t *named = named_bones(model);
    json_t *listed = human_bones(model, "VRM");
    const char *key;
    json_t *entry;
    json_object_foreach (named, key, entry) {
        sn_vrm_bone bone = read_bone(model, key, entry);
        visit(context, &bone);
    }
    for (size_t i = 0; i < json_array_size(listed); i++) {
        sn_vrm_bone bone = read_bone(model, NULL, json_array_get(listed, i));
        visit(context, &bone);
    }
}

static bool move_bone(const sinew_model *model, const char *key, json_t *entry, sn_vrm_move_fn *move,
                      const void *context) {
    sn_vrm_bone bone = read_bone(model, key, entry);
    int node = move(context, &bone);
    return node >= 0 && json_integer_set(json_object_get(entry, "node"), node) == 0;
}

int sn_vrm_move_bones(sinew_model *model, sn_vrm_move_fn *move, const void *context) {
    json_t *named = named_bones(model);
    json_t *listed = human_bones(model, "VRM");
    if (!named && !listed)
        return -1;
    int dropped = 0;
    const char *key;
    json_t *entry;
    void *next;
    json_object_foreach_safe(named, next, key, entry) {
        if (!move_bone(model, key, entry, move, context)) {
            json_object_del(named, key);
            dropped++;
        }
    }
    for (size_t i = json_array_size(listed); i-- > 0;) {
        if (!move_bone(model, NULL, json_array_get(listed, i), move, context)) {
            json_array_remove(listed, i);
            dropped++;
        }
    }
    return dropped;
}

static json_t *find_entry(const json_t *bones, const char *name) {
    for (size_t i = 0; i < json_array_size(bones); i++) {
        const char *own = json_string_value(json_object_get(json_array_get(bones, i), "bone"));
        if (own && strcmp(own, name) == 0)
            return json_array_get(bones, i);
    }
    return json_object_get(bones, name);
}

int sn_vrm_find_bone(const sinew_model *model, const char *name) {
    return read_bone(model, name, find_entry(human_bones(model, EXTENSIONS[sn_vrm_kind_of(model)]), name)).node;
}

bool sn_vrm_start(sinew_model *model, sn_vrm_kind kind) {
    assert(kind == SN_VRM_1 || kind == SN_VRM_ANIMATION);
    return sn_extension_set(&model->carried, EXTENSIONS[kind], json_pack("{ss}", "specVersion", "1.0"));
}

bool sn_vrm_set_bone(sinew_model *model, const char *name, int node) {
    sn_vrm_kind kind = sn_vrm_kind_of(model);
    json_t *humanoid = sn_json_need_object(sn_extension_get(model->carried, EXTENSIONS[kind]), "humanoid");
    if (kind != SN_VRM_0) {
        json_t *bone = sn_json_need_object(sn_json_need_object(humanoid, "humanBones"), name);
        return json_object_set_new(bone, "node", json_integer(node)) == 0;
    }
    json_t *bones = sn_json_need_array(humanoid, "humanBones");
    char old_name[32];
    const char *thumb = strstr(name, "Distal") ? NULL : strstr(name, "Thumb");
    if (thumb) {
        snprintf(old_name, sizeof old_name, "%.*sThumb%s", (int)(thumb - name), name,
                 strstr(name, "Proximal") ? "Intermediate" : "Proximal");
        name = old_name;
    }
    if (!find_entry(bones, name))
        json_array_append_new(bones, json_pack("{ss sb}", "bone", name, "useDefaultValues", true));
    return json_object_set_new(find_entry(bones, name), "node", json_integer(node)) == 0;
}
