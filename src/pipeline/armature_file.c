/* Between an armature and the files that can hold one: the skeleton file, or any rigged model. */
#include "base/sized.h"
#include "base/strings.h"
#include "io/file.h"
#include "io/skeleton_file.h"
#include "rig/armature.h"

sinew_status sinew_armature_save(const sinew_armature *armature, const char *path, sinew_report *report) {
    if (!armature || !path)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "an armature and a path are needed");
    sn_skeleton_file file = {armature->kind, armature->up, armature->forward, armature->joints, armature->joint_count};
    sn_pool pool = sn_pool_make(&armature->pool.allocator);
    sinew_status status = sn_skeleton_file_write(&file, path, &pool, report);
    sn_pool_release(&pool);
    return status;
}

static sinew_status fill_armature(const sn_skeleton_file *file, sinew_armature *armature, sinew_report *report) {
    armature->kind = file->kind;
    armature->up = file->up;
    armature->forward = file->forward;
    for (int j = 0; j < file->joint_count; j++) {
        const sn_joint *read = &file->joints[j];
        sinew_armature_joint joint = {sizeof joint,   read->name,       read->parent,
                                      read->position, read->confidence, read->deforms};
        sinew_status status = sinew_armature_add_joint(armature, &joint, report);
        if (status != SINEW_OK) /* What the API takes for a wrong call is, in a file, wrong input. */
            return status == SINEW_ERROR_ARGUMENT ? SINEW_ERROR_INPUT : status;
        armature->joints[j].rotation = read->rotation;
        armature->joints[j].oriented = read->oriented;
        armature->joints[j].twists = read->twists;
    }
    return SINEW_OK;
}

static sinew_status load_json(const char *path, const sinew_load_options *options, sinew_armature *armature,
                              sinew_report *report) {
    sn_pool pool = sn_pool_make(&armature->pool.allocator);
    sn_skeleton_file file = {.kind = armature->kind, .up = armature->up, .forward = armature->forward};
    sinew_status status = sn_skeleton_file_read(path, options, &pool, &file, report);
    if (status == SINEW_OK && (status = fill_armature(&file, armature, report)) != SINEW_OK)
        sn_report_prefix(report, "%s", path);
    sn_pool_release(&pool);
    return status;
}

sinew_status sinew_armature_load(const char *path, const sinew_load_options *options, sinew_armature **armature,
                                 sinew_report *report) {
    if (!path || !armature)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a path and a place for the armature are needed");
    *armature = NULL;
    sinew_load_options given = SINEW_LOAD_OPTIONS_INIT;
    sized_copy(&given, options);
    sinew_status status;
    if (!sn_same_word(sn_path_extension(path), "json")) {
        sinew_model *model = NULL;
        SN_TRY(sinew_model_load(path, options, &model, report));
        status = sinew_armature_from_model(model, armature, report);
        sinew_model_destroy(model);
        return status;
    }
    SN_TRY(sinew_armature_create(given.allocator, armature, report));
    if ((status = load_json(path, &given, *armature, report)) != SINEW_OK) {
        sinew_armature_destroy(*armature);
        *armature = NULL;
    }
    return status;
}
