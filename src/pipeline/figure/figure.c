/* An anatomy as a model: its surface, coloured and perhaps skinned by the shapes that each vertex lies on. */
#include "base/sized.h"
#include "model/model.h"
#include "pipeline/figure/contour.h"

enum { INFLUENCES = 4 };

static float linear_channel(uint32_t color, int channel) {
    return powf(((float)(color >> (16 - 8 * channel) & 0xFF) / 255 + 0.055f) / 1.055f, 2.4f);
}

/* `gaps` tell how much further than the nearest shape each one is. */
static void paint_vertex(const sn_anatomy *anatomy, const float *gaps, float softness, float color[4]) {
    float total = 0;
    for (int i = 0; i < anatomy->shape_count; i++) {
        float share = 1 - smoothstepf(0, softness, gaps[i]);
        for (int c = 0; c < 3 && share > 0; c++)
            color[c] += share * linear_channel(anatomy->shapes[i].color, c);
        total += share;
    }
    v3_store(color, v3_scale(v3_load(color), 1 / total));
    color[3] = 1;
}

static void weight_vertex(const sn_anatomy *anatomy, const float *gaps, int nearest, uint16_t *joints, float *weights) {
    const sn_figure_shape *home = &anatomy->shapes[nearest];
    float shares[SN_MOST_FIGURE_JOINTS] = {0}, softness = 0.5f * (home->radii[0] + home->radii[1]);
    for (int i = 0; i < anatomy->shape_count; i++) {
        int joint = anatomy->shapes[i].joint, parent = anatomy->joints[joint].parent;
        int home_parent = anatomy->joints[home->joint].parent;
        /* Strangers blend only where they touch: one thigh must not pull the other. */
        bool kin = joint == home->joint || parent == home->joint || joint == home_parent;
        shares[joint] = maxf(shares[joint], squaref(maxf(1 - (kin ? 1.0f : 2.5f) * gaps[i] / softness, 0)));
    }
    for (int k = 0; k < INFLUENCES; k++) {
        int best = 0;
        for (int j = 1; j < anatomy->joint_count; j++)
            best = shares[j] > shares[best] ? j : best;
        joints[k] = (uint16_t)best;
        weights[k] = shares[best];
        shares[best] = 0;
    }
}

static sinew_status add_surface(sinew_model *model, const sn_anatomy *anatomy, const sinew_figure_options *options,
                                sn_pool *pool, sinew_report *report) {
    sn_trimesh mesh;
    float cell = anatomy->cell / options->detail;
    if (!sn_anatomy_contour(anatomy, cell, pool, &mesh))
        return SN_NO_MEMORY(report);
    size_t count = mesh.vertex_count;
    vec3 *normals = SN_NEW(pool, vec3, count);
    float *colors = SN_NEW(pool, float, 4 * count), *weights = SN_NEW(pool, float, (count * INFLUENCES));
    uint16_t *joints = SN_NEW(pool, uint16_t, count * INFLUENCES);
    if (pool->failed)
        return SN_NO_MEMORY(report);

    for (int t = 0; t < mesh.triangle_count; t++)
        for (int k = 0; k < 3; k++)
            normals[mesh.triangles[t][k]] = v3_add(normals[mesh.triangles[t][k]], trimesh_cross(&mesh, t));
    for (size_t v = 0; v < count; v++) {
        float gaps[SN_MOST_FIGURE_SHAPES] = {0};
        int nearest = 0;
        for (int i = 0; i < anatomy->shape_count; i++) {
            gaps[i] = shape_distance(&anatomy->shapes[i], mesh.positions[v]);
            nearest = gaps[i] < gaps[nearest] ? i : nearest;
        }
        float least = gaps[nearest];
        for (int i = 0; i < anatomy->shape_count; i++)
            gaps[i] -= least;
        paint_vertex(anatomy, gaps, 0.7f * cell, colors + 4 * v);
        if (options->skeleton)
            weight_vertex(anatomy, gaps, nearest, joints + INFLUENCES * v, weights + INFLUENCES * v);
        normals[v] = v3_unit_or(normals[v], v3(0, 1, 0));
        mesh.positions[v].y = maxf(mesh.positions[v].y, 0); /* Soles are flat. */
    }

    sinew_model_primitive primitive = SINEW_MODEL_PRIMITIVE_INIT;
    primitive.material = 0;
    primitive.vertex_count = mesh.vertex_count;
    primitive.index_count = 3 * mesh.triangle_count;
    primitive.indices = (const uint32_t *)mesh.triangles;
    primitive.positions.data = mesh.positions;
    primitive.normals.data = normals;
    primitive.colors.data = colors;
    primitive.influence_count = options->skeleton ? INFLUENCES : 0;
    primitive.joints.data = joints;
    primitive.weights.data = weights;
    return sinew_model_add_primitive(model, 0, &primitive, report);
}

static sinew_status add_skeleton(sinew_model *model, const sn_anatomy *anatomy, sinew_report *report) {
    int joints[SN_MOST_FIGURE_JOINTS];
    for (int j = 0; j < anatomy->joint_count; j++) {
        const sn_figure_joint *joint = &anatomy->joints[j];
        sn_node *node = sn_model_new_node(model, joint->name, joint->parent);
        if (!node)
            return SN_NO_MEMORY(report);
        node->local.translation =
            joint->parent < 0 ? joint->position : v3_sub(joint->position, anatomy->joints[joint->parent].position);
        joints[j] = j;
    }
    sinew_model_skin skin = {sizeof skin, anatomy->name, anatomy->joint_count, joints, NULL};
    return sinew_model_add_skin(model, &skin, report);
}

static sinew_status build(sinew_model *model, const sinew_figure_options *options, sn_pool *pool,
                          sinew_report *report) {
    sn_anatomy *anatomy = SN_NEW(pool, sn_anatomy, 1);
    if (!anatomy)
        return SN_NO_MEMORY(report);
    if (!sn_anatomy_make(options->figure, anatomy))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "there is no figure %d", (int)options->figure);
    if (!sn_model_new_mesh(model, anatomy->name))
        return SN_NO_MEMORY(report);
    sinew_model_material material = SINEW_MODEL_MATERIAL_INIT;
    material.name = anatomy->name;
    SN_TRY(sinew_model_add_material(model, &material, report));
    SN_TRY(add_surface(model, anatomy, options, pool, report));
    if (options->skeleton)
        SN_TRY(add_skeleton(model, anatomy, report));

    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    node.name = anatomy->name;
    node.mesh = 0;
    node.skin = options->skeleton ? 0 : -1;
    return sinew_model_add_node(model, &node, report);
}

sinew_status sinew_figure_create(const sinew_figure_options *options, sinew_model **model, sinew_report *report) {
    sinew_figure_options chosen = SINEW_FIGURE_OPTIONS_INIT;
    sized_copy(&chosen, options);
    if (!(chosen.detail >= 0.25f && chosen.detail <= 8))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a figure's detail must be from 0.25 to 8");
    SN_TRY(sinew_model_create(chosen.allocator, model, report));
    sn_pool pool = sn_model_scratch(*model);
    sinew_status status = build(*model, &chosen, &pool, report);
    sn_pool_release(&pool);
    if (status != SINEW_OK) {
        sinew_model_destroy(*model);
        *model = NULL;
    }
    return status;
}
