#include "model/vrm_avatar.h"

#include <assert.h>
#include <string.h>

#include "model/json.h"

#define LICENCE "https://vrm.dev/licenses/1.0/"
#define SPRINGS "VRMC_springBone"
#define GENERATOR "Sinew"

static json_t *avatar_of(const sinew_model *model) {
    assert(sn_vrm_kind_of(model) == SN_VRM_1);
    return sn_extension_get(model->carried, "VRMC_vrm");
}

/* It grants nothing that its author has not granted. */
static json_t *cautious_meta(const char *title) {
    return json_pack("{ss s[s] ss ss sb sb ss sb sb ss sb ss}", "name", title, "authors", "Unknown", "licenseUrl",
                     LICENCE, "avatarPermission", "onlyAuthor", "allowExcessivelyViolentUsage", false,
                     "allowExcessivelySexualUsage", false, "commercialUsage", "personalNonProfit",
                     "allowPoliticalOrReligiousUsage", false, "allowAntisocialOrHateUsage", false, "creditNotation",
                     "required", "allowRedistribution", false, "modification", "prohibited");
}

bool sn_vrm_add_meta(sinew_model *model, const char *title) {
    json_t *meta = cautious_meta(title);
    if (json_object_set_new(avatar_of(model), "meta", meta) != 0)
        return false;
    json_t *copyright = json_object_get(carried_member(model->carried, "asset"), "copyright");
    return !json_is_string(copyright) || json_object_set(meta, "copyrightInformation", copyright) == 0;
}

bool sn_vrm_set_credits(sinew_model *model, const char *title, const char *author) {
    if (!title && !author)
        return true;
    bool version_0 = sn_vrm_kind_of(model) == SN_VRM_0;
    json_t *vrm = version_0 ? sn_extension_get(model->carried, "VRM") : avatar_of(model);
    if (!json_is_object(json_object_get(vrm, "meta")) &&
        json_object_set_new(vrm, "meta", version_0 ? json_object() : cautious_meta("Avatar")) != 0)
        return false;
    json_t *meta = json_object_get(vrm, "meta");
    int failed = 0;
    if (title)
        failed |= json_object_set_new(meta, version_0 ? "title" : "name", json_string(title));
    if (author)
        failed |=
            json_object_set_new(meta, version_0 ? "author" : "authors", json_pack(version_0 ? "s" : "[s]", author));
    return !failed;
}

bool sn_vrm_add_morph_bind(sinew_model *model, const sn_vrm_morph_bind *bind) {
    json_t *expressions = sn_json_need_object(avatar_of(model), "expressions");
    json_t *group = sn_json_need_object(expressions, bind->is_preset ? "preset" : "custom");
    json_t *binds = sn_json_need_array(sn_json_need_object(group, bind->expression), "morphTargetBinds");
    json_t *entry = json_pack("{si si sf}", "node", bind->node, "index", bind->target, "weight", 1.0);
    return json_array_append_new(binds, entry) == 0;
}

bool sn_vrm_has_preset(const sinew_model *model, const char *expression) {
    const json_t *presets = json_object_get(json_object_get(avatar_of(model), "expressions"), "preset");
    return json_object_get(presets, expression) != NULL;
}

bool sn_vrm_set_look_at(sinew_model *model, const sn_vrm_look_at *look_at) {
    vec3 offset = look_at->offset;
    json_t *range = json_pack("{sf sf}", "inputMaxValue", look_at->widest_gaze, "outputScale", look_at->response);
    json_t *made =
        json_pack("{ss s[fff] sO sO sO sO}", "type", look_at->by_bones ? "bone" : "expression", "offsetFromHeadBone",
                  offset.x, offset.y, offset.z, "rangeMapHorizontalInner", range, "rangeMapHorizontalOuter", range,
                  "rangeMapVerticalDown", range, "rangeMapVerticalUp", range);
    json_decref(range);
    return json_object_set_new(avatar_of(model), "lookAt", made) == 0;
}

static json_t *first_person(const sinew_model *model) {
    return json_object_get(sn_extension_get(model->carried, "VRM"), "firstPerson");
}

int sn_vrm_viewpoint(const sinew_model *model) {
    int node;
    return sn_read_index(json_object_get(first_person(model), "firstPersonBone"), model->node_count, &node) ? node : -1;
}

bool sn_vrm_set_viewpoint(sinew_model *model, int node) {
    return json_object_set_new(first_person(model), "firstPersonBone", json_integer(node)) == 0;
}

