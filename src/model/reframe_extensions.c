/* The points and radii that extensions hold in a node's space. What is malformed is left for its reader to refuse. */
#include "model/json.h"
#include "model/reframe.h"
#include "model/secondary.h"

/* The map of the node that has this index, or NULL. */
static const affine *map_at(const sinew_model *model, const affine *maps, const json_t *index) {
    int node;
    return sn_read_index(index, model->node_count, &node) ? &maps[node] : NULL;
}

static const affine *map_of(const sinew_model *model, const affine *maps, const json_t *object) {
    return map_at(model, maps, json_object_get(object, "node"));
}

static bool carry_radius(json_t *object, const char *key, const affine *map) {
    float radius;
    return !map || !sn_read_float(json_object_get(object, key), &radius) ||
           json_object_set_new(object, key, json_real(radius * cbrtf(fabsf(affine_determinant(map))))) == 0;
}

static bool carry_members(json_t *object, const affine *map) {
    static const char *const points[] = {"tail", "start", "end", "offset", "offsetFromHeadBone"};
    int failed = 0;
    float values[3];
    for (int i = 0; map && i < SN_COUNT(points); i++) {
        if (!sn_read_floats(json_object_get(object, points[i]), values, 3))
            continue;
        v3_store(values, affine_point(map, v3_load(values)));
        failed |= json_object_set_new(object, points[i], sn_write_floats(values, 3));
    }
    return carry_radius(object, "radius", map) && !failed;
}

static bool carry_shape(const json_t *holder, const affine *map) {
    const json_t *shape = json_object_get(holder, "shape");
    return carry_members(json_object_get(shape, "sphere"), map) &&
           carry_members(json_object_get(shape, "capsule"), map);
}

/* VRM 0.x writes a point as {"x", "y", "z"}, in Unity's axes, whose Z is the reverse of glTF's. */
static bool carry_unity_point(json_t *point, const affine *map) {
    static const char *const axes[] = {"x", "y", "z"};
    const vec3 flip = {1, 1, -1};
    if (!map || !json_is_object(point))
        return true;
    float values[3] = {0};
    for (int i = 0; i < 3; i++)
        sn_read_float(json_object_get(point, axes[i]), &values[i]);
    v3_store(values, v3_mul(affine_point(map, v3_mul(v3_load(values), flip)), flip));
    int failed = 0;
    for (int i = 0; i < 3; i++)
        failed |= json_object_set_new(point, axes[i], json_real(values[i]));
    return !failed;
}

static bool carry_vrm_0(const sinew_model *model, const affine *maps) {
    const json_t *vrm = sn_extension_get(model->carried, "VRM");
    const json_t *view = json_object_get(vrm, "firstPerson");
    const json_t *springs = json_object_get(vrm, "secondaryAnimation");
    bool carried = carry_unity_point(json_object_get(view, "firstPersonBoneOffset"),
                                     map_at(model, maps, json_object_get(view, "firstPersonBone")));
    size_t i, k;
    json_t *group, *collider;
    json_array_foreach (json_object_get(springs, "colliderGroups"), i, group) {
        const affine *map = map_of(model, maps, group);
        json_array_foreach (json_object_get(group, "colliders"), k, collider)
            carried &=
                carry_unity_point(json_object_get(collider, "offset"), map) && carry_radius(collider, "radius", map);
    }
    json_array_foreach (json_object_get(springs, "boneGroups"), i, group) {
        const json_t *first_bone = json_array_get(json_object_get(group, "bones"), 0);
        carried &= carry_radius(group, "hitRadius", map_at(model, maps, first_bone));
    }
    return carried;
}

static bool carry_vrm_1(const sinew_model *model, const affine *maps) {
    const json_t *vrm = sn_extension_get(model->carried, "VRMC_vrm");
    const json_t *springs = sn_extension_get(model->carried, "VRMC_springBone");
    const json_t *head = json_object_get(json_object_get(json_object_get(vrm, "humanoid"), "humanBones"), "head");
    bool carried = carry_members(json_object_get(vrm, "lookAt"), map_of(model, maps, head));
    size_t i, k;
    json_t *item, *joint;
    json_array_foreach (json_object_get(springs, "colliders"), i, item) {
        const affine *map = map_of(model, maps, item);
        carried &= carry_shape(item, map);
        carried &= carry_shape(sn_json_extension(item, "VRMC_springBone_extended_collider"), map);
    }
    json_array_foreach (json_object_get(springs, "springs"), i, item)
        json_array_foreach (json_object_get(item, "joints"), k, joint)
            carried &= carry_radius(joint, "hitRadius", map_of(model, maps, joint));
    return carried;
}

bool sn_extensions_reframe(sinew_model *model, const affine *old_to_new) {
    const json_t *springs = sn_extension_get(model->carried, SN_SPRINGS_EXTENSION);
    bool carried = carry_vrm_0(model, old_to_new) && carry_vrm_1(model, old_to_new);
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(springs, "springs"), i, item)
        carried &= carry_members(item, map_of(model, old_to_new, item));
    json_array_foreach (json_object_get(springs, "colliders"), i, item)
        carried &= carry_members(item, map_of(model, old_to_new, item));
    return carried;
}
