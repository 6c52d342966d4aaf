/* What is seen of a robot: its meshes and shapes, each bound to one link, and stand-ins for those that are missing. */
#include <jansson.h>

#include "io/image.h"
#include "io/robot/robot.h"
#include "io/text.h"
#include "model/frame.h"

enum { MOST_VERTICES = 10000000, MOST_FILES = 2000, MOST_RODS = 2000 };

/* A mesh file, read once however many links show it. */
typedef struct part {
    sinew_model *model;
    affine axes;
    int first_material; /* Where its materials begin among the robot's. */
} part;

typedef struct builder {
    const sn_source *source;
    const sn_robot *robot;
    const rigid *worlds;
    sinew_model *model;
    sinew_report *report;
    json_t *known; /* From a mesh's path to its part, and from a material's description to its index. */
    part *parts;
    int part_count, missing_count, rod_count;
    int64_t vertex_count;
    bool *unseen; /* A link each: whether it needs a stand-in. */
} builder;

static int recall(const builder *b, const char *key) {
    const json_t *found = json_object_get(b->known, key);
    return found ? (int)json_integer_value(found) : -1;
}

static sinew_status remember(const builder *b, const char *key, int index) {
    return json_object_set_new_nocheck(b->known, key, json_integer(index)) == 0 ? SINEW_OK : SN_NO_MEMORY(b->report);
}

static float linear_from_srgb(double c) { return (float)(c <= 0.04045 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4)); }

static sinew_status add_texture(builder *b, const char *reference, int *index) {
    char *path;
    sinew_load_options options;
    sinew_status status = sn_package_resolve(b->source, reference, &path, &options, b->report);
    if (status == SINEW_ERROR_FILE || status == SINEW_ERROR_INPUT) {
        sn_warn_missing(b->report, "%s: left out a texture: %s", b->source->path, sinew_report_error(b->report));
        return SINEW_OK;
    }
    SN_TRY(status);
    char *key = sn_format(b->source->scratch, "image %s", path);
    if (key && (*index = recall(b, key)) >= 0)
        return SINEW_OK;
    sn_bytes bytes;
    sn_image *image = key ? sn_model_new_image(b->model, sn_path_name(path)) : NULL;
    if (!image)
        return SN_NO_MEMORY(b->report);
    SN_TRY(sn_input_read(path, b->source->options, b->source->scratch, &bytes, b->report));
    SN_TRY(sn_image_take(b->source, reference, bytes.data, bytes.size, b->model, image, b->report));
    sn_pool_free(b->source->scratch, bytes.data);
    return remember(b, key, *index = b->model->image_count - 1);
}

/* A texture needs UVs to lie on. */
static sinew_status visual_material(builder *b, const sn_visual *visual, bool has_uvs, int *index) {
    const char *texture = has_uvs ? visual->texture : NULL;
    *index = -1;
    if (!visual->has_color && !texture)
        return SINEW_OK;
    const double *c = visual->color;
    char *key = sn_format(b->source->scratch, "material %a %a %a %a %s %s", c[0], c[1], c[2], c[3],
                          visual->material_name ? visual->material_name : "", texture ? texture : "");
    if (!key)
        return SN_NO_MEMORY(b->report);
    if ((*index = recall(b, key)) >= 0)
        return SINEW_OK;
    sinew_model_material material = SINEW_MODEL_MATERIAL_INIT;
    material.name = visual->material_name;
    for (int k = 0; k < 4; k++)
        material.color[k] = k < 3 ? linear_from_srgb(clampd(c[k], 0, 1)) : (float)clampd(c[k], 0, 1);
    material.alpha_mode = c[3] < 1 ? SINEW_ALPHA_BLEND : SINEW_ALPHA_OPAQUE;
    if (texture)
        SN_TRY(add_texture(b, texture, &material.color_image));
    *index = sinew_model_material_count(b->model);
    SN_TRY(sinew_model_add_material(b->model, &material, b->report));
    return remember(b, key, *index);
}

