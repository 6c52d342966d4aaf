/* Gathering example shapes, and matching their vertices to a model's. */
#include "fit/shapes.h"

#include "base/sized.h"

static sinew_status default_surface(const sinew_model *model, sn_pool *pool, sn_frame *frame, sn_surface *surface,
                                    sinew_report *report) {
    if (!sn_frame_make(model, pool, frame))
        return SN_NO_MEMORY(report);
    return sn_surface_gather(model, frame, SN_SURFACE_SCENE, pool, surface, report);
}

static sinew_status describe_model(const sinew_model *model, sinew_shapes *shapes, sinew_report *report) {
    sn_frame frame;
    sn_surface surface;
    SN_TRY(default_surface(model, &shapes->pool, &frame, &surface, report));
    if (surface.vertex_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: its scene has no mesh", sn_model_label(model));
    shapes->vertex_count = surface.vertex_count;
    shapes->shift = model->shift;
    return sn_rest_shape_make(&surface, &shapes->pool, &shapes->rest) ? SINEW_OK : SN_NO_MEMORY(report);
}

sinew_status sinew_shapes_create(const sinew_model *model, sinew_shapes **shapes, sinew_report *report) {
    if (!model || !shapes)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model and a place for the shapes are needed");
    sn_pool pool = sn_model_scratch(model);
    if (!(*shapes = SN_NEW(&pool, sinew_shapes, 1)))
        return SN_NO_MEMORY(report);
    (*shapes)->pool = pool;
    sinew_status status = describe_model(model, *shapes, report);
    if (status != SINEW_OK) {
        sinew_shapes_destroy(*shapes);
        *shapes = NULL;
    }
    return status;
}

void sinew_shapes_destroy(sinew_shapes *shapes) {
    if (shapes)
        sn_pool_release(&shapes->pool);
}

int sinew_shapes_count(const sinew_shapes *shapes) { return shapes ? shapes->count : 0; }

bool sn_shapes_trust(const sinew_shapes *shapes, const vec3 *positions, int count) {
    return sn_shapes_may_trust(shapes) && sn_looks_in_order(&shapes->rest, positions, count);
}

/* *sources gets the shape's vertex for each of the model's, or NULL where they are the same. */
static sinew_status pair(sinew_shapes *shapes, const sn_trimesh *shape, const char *label, sn_pool *scratch,
                         int **sources, sinew_report *report) {
    *sources = NULL;
    if (shape->triangle_count == 0 ? shape->vertex_count == shapes->vertex_count
                                   : sn_shapes_trust(shapes, shape->positions, shape->vertex_count))
        return SINEW_OK;
    sn_pairing outcome;
    *sources = SN_RAW(scratch, int, shapes->vertex_count);
    if (!*sources || !sn_pair_vertices(&shapes->rest, shape, scratch, *sources, &outcome))
        return SN_NO_MEMORY(report);
    int original_count = 0;
    if (outcome == SN_COUNTS_DIFFER && !sn_find_twins(shape->positions, shape->vertex_count, scratch, &original_count))
        return SN_NO_MEMORY(report);
    if (outcome == SN_COUNTS_DIFFER)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "shape %d has %d vertices, but the rest shape has %d", shapes->count,
                       original_count, shapes->rest.original_count);
    if (outcome == SN_NOT_PAIRED)
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "shape %d: its faces do not join the same vertices as the rest shape's, so its vertices are in "
                       "another order; export it with the vertex order kept",
                       shapes->count);
    if (outcome == SN_PAIRED_BY_OBJECT) {
        sn_warn_repaired(
            report, "%s: its objects are in another order than the model's, and are matched by their faces", label);
        shapes->needs_faces = true;
    }
    shapes->in_order_count += outcome == SN_PAIRED_IN_ORDER;
    return SINEW_OK;
}

static sinew_status add_shape(sinew_shapes *shapes, const vec3 *positions, const int *sources, vec3 offset,
                              sinew_report *report) {
    if (shapes->count >= SN_MOST_SHAPES || shapes->count >= SN_MOST_SHAPE_POSITIONS / shapes->vertex_count)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "there are over %d shapes, or over %d vertices in all of them",
                       SN_MOST_SHAPES, SN_MOST_SHAPE_POSITIONS);
    vec3 *shape = SN_RESERVE(&shapes->pool, shapes->shapes, shapes->count + 1)
                      ? SN_RAW(&shapes->pool, vec3, shapes->vertex_count)
                      : NULL;
    if (!shape)
        return SN_NO_MEMORY(report);
    for (int v = 0; v < shapes->vertex_count; v++)
        shape[v] = v3_add(positions[sources ? sources[v] : v], offset);
    shapes->shapes[shapes->count++] = shape;
    return SINEW_OK;
}

