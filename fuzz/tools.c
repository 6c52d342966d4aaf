/* Hands a model that loaded to the tools. Each may refuse it, and what it makes of it must be a sound file. */
#include "model/helper.h"
#include "model/tetrahedra.h"
#include "runtime/bytes.h"
#include "targets.h"

typedef struct trial {
    const input *in;
    sinew_model *model; /* A copy, for the tool to change. */
    sinew_job *job;
    sinew_report *report;
    int variant; /* Any number, which chooses among a tool's options. */
} trial;

static sinew_status pack(const trial *t) {
    sinew_pack_options options = SINEW_PACK_OPTIONS_INIT;
    options.job = t->job, options.with_centres = t->variant % 4 == 3;
    return sinew_model_save_pack(t->model, "/dev/null", &options, NULL, t->report);
}

static sinew_status bind(const trial *t) {
    sinew_bind_options options = SINEW_BIND_OPTIONS_INIT;
    options.job = t->job, options.method = (sinew_bind_method)(t->variant % (SINEW_BIND_KEEP + 1));
    return sinew_bind(t->model, &options, t->report);
}

static sinew_status rig(const trial *t) {
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.job = t->job, options.replace = true, options.kind = (sinew_template)(t->variant % SINEW_TEMPLATE_CUSTOM);
    return sinew_rig(t->model, &options, NULL, t->report);
}

static sinew_status reattach(const trial *t) {
    sinew_armature *armature;
    SN_TRY(sinew_armature_from_model(t->model, &armature, t->report));
    sinew_rig_options options = SINEW_RIG_OPTIONS_INIT;
    options.job = t->job, options.replace = true;
    sinew_status status = sinew_armature_attach(armature, t->model, &options, t->report);
    sinew_armature_destroy(armature);
    return status;
}

/* The model takes a built-in clip, or its own. */
static sinew_status retarget(const trial *t) {
    sinew_model *source;
    SN_TRY(t->variant % 2 ? sinew_model_clone(t->model, &source, t->report)
                          : sinew_builtin_clip_create(SINEW_BODY_HUMANOID, "run", NULL, &source, t->report));
    sinew_retarget_options options = SINEW_RETARGET_OPTIONS_INIT;
    options.job = t->job, options.online = t->variant & 2, options.close_loop = t->variant & 4;
    sinew_status status = sinew_retarget(t->model, source, &options, NULL, t->report);
    sinew_model_destroy(source);
    return status;
}

static sinew_status reach(const trial *t, sinew_pose *pose) {
    sinew_poser *poser;
    SN_TRY(sinew_poser_create(t->model, NULL, &poser, t->report));
    sinew_ik_target target = SINEW_IK_TARGET_INIT;
    target.link = sinew_poser_effector(poser, 0);
    sinew_status status = sinew_poser_solve(poser, &target, 1, pose, NULL, t->report);
    sinew_poser_destroy(poser);
    return status;
}

static sinew_status deform(const trial *t, sinew_pose *pose) {
    if (sinew_model_clip_count(t->model) > 0)
        SN_TRY(sinew_model_sample(t->model, 0, 0.3f, pose, t->report));
    if (t->variant & 4)
        SN_TRY(reach(t, pose));
    sinew_snapshot_options options = SINEW_SNAPSHOT_OPTIONS_INIT;
    options.deformer = (sinew_deformer)(t->variant % 4);
    sinew_model *snapshot;
    SN_TRY(sinew_model_snapshot(t->model, pose, &options, &snapshot, t->report));
    write_and_reread(t->in, snapshot);
    sinew_model_destroy(snapshot);
    return SINEW_OK;
}

static sinew_status pose(const trial *t) {
    sinew_skeleton *skeleton;
    sinew_pose *held = NULL;
    SN_TRY(sinew_model_to_skeleton(t->model, &skeleton, t->report));
    sinew_status status = sinew_pose_create(skeleton, &held, t->report);
    status = status == SINEW_OK ? deform(t, held) : status;
    sinew_pose_destroy(held);
    sinew_skeleton_destroy(skeleton);
    return status;
}

static sinew_status check(const trial *t) {
    sinew_weight_check result = SINEW_WEIGHT_CHECK_INIT;
    return sinew_check_weights(t->model, &result, t->report);
}

static sinew_status edit(const trial *t) {
    sinew_weight_editor *editor;
    SN_TRY(sinew_weight_editor_create(t->model, &editor, t->report));
    sinew_weight_edit change = SINEW_WEIGHT_EDIT_INIT;
    change.operation = (sinew_weight_operation)(t->variant % (SINEW_WEIGHTS_NORMALIZE + 1));
    change.joint = t->model->skin_count ? t->model->skins[0].joints[0] : -1;
    change.amount = 0.5f;
    sinew_status status = sinew_weight_editor_apply(editor, &change, t->report);
    status = status == SINEW_OK ? sinew_weight_editor_store(editor, t->model, t->report) : status;
    sinew_weight_editor_destroy(editor);
    return status;
}