static affine affine_of(rigid place, dvec3 scale) {
    return affine_from_transform((transform){d3_to(place.p), dquat_to(place.q), d3_to(scale)});
}

/* Moves the mesh's last primitive into place and binds it to its link. */
static sinew_status bind_last(builder *b, const sn_visual *visual, const affine *map, int material) {
    sn_mesh *mesh = b->model->meshes;
    sn_primitive *primitive = &mesh->primitives[mesh->primitive_count - 1];
    sn_mesh_transform(&(sn_mesh){.primitives = primitive, .primitive_count = 1}, map);
    primitive->influence_count = 1;
    primitive->joints = SN_NEW(&b->model->pool, uint16_t, primitive->vertex_count);
    primitive->weights = SN_NEW(&b->model->pool, float, primitive->vertex_count);
    if (!primitive->joints || !primitive->weights)
        return SN_NO_MEMORY(b->report);
    for (int v = 0; v < primitive->vertex_count; v++) {
        if (!v3_is_finite(primitive->positions[v]))
            return SN_FAIL(b->report, SINEW_ERROR_INPUT, "line %d: the shape is too large for floats", visual->line);
        primitive->joints[v] = (uint16_t)visual->link;
        primitive->weights[v] = 1;
    }
    if ((b->vertex_count += maxi(primitive->vertex_count, primitive->index_count / 6)) > MOST_VERTICES)
        return SN_FAIL(b->report, SINEW_ERROR_LIMIT, "line %d: over %d vertices in a robot", visual->line,
                       MOST_VERTICES);
    primitive->material = material;
    bool has_uvs = sn_primitive_attribute(primitive, "TEXCOORD_0");
    return material >= 0 ? SINEW_OK : visual_material(b, visual, has_uvs, &primitive->material);
}

static sinew_status add_shape(builder *b, const sn_visual *visual) {
    sn_primitive *primitive = sn_mesh_new_primitive(b->model, b->model->meshes);
    if (!primitive || !sn_shape_make(&b->model->pool, visual->shape, visual->size, primitive))
        return SN_NO_MEMORY(b->report);
    affine map = affine_of(rigid_mul(b->worlds[visual->link], visual->origin), d3(1, 1, 1));
    return bind_last(b, visual, &map, -1);
}

static sinew_status copy_materials(builder *b, const sinew_model *from) {
    int *images = SN_NEW(b->source->scratch, int, from->image_count);
    if (!images)
        return SN_NO_MEMORY(b->report);
    sinew_model_image image = SINEW_MODEL_IMAGE_INIT;
    for (int i = 0; sinew_model_get_image(from, i, &image); i++) {
        images[i] = image.bytes ? b->model->image_count : -1;
        if (image.bytes)
            SN_TRY(sinew_model_add_image(b->model, &image, b->report));
    }
    sinew_model_material material = SINEW_MODEL_MATERIAL_INIT;
    for (int i = 0; sinew_model_get_material(from, i, &material); i++) {
        int *used[] = {&material.color_image, &material.normal_image, &material.emissive_image};
        for (int k = 0; k < SN_COUNT(used); k++)
            *used[k] = *used[k] < 0 ? -1 : images[*used[k]];
        SN_TRY(sinew_model_add_material(b->model, &material, b->report));
    }
    return SINEW_OK;
}

affine sn_part_axes(const char *path) {
    const char *extension = sn_path_extension(path);
    bool is_gltf = sn_same_word(extension, "glb") || sn_same_word(extension, "gltf") || sn_same_word(extension, "vrm");
    return affine_of(rigid_turn(dquat_axis_angle(d3(1, 0, 0), is_gltf ? SN_PI / 2 : 0)), d3(1, 1, 1));
}