sinew_status sinew_shapes_add(sinew_shapes *shapes, sinew_array positions, int vertex_count, sinew_report *report) {
    if (!shapes || !positions.data || vertex_count < 1)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a list of shapes and some positions are needed");
    for (int v = 0; v < vertex_count; v++)
        if (!v3_is_finite(v3_load(array_at(positions, (size_t)v, sizeof(vec3)))))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "shape %d: vertex %d is not finite", shapes->count, v);
    sn_pool scratch = sn_pool_make(&shapes->pool.allocator);
    vec3 *packed = SN_RAW(&scratch, vec3, vertex_count);
    for (int v = 0; packed && v < vertex_count; v++)
        packed[v] = v3_load(array_at(positions, (size_t)v, sizeof(vec3)));
    int *sources = NULL;
    sinew_status status =
        packed ? pair(shapes, &(sn_trimesh){vertex_count, 0, packed, NULL}, "", &scratch, &sources, report)
               : SN_NO_MEMORY(report);
    if (status == SINEW_OK)
        status = add_shape(shapes, packed, sources, v3(0, 0, 0), report);
    sn_pool_release(&scratch);
    return status;
}

sinew_status sn_clip_frame_count(const sinew_model *model, int clip, float fps, int *count, sinew_report *report) {
    if (clip < 0 || clip >= model->clip_count || !(fps > 0 && fps <= 10000))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "there is no clip %d, or the frame rate is not in (0, 10000]",
                       clip);
    double frames = ceil((double)sn_clip_duration(&model->clips[clip]) * fps - 0.01) + 1;
    if (frames > SN_MOST_SHAPES)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "%s: clip %d has over %d frames", sn_model_label(model), clip,
                       SN_MOST_SHAPES);
    *count = (int)frames;
    return SINEW_OK;
}

/* With no clip, the default pose alone. */
static sinew_status add_poses(sinew_shapes *shapes, const sinew_model *model, int clip, int count, float fps,
                              sn_pool *scratch, sinew_report *report) {
    sn_frame frame;
    sn_surface surface;
    SN_TRY(default_surface(model, scratch, &frame, &surface, report));
    int *sources;
    sn_trimesh shape = {surface.vertex_count, surface.triangle_count, surface.positions, surface.triangles};
    sinew_status status = pair(shapes, &shape, sn_model_label(model), scratch, &sources, report);
    for (int i = 0; i < count && status == SINEW_OK; i++) {
        if (clip >= 0) {
            sn_frame_sample(model, clip, (float)i / fps, &frame);
            if (!sn_surface_update(model, &frame, &surface))
                return SN_NO_MEMORY(report);
        }
        status = add_shape(shapes, surface.positions, sources, d3_to(d3_sub(model->shift, shapes->shift)), report);
    }
    if (status != SINEW_OK)
        sn_report_prefix(report, "%s", sn_model_label(model));
    return status;
}

static sinew_status add_all_or_none(sinew_shapes *shapes, const sinew_model *model, int clip, int count, float fps,
                                    sinew_report *report) {
    sn_pool scratch = sn_pool_make(&shapes->pool.allocator);
    int before = shapes->count;
    sinew_status status = add_poses(shapes, model, clip, count, fps, &scratch, report);
    while (status != SINEW_OK && shapes->count > before)
        sn_pool_free(&shapes->pool, shapes->shapes[--shapes->count]);
    sn_pool_release(&scratch);
    return status;
}

sinew_status sinew_shapes_add_model(sinew_shapes *shapes, const sinew_model *shape, sinew_report *report) {
    if (!shapes || !shape)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a list of shapes and a model are needed");
    return add_all_or_none(shapes, shape, -1, 1, 1, report);
}

sinew_status sinew_shapes_add_clip(sinew_shapes *shapes, const sinew_model *model, int clip, float fps,
                                   sinew_report *report) {
    if (!shapes || !model)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a list of shapes and a model are needed");
    int count;
    SN_TRY(sn_clip_frame_count(model, clip, fps, &count, report));
    return add_all_or_none(shapes, model, clip, count, fps, report);
}

sinew_status sn_shapes_check(const sinew_shapes *shapes, const sinew_model *model, const sn_surface *surface,
                             sinew_report *report) {
    if (shapes->count == 0)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the list of shapes is empty");
    if (shapes->vertex_count != surface->vertex_count)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it has %d vertices, but the shapes have %d",
                       sn_model_label(model), surface->vertex_count, shapes->vertex_count);
    return SINEW_OK;
}
