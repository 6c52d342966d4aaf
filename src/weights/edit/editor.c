/* The weight editor's life, its pose, and finding what the pointer is on. */
#include "weights/edit/editor.h"

#include "base/dvec.h"
#include "base/sized.h"
#include "geometry/rays.h"

/* A reflection further than this share of the size from the surface has no counterpart: a sword in one hand. */
#define MIRROR_REACH 0.02f

static sinew_status find_reflections(sinew_weight_editor *editor, sinew_report *report) {
    const sn_trimesh *mesh = &editor->skinned.points.mesh;
    sinew_plane plane = editor->plane;
    sn_rays rays;
    if (mesh->triangle_count == 0)
        return SINEW_OK;
    SN_TRY(sn_rays_make(mesh, &editor->pool.allocator, &rays, report));
    for (int p = 0; p < mesh->vertex_count; p++) {
        vec3 at = mesh->positions[p];
        vec3 image = v3_madd(at, plane.normal, 2 * (plane.offset - v3_dot(plane.normal, at)));
        sn_hit hit;
        if (sn_rays_close(&rays, image, MIRROR_REACH * editor->skinned.size, &hit))
            for (int k = 0; k < 3; k++) {
                editor->reflections[p].points[k] = (int)mesh->triangles[hit.triangle][k];
                editor->reflections[p].shares[k] = hit.corners[k];
            }
    }
    sn_rays_release(&rays);
    return SINEW_OK;
}

void sn_editor_pose_point(sinew_weight_editor *editor, int point) {
    editor->posed[point] = sn_skinned_pose_vertex(&editor->skinned, editor->skinned.first_twin[point], editor->moves);
    sn_patches_note_point(&editor->patches, point, editor->posed[point]);
}

static void pose_points(sinew_weight_editor *editor) {
    sn_patches_empty_boxes(&editor->patches);
    for (int p = 0; p < editor->skinned.points.mesh.vertex_count; p++)
        sn_editor_pose_point(editor, p);
}

static sinew_status prepare(sinew_weight_editor *editor, const sinew_model *model, sinew_report *report) {
    sn_pool *pool = &editor->pool;
    SN_TRY(sn_skinned_make(model, pool, &editor->skinned, report));
    int points = editor->skinned.points.mesh.vertex_count;
    editor->partners = SN_NEW(pool, int, model->node_count);
    editor->locked = SN_NEW(pool, bool, model->node_count);
    editor->moves = SN_NEW(pool, affine, model->node_count);
    editor->posed = SN_NEW(pool, vec3, points);
    editor->reflections = SN_NEW(pool, sn_reflection, points);
    editor->touched = SN_RAW(pool, int, points);
    editor->staged = SN_RAW(pool, sn_blend, points);
    editor->queued = SN_RAW(pool, bool, points);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    SN_TRY(sinew_model_symmetry(model, &editor->plane, editor->partners, report));
    SN_TRY(find_reflections(editor, report));
    if (!sn_patches_make(editor))
        return SN_NO_MEMORY(report);
    sinew_weight_editor_set_pose(editor, editor->skinned.frame.worlds);
    return SINEW_OK;
}

sinew_status sinew_weight_editor_create(const sinew_model *model, sinew_weight_editor **editor, sinew_report *report) {
    if (!model || !editor)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "an editor needs a model and a place to go");
    sn_pool pool = sn_model_scratch(model);
    if (!(*editor = SN_NEW(&pool, sinew_weight_editor, 1)))
        return SN_NO_MEMORY(report);
    (*editor)->pool = pool;
    sinew_status status = prepare(*editor, model, report);
    if (status != SINEW_OK) {
        sinew_weight_editor_destroy(*editor);
        *editor = NULL;
    }
    return status;
}

void sinew_weight_editor_destroy(sinew_weight_editor *editor) {
    if (editor)
        sn_pool_release(&editor->pool);
}

sinew_status sinew_weight_editor_store(const sinew_weight_editor *editor, sinew_model *model, sinew_report *report) {
    SN_TRY(sn_skinned_match(&editor->skinned, model, report));
    return sn_skinned_write(&editor->skinned, model, report);
}