static sinew_status load_part(builder *b, const char *path, const sinew_load_options *options, int *index) {
    if ((*index = recall(b, path)) >= 0)
        return SINEW_OK;
    if (b->part_count >= MOST_FILES)
        return SN_FAIL(b->report, SINEW_ERROR_LIMIT, "over %d mesh files in a robot", MOST_FILES);
    if (!SN_RESERVE(b->source->scratch, b->parts, b->part_count + 1))
        return SN_NO_MEMORY(b->report);
    part *loaded = &b->parts[ *index = b->part_count];
    SN_TRY(sn_load_file(path, options, SN_READ_AS_PART, &loaded->model, b->report));
    b->part_count++;
    loaded->axes = sn_part_axes(path);
    loaded->first_material = sinew_model_material_count(b->model);
    SN_TRY(copy_materials(b, loaded->model));
    return remember(b, path, *index);
}

static bool copy_primitive(sinew_model *model, const sn_primitive *from) {
    sn_primitive *to = sn_mesh_new_primitive(model, model->meshes);
    if (!to)
        return false;
    to->topology = from->topology;
    to->vertex_count = from->vertex_count;
    to->index_count = from->index_count;
    to->indices = SN_COPY(&model->pool, from->indices, from->index_count);
    to->positions = SN_COPY(&model->pool, from->positions, from->vertex_count);
    to->normals = SN_COPY(&model->pool, from->normals, from->vertex_count);
    to->tangents = SN_COPY(&model->pool, from->tangents, from->vertex_count);
    for (const sn_attribute *given = from->attributes; given != SN_PAST(from->attributes, from->attribute_count);
         given++) {
        sn_attribute *copy = sn_primitive_new_attribute(model, to, given->name, given->width);
        if (!copy)
            return false;
        memcpy(copy->values, given->values, (size_t)from->vertex_count * (size_t)given->width * sizeof(float));
    }
    return !model->pool.failed;
}

/* A mesh's own material comes before the URDF file's. */
static sinew_status add_part(builder *b, const sn_visual *visual, const part *loaded, sn_pool *pool) {
    const sinew_model *from = loaded->model;
    sn_frame frame;
    bool *shown = sn_model_shown_nodes(from, pool);
    if (!shown || !sn_frame_make(from, pool, &frame))
        return SN_NO_MEMORY(b->report);
    affine place = affine_of(rigid_mul(b->worlds[visual->link], visual->origin), visual->size);
    place = affine_mul(&place, &loaded->axes);
    for (int node = 0; node < from->node_count; node++) {
        const sn_mesh *mesh = shown[node] && from->nodes[node].mesh >= 0 ? &from->meshes[from->nodes[node].mesh] : NULL;
        affine map = affine_mul(&place, &frame.worlds[node]);
        for (int p = 0; mesh && p < mesh->primitive_count; p++) {
            int material = mesh->primitives[p].material;
            if (!copy_primitive(b->model, &mesh->primitives[p]))
                return SN_NO_MEMORY(b->report);
            SN_TRY(bind_last(b, visual, &map, material < 0 ? -1 : loaded->first_material + material));
        }
    }
    return SINEW_OK;
}

static sinew_status add_mesh(builder *b, const sn_visual *visual) {
    char *path;
    sinew_load_options options;
    sinew_status status = sn_package_resolve(b->source, visual->file, &path, &options, b->report);
    if (status == SINEW_ERROR_FILE || status == SINEW_ERROR_INPUT) {
        if (b->missing_count++ == 0 || status == SINEW_ERROR_INPUT)
            sn_warn_missing(b->report, "%s: line %d: %s", b->source->path, visual->line, sinew_report_error(b->report));
        b->unseen[visual->link] = true;
        return SINEW_OK;
    }
    int index;
    SN_TRY(status);
    status = load_part(b, path, &options, &index);
    if (status != SINEW_OK) {
        sn_report_prefix(b->report, "line %d", visual->line);
        return status;
    }
    sn_pool pool = sn_model_scratch(b->model);
    status = add_part(b, visual, &b->parts[index], &pool);
    sn_pool_release(&pool);
    return status;
}

