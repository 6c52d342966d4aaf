/* A capture's file does not say which way is up. One with Z up gets a root that stands it on +Y. */
#include <sinew/motion.h>

#include "model/frame.h"
#include "motion/roles/roles.h"

enum { SAMPLES = 16 };
#define UPRIGHT_COSINE 0.7f /* Within 45 degrees of the axis. */
#define FEET_ON_FLOOR 0.35f /* Of the body's height: more than a stride or a hop lifts both feet. */

typedef struct figure_ends {
    int head, left_foot, right_foot;
} figure_ends;

static vec3 place(const sn_frame *frame, int node) { return affine_origin(&frame->worlds[node]); }

/* Whether the head is mostly toward +Z of the feet, and either the rest pose is so too or the feet are near Z = 0.
 * One who lies down in a file with Y up fails both. */
static bool is_z_up(const sinew_model *model, figure_ends ends, sn_frame *frame) {
    bool rests_so = v3_unit(v3_sub(place(frame, ends.head), place(frame, ends.left_foot))).z > UPRIGHT_COSINE;
    float duration = sn_clip_duration(&model->clips[0]);
    int votes = 0;
    for (int i = 0; i < SAMPLES; i++) {
        sn_frame_sample(model, 0, duration * ((float)i + 0.5f) / SAMPLES, frame);
        vec3 feet = v3_lerp(place(frame, ends.left_foot), place(frame, ends.right_foot), 0.5f);
        vec3 body = v3_sub(place(frame, ends.head), feet);
        votes += v3_unit(body).z > UPRIGHT_COSINE && (rests_so || fabsf(feet.z) < FEET_ON_FLOOR * v3_length(body));
    }
    return votes > SAMPLES / 2;
}

static sinew_status add_turned_root(sinew_model *model, sinew_report *report) {
    int root = model->node_count;
    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    node.name = "Z up";
    node.local.rotation = quat_axis_angle(v3_axis(0), -SN_PIF / 2);
    SN_TRY(sinew_model_add_node(model, &node, report));
    for (int i = 0; i < root; i++)
        if (model->nodes[i].parent < 0)
            model->nodes[i].parent = root;
    return SINEW_OK;
}

sinew_status sinew_model_stand_upright(sinew_model *model, sinew_report *report) {
    if (!model)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model is needed");
    if (model->mesh_count > 0 || model->clip_count == 0)
        return SINEW_OK;
    sinew_roles *roles = NULL;
    sinew_status status = sinew_roles_from_model(model, NULL, &roles, NULL);
    if (status != SINEW_OK)
        return status == SINEW_ERROR_MEMORY ? SN_NO_MEMORY(report) : SINEW_OK;
    figure_ends ends = {sn_roles_joint(roles, SN_HEAD), sn_roles_joint(roles, role_limb(SN_LEGS + SN_LEFT, SN_END)),
                        sn_roles_joint(roles, role_limb(SN_LEGS + SN_RIGHT, SN_END))};
    sinew_roles_destroy(roles);
    if (ends.head < 0 || ends.left_foot < 0 || ends.right_foot < 0)
        return SINEW_OK;
    sn_pool pool = sn_model_scratch(model);
    sn_frame frame;
    if (!sn_frame_make(model, &pool, &frame))
        status = SN_NO_MEMORY(report);
    else if (is_z_up(model, ends, &frame))
        status = add_turned_root(model, report);
    sn_pool_release(&pool);
    return status;
}
