/* A robot's collision shapes, from its URDF file. A shape that cannot be read is an error, since a check without it
 * could call a collision clear. */
#include "runtime/collision/collision.h"
#include "base/sized.h"
#include "io/robot/robot.h"
#include "io/text.h"
#include "model/frame.h"

enum { MOST_POINTS = 20000000 };

typedef struct loader {
    const sinew_mechanism *mechanism;
    sn_source source; /* The URDF file. */
    sinew_report *report;
    sinew_collision_shape *shapes;
    int shape_count;
    int64_t point_count;
} loader;

int sn_link_named(const sinew_mechanism *mechanism, const char *name) {
    int link = sinew_mechanism_find(mechanism, name);
    return link >= 0 && strcmp(mechanism->links[link].name, name) == 0 ? link : -1;
}

static sinew_status gather_points(loader *l, const sinew_model *model, const affine *axes, dvec3 scale,
                                  sinew_collision_shape *shape) {
    sn_pool *pool = l->source.scratch;
    sn_frame frame;
    bool *shown = sn_model_shown_nodes(model, pool);
    if (!shown || !sn_frame_make(model, pool, &frame))
        return SN_NO_MEMORY(l->report);
    double *points = NULL;
    for (int node = 0; node < model->node_count; node++) {
        const sn_mesh *mesh =
            shown[node] && model->nodes[node].mesh >= 0 ? &model->meshes[model->nodes[node].mesh] : NULL;
        affine map = affine_mul(axes, &frame.worlds[node]);
        for (int p = 0; mesh && p < mesh->primitive_count; p++) {
            const sn_primitive *primitive = &mesh->primitives[p];
            if ((l->point_count += primitive->vertex_count) > MOST_POINTS)
                return SN_FAIL(l->report, SINEW_ERROR_LIMIT, "over %d vertices in the collision meshes", MOST_POINTS);
            if (!SN_RESERVE(pool, points, 3 * (shape->point_count + primitive->vertex_count)))
                return SN_NO_MEMORY(l->report);
            for (int v = 0; v < primitive->vertex_count; v++)
                d3_store(points + 3 * shape->point_count++,
                         d3_mul(d3_from(affine_point(&map, primitive->positions[v])), scale));
        }
    }
    shape->points = points;
    return SINEW_OK;
}

static sinew_status read_hull(loader *l, const sn_visual *visual, sinew_collision_shape *shape) {
    char *path;
    sinew_load_options options;
    sinew_model *model;
    SN_TRY(sn_package_resolve(&l->source, visual->file, &path, &options, l->report));
    SN_TRY(sn_load_file(path, &options, SN_READ_AS_PART | SN_READ_POINTS, &model, l->report));
    affine axes = sn_part_axes(path);
    sinew_status status = gather_points(l, model, &axes, visual->size, shape);
    sinew_model_destroy(model);
    return status;
}

static sinew_status add_shape(loader *l, const sn_robot *robot, const sn_visual *visual) {
    static const sinew_collision_form forms[] = {[SN_SHAPE_MESH] = SINEW_COLLISION_HULL,
                                                 [SN_SHAPE_BOX] = SINEW_COLLISION_BOX,
                                                 [SN_SHAPE_CYLINDER] = SINEW_COLLISION_CYLINDER,
                                                 [SN_SHAPE_SPHERE] = SINEW_COLLISION_SPHERE,
                                                 [SN_SHAPE_CAPSULE] = SINEW_COLLISION_CAPSULE};
    sinew_collision_shape *shape = &l->shapes[l->shape_count++];
    *shape = (sinew_collision_shape)SINEW_COLLISION_SHAPE_INIT;
    shape->form = forms[visual->shape];
    shape->role = SINEW_COLLISION_LINK;
    shape->name = robot->links[visual->link].name;
    shape->link = sn_link_named(l->mechanism, shape->name);
    shape->place = rigid_store(visual->origin);
    if (shape->link < 0)
        return SN_FAIL(l->report, SINEW_ERROR_INPUT, "the mechanism has no link \"%s\"", shape->name);
    dvec3 size = d3(fabs(visual->size.x), fabs(visual->size.y), fabs(visual->size.z));
    if (visual->shape == SN_SHAPE_MESH) {
        SN_TRY(read_hull(l, visual, shape));
    } else if (visual->shape == SN_SHAPE_BOX) {
        d3_store(shape->edges, size);
    } else {
        shape->radius = size.x;
        shape->length = size.y;
    }
    const char *fault = sn_collision_shape_fault(shape, l->mechanism->link_count);
    return fault ? SN_FAIL(l->report, SINEW_ERROR_INPUT, "%s", fault) : SINEW_OK;
}

