/* The tree of Models. A Model is one thing only: a bone, a mesh or a null. */
#include "io/fbx/track.h"
#include "io/fbx/writer.h"

/* Of a scale. Exporters' rounding leaves as much between the axes of an even one, and between its keys. */
#define SAME_SCALE 1e-4f

const sn_skin *sn_fbx_skin_of(const sinew_model *model, int node) {
    const sn_node *own = &model->nodes[node];
    if (own->mesh < 0 || own->skin < 0 || model->skins[own->skin].joint_count == 0)
        return NULL;
    const sn_mesh *mesh = &model->meshes[own->mesh];
    for (int p = 0; p < mesh->primitive_count; p++)
        if (mesh->primitives[p].influence_count > 0)
            return &model->skins[own->skin];
    return NULL;
}

static bool has_triangles(fbx_writer *w, const sn_mesh *mesh) {
    bool any = false;
    for (int p = 0; p < mesh->primitive_count; p++) {
        if (mesh->primitives[p].topology != SINEW_TRIANGLES)
            sn_warn_dropped(w->report, "%s: engines read only faces from FBX, so lines and points are left out",
                            w->path);
        else
            any |= mesh->primitives[p].index_count >= 3;
    }
    return any;
}

/* What the default scene shows, with the joints that its meshes need. */
static void choose_nodes(fbx_writer *w, const bool *shown) {
    const sinew_model *model = w->model;
    for (int s = 0; s < model->skin_count; s++)
        for (int j = 0; j < model->skins[s].joint_count; j++)
            w->places[model->skins[s].joints[j]].is_bone = true;
    for (int i = model->node_count - 1; i >= 0; i--) {
        int node = w->rest.order[i];
        const sn_node *own = &model->nodes[node];
        fbx_place *place = &w->places[node];
        place->shows_mesh = shown[node] && own->mesh >= 0 && has_triangles(w, &model->meshes[own->mesh]);
        bool skinned = place->shows_mesh && sn_fbx_skin_of(model, node);
        /* glTF ignores the place of a skinned mesh's node, and FBX's readers disagree about it. At the root, with no
         * transform, it means the same to all. */
        place->written |= place->is_bone || (shown[node] && !skinned);
        place->mesh_apart = skinned;
        if (place->written && own->parent >= 0)
            w->places[own->parent].written = true;
        if (!shown[node] && own->mesh >= 0)
            FBX_LOSS(w, "several scenes, so the meshes outside the default one are left out");
    }
}

/* An importer ends a skeleton at a node that is no bone, so whatever lies under a joint and shows no mesh is one.
 * A file of motion alone has no skin to tell its joints. */
static void extend_skeletons(fbx_writer *w) {
    const sinew_model *model = w->model;
    bool *above_bone = SN_NEW(w->pool, bool, model->node_count);
    for (int i = model->node_count - 1; above_bone && i >= 0; i--) {
        int node = w->rest.order[i];
        int parent = model->nodes[node].parent;
        if (parent >= 0)
            above_bone[parent] |= above_bone[node] || w->places[node].is_bone;
    }
    for (int i = 0; above_bone && i < model->node_count; i++) {
        int node = w->rest.order[i];
        int parent = model->nodes[node].parent;
        fbx_place *place = &w->places[node];
        bool under_bone = parent >= 0 && w->places[parent].is_bone;
        place->is_bone |= (model->mesh_count == 0 && model->skin_count == 0) ||
                          (under_bone && place->written && (above_bone[node] || !place->shows_mesh));
        place->mesh_apart |= place->shows_mesh && place->is_bone;
    }
}

static bool is_scale(const float *scale, float even) {
    return v3_distance(v3_load(scale), v3(even, even, even)) <= SAME_SCALE * even;
}

/* Many files hold their unit as a scale of 100 or 0.01 above the skeleton, which engines pass on to whatever is
 * attached to a bone. An even scale that no clip changes goes into the lengths under it. */
static void fold_scales(fbx_writer *w) {
    const sinew_model *model = w->model;
    for (int node = 0; node < model->node_count; node++) {
        const sn_node *own = &model->nodes[node];
        float scale[3];
        v3_store(scale, own->local.scale);
        bool under_bone = own->parent >= 0 && w->places[own->parent].is_bone;
        w->places[node].folded_scale = !under_bone && scale[0] > 0 && is_scale(scale, scale[0]) ? scale[0] : 1;
    }
    for (int c = 0; c < model->clip_count; c++) {
        for (int i = 0; i < model->clips[c].channel_count; i++) {
            const sn_channel *channel = &model->clips[c].channels[i];
            bool cubic = channel->interpolation == SINEW_CUBIC;
            for (size_t k = 0; channel->property == SINEW_SCALE && k < (size_t)channel->key_count; k++)
                if (!is_scale(channel->values + 3 * (cubic ? 3 * k + 1 : k), w->places[channel->node].folded_scale))
                    w->places[channel->node].folded_scale = 1;
        }
    }
    for (int i = 0; i < model->node_count; i++) {
        int node = w->rest.order[i];
        int parent = model->nodes[node].parent;
        w->places[node].unit = (parent < 0 ? FBX_CENTIMETRES : w->places[parent].unit) * w->places[node].folded_scale;
    }
}

/* Bones choose first, as clips are matched to skeletons by their names. */
static void name_nodes(fbx_writer *w) {
    json_t *taken = json_object();
    for (int bones = 1; bones >= 0; bones--) {
        for (int node = 0; node < w->model->node_count; node++) {
            fbx_place *place = &w->places[node];
            if (place->is_bone == bones && (place->written || place->shows_mesh))
                place->name = sn_fbx_unique_name(w, taken, w->model->nodes[node].name, "Node", node);
        }
    }
    json_decref(taken);
}