/* What Sinew wrote is marked, and comes last in its list. Returns how many items come before that. */
static size_t foreign_count(const json_t *items) {
    size_t count = json_array_size(items);
    for (; count > 0; count--) {
        const json_t *extras = json_object_get(json_array_get(items, count - 1), "extras");
        const char *generator = json_string_value(json_object_get(extras, "generator"));
        if (!generator || strcmp(generator, GENERATOR) != 0)
            break;
    }
    return count;
}

static void remove_marked(json_t *extension, const char *list) {
    json_t *items = json_object_get(extension, list);
    size_t kept = foreign_count(items);
    while (json_array_size(items) > kept)
        json_array_remove(items, json_array_size(items) - 1);
    if (kept == 0)
        json_object_del(extension, list);
}

/* Takes over the item. Returns its index, or -1 when out of memory. */
static int append_marked(json_t *extension, const char *list, json_t *item) {
    json_t *items = sn_json_need_array(extension, list);
    int failed = json_object_set_new(item, "extras", json_pack("{ss}", "generator", GENERATOR));
    failed |= json_array_append_new(items, item);
    return failed ? -1 : (int)json_array_size(items) - 1;
}

void sn_vrm_flag_foreign_springs(const sinew_model *model, bool *flags) {
    const json_t *chains = json_object_get(sn_extension_get(model->carried, SPRINGS), "springs");
    size_t count = foreign_count(chains);
    for (size_t i = 0; i < count; i++) {
        const json_t *joints = json_object_get(json_array_get(chains, i), "joints");
        for (size_t k = 0; k < json_array_size(joints); k++) {
            int node;
            if (sn_read_index(json_object_get(json_array_get(joints, k), "node"), model->node_count, &node))
                flags[node] = true;
        }
    }
}

/* Returns the index of their group, or -1 when out of memory. */
static int add_colliders(json_t *extension, const sinew_collider *colliders, int count) {
    json_t *indices = json_array();
    bool failed = false;
    for (const sinew_collider *c = colliders; c < colliders + count; c++) {
        json_t *collider =
            json_pack("{si s{s{s[fff] s[fff] sf}}}", "node", c->joint, "shape", "capsule", "offset", c->start.x,
                      c->start.y, c->start.z, "tail", c->end.x, c->end.y, c->end.z, "radius", c->radius);
        int index = append_marked(extension, "colliders", collider);
        failed |= index < 0 || json_array_append_new(indices, json_integer(index)) != 0;
    }
    int group = append_marked(extension, "colliderGroups", json_pack("{ss so}", "name", "Body", "colliders", indices));
    return failed ? -1 : group;
}

/* `group` is -1 for no colliders. */
static bool add_chain(const sinew_model *model, json_t *extension, const sn_vrm_spring_chain *chain, int group) {
    assert(chain->joint_count > 0);
    json_t *joints = json_array();
    int failed = 0;
    for (const sn_vrm_spring_joint *j = chain->joints; j < chain->joints + chain->joint_count; j++) {
        json_t *joint = json_pack("{si sf sf sf sf s[fff]}", "node", j->node, "hitRadius", j->hit_radius, "stiffness",
                                  j->stiffness, "dragForce", j->drag_force, "gravityPower", j->gravity_power,
                                  "gravityDir", 0.0, j->rises ? 1.0 : -1.0, 0.0);
        failed |= json_array_append_new(joints, joint);
    }
    failed |= json_array_append_new(joints, json_pack("{si}", "node", chain->tail));
    json_t *made = json_pack("{ss* so}", "name", model->nodes[chain->joints->node].name, "joints", joints);
    if (group >= 0)
        failed |= json_object_set_new(made, "colliderGroups", json_pack("[i]", group));
    return append_marked(extension, "springs", made) >= 0 && !failed;
}

bool sn_vrm_set_springs(sinew_model *model, const sn_vrm_spring_chain *chains, int chain_count,
                        const sinew_collider *colliders, int collider_count) {
    if (!json_is_object(sn_extension_get(model->carried, SPRINGS)) &&
        !sn_extension_set(&model->carried, SPRINGS, json_pack("{ss}", "specVersion", "1.0")))
        return false;
    json_t *extension = sn_extension_get(model->carried, SPRINGS);
    remove_marked(extension, "springs");
    remove_marked(extension, "colliderGroups");
    remove_marked(extension, "colliders");
    int group = collider_count > 0 ? add_colliders(extension, colliders, collider_count) : -1;
    bool added = collider_count == 0 || group >= 0;
    for (int i = 0; added && i < chain_count; i++)
        added = add_chain(model, extension, &chains[i], group);
    return added;
}