static sinew_status transfer(const trial *t) {
    sinew_model *source;
    SN_TRY(sinew_model_clone(t->model, &source, t->report));
    sinew_transfer_options options = SINEW_TRANSFER_OPTIONS_INIT;
    options.job = t->job;
    sinew_status status = sinew_transfer_weights(t->model, source, &options, t->report);
    sinew_model_destroy(source);
    return status;
}

static sinew_status decompose(const trial *t) {
    sinew_shapes *shapes;
    SN_TRY(sinew_shapes_create(t->model, &shapes, t->report));
    sinew_decompose_options options = SINEW_DECOMPOSE_OPTIONS_INIT;
    options.job = t->job, options.bone_count = 3, options.effort = 0.1f, options.fps = 4;
    options.hierarchy = t->variant % 3 == 1, options.skeleton_clip = t->variant % 3 == 2 ? 0 : -1;
    sinew_status status = sinew_shapes_add_clip(shapes, t->model, 0, options.fps, t->report);
    status = status == SINEW_OK ? sinew_decompose(t->model, shapes, &options, NULL, t->report) : status;
    sinew_shapes_destroy(shapes);
    return status;
}

static sinew_status simulate(const trial *t) {
    sinew_spring_options springs = SINEW_SPRING_OPTIONS_INIT;
    springs.chains = (const int[]){t->model->node_count / 2}, springs.chain_count = 1;
    sinew_tissue_options tissue = SINEW_TISSUE_OPTIONS_INIT;
    tissue.cell_count = 100;
    SN_TRY(t->variant % 2 ? sinew_model_add_springs(t->model, &springs, t->report)
                          : sinew_model_set_tissue(t->model, &tissue, t->report));
    return pack(t);
}

static sinew_status bake(const trial *t) {
    sinew_bake_options options = SINEW_BAKE_OPTIONS_INIT;
    options.job = t->job, options.count = 2, options.fps = 4, options.form = (sinew_bake_form)(t->variant % 2);
    options.deformer = t->variant & 2 ? SINEW_DEFORM_DUAL_QUAT : SINEW_DEFORM_LINEAR;
    return sinew_bake(t->model, &options, NULL, t->report);
}

static sinew_status hold_handle(const trial *t) {
    SN_TRY(sinew_model_add_extra_weights(t->model, 1 + t->variant % 2, t->report));
    sinew_subspace_options options = SINEW_SUBSPACE_OPTIONS_INIT;
    options.handles.data = &(sinew_handle){0, SINEW_HANDLE_TRANSFORM}, options.handle_count = 1, options.job = t->job;
    sinew_subspace *subspace;
    SN_TRY(sinew_subspace_from_model(t->model, &options, &subspace, t->report));
    sinew_subspace_destroy(subspace);
    return SINEW_OK;
}

static sinew_status save_bvh(const trial *t) {
    sinew_save_options options = SINEW_SAVE_OPTIONS_INIT;
    options.format = "bvh";
    return sinew_model_save(t->model, "/dev/null", &options, t->report);
}

static sinew_status drive_helpers(const trial *t) {
    SN_TRY(sinew_model_add_clip(t->model, &(sinew_model_clip)SINEW_MODEL_CLIP_INIT, t->report));
    return sn_helpers_drive(t->model, 0, t->report);
}

static sinew_status read_tetrahedra(const trial *t) {
    uint32_t *corners;
    int count;
    for (int m = 0; m < t->model->mesh_count; m++)
        for (int p = 0; p < t->model->meshes[m].primitive_count; p++)
            SN_TRY(sn_primitive_get_tetrahedra(&t->model->meshes[m].primitives[p], t->in->pool, &corners, &count,
                                               t->report));
    return SINEW_OK;
}

static void try_tool(const input *in, const sinew_model *model, sinew_status (*tool)(const trial *t), int variant) {
    trial t = {.in = in, .report = in->report, .variant = variant};
    sinew_job_options job = SINEW_JOB_OPTIONS_INIT;
    job.thread_count = 1;
    insist(in, sinew_job_create(&job, &t.job, in->report) == SINEW_OK, "no job");
    if (sinew_model_clone(model, &t.model, in->report) == SINEW_OK && tool(&t) == SINEW_OK)
        write_and_reread(in, t.model);
    sinew_model_destroy(t.model);
    sinew_job_destroy(t.job);
}

void fuzz_extensions(const input *in, const sinew_model *model) {
    try_tool(in, model, pack, 0);
    try_tool(in, model, drive_helpers, 0);
    try_tool(in, model, read_tetrahedra, 0);
}

/* The bytes choose one tool and its options, so that a finding comes again as long as this table stands. */
void fuzz_tools(const input *in, const sinew_model *model) {
    static sinew_status (*const tools[])(const trial *t) = {pack,     bind,  rig,         reattach, retarget,
                                                            pose,     check, edit,        transfer, decompose,
                                                            simulate, bake,  hold_handle, save_bvh};
    uint32_t hash = sn_crc32(in->bytes, in->size);
    try_tool(in, model, tools[hash % SN_COUNT(tools)], (int)(hash >> 16));
}
