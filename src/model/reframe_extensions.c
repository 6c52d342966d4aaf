/* The points and radii that extensions hold in a node's space. What is malformed is left for its reader to refuse. */
#include "model/json.h"
#include "model/reframe.h"

/* The map of the node that an object names, or NULL. */
static const affine *map_of(const sinew_model *model, const affine *maps, const json_t *object) {
    int node;
    return sn_read_index(json_object_get(object, "node"), model->node_count, &node) ? &maps[node] : NULL;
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
    if (map && sn_read_float(json_object_get(object, "radius"), values))
        failed |= json_object_set_new(object, "radius", json_real(values[0] * cbrtf(fabsf(affine_determinant(map)))));
    return !failed;
}

static bool carry_shape(const json_t *holder, const affine *map) {
    const json_t *shape = json_object_get(holder, "shape");
    return carry_members(json_object_get(shape, "sphere"), map) &&
           carry_members(json_object_get(shape, "capsule"), map);
}

bool sn_extensions_reframe(sinew_model *model, const affine *old_to_new) {
    const json_t *springs = sn_extension_get(model->carried, "SINEW_springs");
    const json_t *vrm = sn_extension_get(model->carried, "VRMC_vrm");
    const json_t *head = json_object_get(json_object_get(json_object_get(vrm, "humanoid"), "humanBones"), "head");
    bool carried = carry_members(json_object_get(vrm, "lookAt"), map_of(model, old_to_new, head));
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(springs, "springs"), i, item)
        carried &= carry_members(item, map_of(model, old_to_new, item));
    json_array_foreach (json_object_get(springs, "colliders"), i, item)
        carried &= carry_members(item, map_of(model, old_to_new, item));
    json_array_foreach (json_object_get(sn_extension_get(model->carried, "VRMC_springBone"), "colliders"), i, item) {
        const affine *map = map_of(model, old_to_new, item);
        carried &= carry_shape(item, map);
        carried &= carry_shape(sn_json_extension(item, "VRMC_springBone_extended_collider"), map);
    }
    return carried;
}