sinew_status sinew_weight_editor_load(sinew_weight_editor *editor, const sinew_model *model, sinew_report *report) {
    SN_TRY(sn_skinned_match(&editor->skinned, model, report));
    sn_skinned_read(&editor->skinned, model);
    pose_points(editor);
    return SINEW_OK;
}

bool sinew_weight_editor_get(const sinew_weight_editor *editor, int mesh, int index, sinew_model_primitive *primitive) {
    const sn_skinned *s = &editor->skinned;
    for (const sn_part *part = s->surface.parts; part != SN_PAST(s->surface.parts, s->surface.part_count); part++) {
        if (part->mesh != mesh || part->primitive != index)
            continue;
        sinew_model_primitive view = SINEW_MODEL_PRIMITIVE_INIT;
        size_t first = (size_t)part->first_vertex * s->slots;
        sized_copy(&view, primitive);
        view.influence_count = s->slots;
        view.joints = (sinew_array){s->joints + first, s->slots * sizeof *s->joints};
        view.weights = (sinew_array){s->weights + first, s->slots * sizeof *s->weights};
        sized_copy(primitive, &view);
        return true;
    }
    return false;
}

void sinew_weight_editor_set_pose(sinew_weight_editor *editor, const sinew_matrix *worlds) {
    for (int i = 0; i < editor->skinned.node_count; i++) {
        affine unbind;
        sn_affine_invert(&editor->skinned.frame.worlds[i], &unbind);
        editor->moves[i] = affine_mul(&worlds[i], &unbind);
    }
    pose_points(editor);
}

void sinew_weight_editor_lock(sinew_weight_editor *editor, int joint, bool locked) {
    if (joint >= 0 && joint < editor->skinned.node_count)
        editor->locked[joint] = locked;
}

/* How far along a ray it first meets a patch; infinite where it does not. */
static double meet_patch(const sinew_weight_editor *editor, int patch, vec3 origin, vec3 along) {
    const sn_trimesh *mesh = &editor->skinned.points.mesh;
    const sn_patch_lists *triangles = &editor->patches.triangles;
    vec3 right = v3_perpendicular(along), up = v3_cross(along, right);
    double nearest = INFINITY;
    for (int i = triangles->starts[patch]; i < triangles->starts[patch + 1]; i++) {
        /* Seen along the ray, the triangle must go round the origin. Neighbours share an edge's very sum, so none
         * leaks. */
        dvec3 seen[3];
        double areas[3];
        for (int k = 0; k < 3; k++) {
            vec3 corner = v3_sub(editor->posed[mesh->triangles[triangles->items[i]][k]], origin);
            seen[k] = d3(v3_dot(corner, right), v3_dot(corner, up), v3_dot(corner, along));
        }
        if ((seen[0].x > 0 && seen[1].x > 0 && seen[2].x > 0) || (seen[0].x < 0 && seen[1].x < 0 && seen[2].x < 0))
            continue;
        for (int k = 0; k < 3; k++)
            areas[k] = d3_cross(seen[(k + 1) % 3], seen[(k + 2) % 3]).z;
        double total = areas[0] + areas[1] + areas[2];
        if (total == 0 || areas[0] * total < 0 || areas[1] * total < 0 || areas[2] * total < 0)
            continue;
        double depth = (areas[0] * seen[0].z + areas[1] * seen[1].z + areas[2] * seen[2].z) / total;
        nearest = depth >= 0 ? mind(depth, nearest) : nearest;
    }
    return nearest;
}

bool sinew_weight_editor_pick(const sinew_weight_editor *editor, sinew_vec3 origin, sinew_vec3 direction,
                              sinew_vec3 *point) {
    vec3 along = v3_unit(direction);
    double nearest = INFINITY;
    for (int patch = 0; patch < editor->patches.count; patch++)
        if (sn_patch_is_crossed(&editor->patches, patch, origin, along))
            nearest = mind(nearest, meet_patch(editor, patch, origin, along));
    if (point && isfinite(nearest))
        *point = v3_madd(origin, along, (float)nearest);
    return isfinite(nearest);
}