static sinew_status add_rod(builder *b, int link, sn_visual_form shape, dvec3 from, dvec3 to, double radius) {
    dvec3 along = d3_sub(to, from);
    bool hub = shape == SN_SHAPE_CYLINDER;
    sn_visual rod = {.link = link,
                     .origin = {d3_madd(from, along, 0.5), dquat_between(d3(0, 0, 1), along)},
                     .shape = shape,
                     .size = d3(radius, d3_length(along), 0),
                     .material_name = hub ? "Joint" : "Link",
                     .color = {hub ? 0.25 : 0.8, hub ? 0.45 : 0.81, hub ? 0.7 : 0.83, 1},
                     .has_color = true};
    return d3_length(along) > 0.1 * radius && b->rod_count++ < MOST_RODS ? add_shape(b, &rod) : SINEW_OK;
}

/* A hub on each joint's axis, and a rod from there to the link's frame and on to each child's joint. */
static sinew_status add_stand_ins(builder *b) {
    const sinew_link *links = b->robot->links;
    double radius = 0;
    for (int i = 0; i < b->robot->link_count; i++)
        radius =
            maxd(radius, 0.07 * d3_length(rigid_mul(rigid_load(&links[i].origin), rigid_load(&links[i].offset)).p));
    radius = radius > 0 ? radius : 0.02;
    for (int i = 0; i < b->robot->link_count; i++) {
        dvec3 none = d3(0, 0, 0), origin = d3_load(links[i].origin.position);
        if (links[i].parent >= 0 && b->unseen[links[i].parent])
            SN_TRY(add_rod(b, links[i].parent, SN_SHAPE_CAPSULE, none, origin, mind(radius, d3_length(origin) / 2)));
        if (!b->unseen[i])
            continue;
        rigid joint = rigid_invert(rigid_load(&links[i].offset));
        dvec3 half = d3_scale(dquat_rotate(joint.q, d3_unit(d3_load(links[i].axis))), 1.2 * radius);
        SN_TRY(add_rod(b, i, SN_SHAPE_CAPSULE, joint.p, none, radius));
        if (links[i].type != SINEW_JOINT_FIXED)
            SN_TRY(add_rod(b, i, SN_SHAPE_CYLINDER, d3_sub(joint.p, half), d3_add(joint.p, half), 1.3 * radius));
    }
    return SINEW_OK;
}

static sinew_status add_all(builder *b) {
    for (int i = 0; i < b->robot->link_count; i++)
        b->unseen[i] = b->robot->visual_count == 0;
    for (const sn_visual *visual = b->robot->visuals; visual != SN_PAST(b->robot->visuals, b->robot->visual_count);
         visual++)
        SN_TRY(visual->shape == SN_SHAPE_MESH ? add_mesh(b, visual) : add_shape(b, visual));
    if (b->missing_count > 0)
        sn_warn_missing(b->report, "%s: rods stand in for the meshes that were not read: %d", b->source->path,
                        b->missing_count);
    SN_TRY(add_stand_ins(b));
    sn_visual dot = {.origin = rigid_identity(), .shape = SN_SHAPE_SPHERE, .size = d3(0.02, 0, 0)};
    return b->model->meshes->primitive_count > 0 ? SINEW_OK : add_shape(b, &dot);
}

sinew_status sn_robot_add_visuals(const sn_source *source, const sn_robot *robot, const rigid *worlds,
                                  sinew_model *model, sinew_report *report) {
    builder b = {source, robot, worlds, model, report, .known = json_object()};
    b.unseen = SN_NEW(source->scratch, bool, robot->link_count);
    sinew_status status = b.known && b.unseen ? add_all(&b) : SN_NO_MEMORY(report);
    for (int i = 0; i < b.part_count; i++)
        sinew_model_destroy(b.parts[i].model);
    json_decref(b.known);
    return status;
}