static sinew_status read_shapes(loader *l, const sinew_collision_shape *others, int other_count) {
    sn_robot robot;
    if (!sn_is_urdf(&l->source))
        return SN_FAIL(l->report, SINEW_ERROR_INPUT, "collision shapes are read from a URDF file, and this is not one");
    SN_TRY(sn_urdf_parse(&l->source, SN_URDF_COLLISIONS, &robot, l->report));
    if (robot.visual_count == 0)
        return SN_FAIL(l->report, SINEW_ERROR_INPUT,
                       "no link has a <collision> or a <visual>, so there is nothing to check");
    l->shapes = SN_NEW(l->source.scratch, sinew_collision_shape, (size_t)robot.visual_count + (size_t)other_count);
    if (!l->shapes)
        return SN_NO_MEMORY(l->report);
    for (; l->shape_count < other_count; l->shape_count++) {
        l->shapes[l->shape_count] = (sinew_collision_shape)SINEW_COLLISION_SHAPE_INIT;
        sized_copy(&l->shapes[l->shape_count], (const char *)others + (size_t)l->shape_count * others->size);
    }
    for (const sn_visual *visual = robot.visuals; visual < robot.visuals + robot.visual_count; visual++) {
        sinew_status status = add_shape(l, &robot, visual);
        if (status != SINEW_OK) {
            sn_report_prefix(l->report, "line %d", visual->line);
            return status;
        }
    }
    return SINEW_OK;
}

static sinew_status open_source(sn_source *source, const char *path, sinew_report *report) {
    sn_bytes bytes;
    SN_TRY(sn_input_read(path, source->options, source->scratch, &bytes, report));
    source->path = path;
    source->bytes = bytes.data;
    source->size = bytes.size;
    return SINEW_OK;
}

static sinew_status in_file(const char *path, sinew_status status, sinew_report *report) {
    if (status != SINEW_OK)
        sn_report_prefix(report, "%s", path);
    return status;
}

static sinew_status load(loader *l, const sinew_collision_files *files, sinew_collision_options *options,
                         sinew_collision **collision) {
    if (files->srdf) {
        SN_TRY(open_source(&l->source, files->srdf, l->report));
        SN_TRY(in_file(files->srdf, sn_srdf_parse(&l->source, l->mechanism, options, l->report), l->report));
    }
    SN_TRY(open_source(&l->source, files->urdf, l->report));
    SN_TRY(in_file(files->urdf, read_shapes(l, files->shapes, files->shape_count), l->report));
    return sinew_collision_create(l->mechanism, l->shapes, l->shape_count, options, collision, l->report);
}

sinew_status sinew_collision_load(const sinew_mechanism *mechanism, const sinew_collision_files *files,
                                  const sinew_collision_options *options, sinew_collision **collision,
                                  sinew_report *report) {
    sinew_collision_files named = SINEW_COLLISION_FILES_INIT;
    sinew_collision_options given = SINEW_COLLISION_OPTIONS_INIT;
    sinew_load_options reading = SINEW_LOAD_OPTIONS_INIT;
    sized_copy(&named, files);
    sized_copy(&given, options);
    sized_copy(&reading, named.load_options);
    if (collision)
        *collision = NULL;
    if (!mechanism || !collision || !named.urdf || named.shape_count < 0 || (named.shape_count > 0 && !named.shapes) ||
        (reading.allowed_path_count > 0 && !reading.allowed_paths))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "collision shapes need a mechanism, a URDF file and a place for them");
    sn_pool scratch = sn_pool_make(reading.allocator);
    loader l = {.mechanism = mechanism, .source = {.options = &reading, .scratch = &scratch}, .report = report};
    sinew_status status = load(&l, &named, &given, collision);
    sn_pool_release(&scratch);
    return status;
}