bool sn_fbx_place_nodes(fbx_writer *w) {
    const bool *shown = sn_model_shown_nodes(w->model, w->pool);
    if (!shown || !(w->places = SN_NEW(w->pool, fbx_place, w->model->node_count)))
        return false;
    choose_nodes(w, shown);
    extend_skeletons(w);
    fold_scales(w);
    name_nodes(w);
    for (int node = 0; node < w->model->node_count; node++)
        w->places[node].pre_rotation =
            w->places[node].is_bone ? dquat_unit(dquat_from(w->bind.locals[node].rotation)) : dquat_identity();
    return !w->pool->failed;
}

static dvec3 wound_near(dvec3 degrees, dvec3 near) {
    dvec3 step = d3_sub(degrees, near);
    return d3_add(near, d3(remainder(step.x, 360), remainder(step.y, 360), remainder(step.z, 360)));
}

/* Two sets of angles give each rotation, whole turns aside. */
static dvec3 nearest_degrees(dquat rotation, dvec3 near) {
    dvec3 plain = sn_fbx_degrees(rotation, FBX_ORDER_XYZ);
    dvec3 first = wound_near(plain, near);
    dvec3 second = wound_near(d3(plain.x + 180, 180 - plain.y, plain.z + 180), near);
    return d3_length(d3_sub(first, near)) <= d3_length(d3_sub(second, near)) ? first : second;
}

dvec3 sn_fbx_local_value(const fbx_writer *w, int node, sinew_property property, const float *value, dvec3 near) {
    const fbx_place *place = &w->places[node];
    int parent = w->model->nodes[node].parent;
    if (property == SINEW_TRANSLATION)
        return d3_scale(d3_from(v3_load(value)), parent < 0 ? FBX_CENTIMETRES : w->places[parent].unit);
    if (property == SINEW_SCALE)
        return d3_scale(d3_from(v3_load(value)), 1.0 / place->folded_scale);
    dquat rotation = dquat_unit((dquat){value[0], value[1], value[2], value[3]});
    return nearest_degrees(dquat_mul(dquat_conjugate(place->pre_rotation), rotation), near);
}

const char *sn_fbx_local_name(sinew_property property) {
    return property == SINEW_TRANSLATION ? "Lcl Translation"
           : property == SINEW_ROTATION  ? "Lcl Rotation"
                                         : "Lcl Scaling";
}

static void write_transform(fbx_writer *w, int node) {
    transform local = w->model->nodes[node].local;
    const float values[][4] = {
        [SINEW_TRANSLATION] = {local.translation.x, local.translation.y, local.translation.z},
        [SINEW_ROTATION] = {local.rotation.x, local.rotation.y, local.rotation.z, local.rotation.w},
        [SINEW_SCALE] = {local.scale.x, local.scale.y, local.scale.z}};
    if (w->places[node].is_bone) {
        sn_fbx_put_integer(w, "RotationActive", "bool", 1);
        sn_fbx_put_vector(w, "PreRotation", "Vector3D", sn_fbx_degrees(w->places[node].pre_rotation, FBX_ORDER_XYZ));
    }
    for (sinew_property p = SINEW_TRANSLATION; p <= SINEW_SCALE; p++)
        sn_fbx_put_vector(w, sn_fbx_local_name(p), sn_fbx_local_name(p),
                          sn_fbx_local_value(w, node, p, values[p], d3(0, 0, 0)));
}

/* With the transform of `node`, or none for -1. */
static int64_t write_model(fbx_writer *w, const char *name, const char *subtype, int node, int64_t parent) {
    enum { INHERIT_AS_GLTF = 1 };
    int64_t id = sn_fbx_open_object(w, FBX_MODEL, name, NULL, subtype);
    sn_fbx_put(w->out, "Version", "I", 232);
    sn_fbx_open(w->out, "Properties70", "");
    sn_fbx_put_integer(w, "InheritType", "enum", INHERIT_AS_GLTF);
    sn_fbx_put_integer(w, "DefaultAttributeIndex", "int", 0);
    if (node >= 0)
        write_transform(w, node);
    sn_fbx_close(w->out);
    sn_fbx_put(w->out, "Shading", "C", 'T');
    sn_fbx_put(w->out, "Culling", "S", "CullingOff");
    sn_fbx_close(w->out);
    sn_fbx_connect(w, id, parent, NULL);
    return id;
}

static void write_attribute(fbx_writer *w, const fbx_place *place, const char *subtype) {
    int64_t id = sn_fbx_open_object(w, FBX_NODE_ATTRIBUTE, place->name, NULL, subtype);
    sn_fbx_put(w->out, "TypeFlags", "S", place->is_bone ? "Skeleton" : "Null");
    sn_fbx_close(w->out);
    sn_fbx_connect(w, id, place->id, NULL);
}

void sn_fbx_write_nodes(fbx_writer *w) {
    for (int i = 0; i < w->model->node_count; i++) {
        int node = w->rest.order[i];
        int parent = w->model->nodes[node].parent;
        fbx_place *place = &w->places[node];
        bool is_mesh = place->shows_mesh && !place->mesh_apart;
        const char *subtype = is_mesh ? "Mesh" : place->is_bone ? "LimbNode" : "Null";
        if (place->written)
            place->id = write_model(w, place->name, subtype, node, parent < 0 ? 0 : w->places[parent].id);
        if (is_mesh)
            place->mesh_id = place->id;
        else if (place->written)
            write_attribute(w, place, subtype);
        if (place->mesh_apart)
            place->mesh_id = write_model(w, place->written ? sn_format(w->pool, "%s_mesh", place->name) : place->name,
                                         "Mesh", -1, sn_fbx_skin_of(w->model, node) ? 0 : place->id);
    }
}
