/* sinew_bind: checks the options, splits the model into characters, and takes each through the stages. */
#include <string.h>

#include <sinew/rig.h>

#include "base/sized.h"
#include "model/helper.h"
#include "weights/binding.h"
#include "weights/cut/bridges.h"
#include "weights/pin_names.h"

#define METHOD_ENTRY(name, function, needs_surface) {name, function, needs_surface},
static const struct method {
    const char *name;
    sinew_status (*bind)(sn_binding *binding);
    bool needs_surface;
} methods[] = {SN_EACH_METHOD(METHOD_ENTRY)};

const char *sinew_bind_method_name(sinew_bind_method method) {
    return (unsigned)method < (unsigned)SN_COUNT(methods) ? methods[method].name : NULL;
}

static sinew_status check_nodes(const sinew_model *model, const int *nodes, int count, const char *what,
                                sinew_report *report) {
    if (count < 0 || (count > 0 && !nodes))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the list of %s joints is missing", what);
    for (int i = 0; i < count; i++)
        SN_TRY(sn_check_joint(model, nodes[i], what, report));
    return SINEW_OK;
}

sinew_status sn_check_joint(const sinew_model *model, int node, const char *what, sinew_report *report) {
    if (node < 0 || node >= model->node_count)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the %s joint %d is not a node", what, node);
    for (int s = 0; s < model->skin_count; s++)
        for (int j = 0; j < model->skins[s].joint_count; j++)
            if (model->skins[s].joints[j] == node)
                return SINEW_OK;
    return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "the %s node %d (%s) is not a joint of any skin", what, node,
                   model->nodes[node].name ? model->nodes[node].name : "unnamed");
}

static sinew_status check_options(const sinew_model *model, const sinew_bind_options *options, sinew_report *report) {
    if (!sinew_bind_method_name(options->method))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "there is no binding method %d", (int)options->method);
    if (options->cut > SINEW_CUT_BRIDGES)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "what is to be cut is nothing that this release knows");
    if (options->max_influences < 1 || options->max_influences > SN_MOST_INFLUENCES)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a vertex may have 1 to %d influences, not %d", SN_MOST_INFLUENCES,
                       options->max_influences);
    SN_TRY(check_nodes(model, options->locked_joints, options->locked_joint_count, "locked", report));
    SN_TRY(check_nodes(model, options->excluded_joints, options->excluded_joint_count, "excluded", report));
    SN_TRY(sn_ranges_check(model, options, report));
    return sn_pins_check(model, options, report);
}

/* Skins that share a joint deform one character. Gives each skin the first skin of its character. */
static int *group_skins(const sinew_model *model, sn_pool *pool) {
    int *groups = sn_sets_make(model->skin_count, pool);
    int *first_skins = SN_NEW(pool, int, model->node_count);
    if (!groups || !first_skins)
        return NULL;
    for (int s = 0; s < model->skin_count; s++)
        for (int j = 0; j < model->skins[s].joint_count; j++) {
            int *first = &first_skins[model->skins[s].joints[j]];
            *first = *first ? *first : s + 1;
            set_join(groups, s, *first - 1);
        }
    for (int s = 0; s < model->skin_count; s++)
        groups[s] = set_find(groups, s);
    return groups;
}

static bool skins_match(const sn_skin *a, const sn_skin *b) {
    return a->joint_count == b->joint_count &&
           !memcmp(a->inverse_binds, b->inverse_binds, (size_t)a->joint_count * sizeof *a->inverse_binds);
}

/* Weights lie in the mesh, so a mesh that two unlike skins deform must become two. */
static sinew_status split_shared_meshes(sinew_model *model, sn_surface *surface, sn_pool *pool, sinew_report *report) {
    int *first_skins = SN_NEW(pool, int, model->mesh_count);
    if (!first_skins)
        return SN_NO_MEMORY(report);
    for (sn_part *part = surface->parts; part != SN_PAST(surface->parts, surface->part_count); part++) {
        sn_node *node = &model->nodes[part->node];
        int *first = &first_skins[part->mesh];
        *first = *first ? *first : node->skin + 1;
        if (node->mesh == part->mesh && !skins_match(&model->skins[*first - 1], &model->skins[node->skin])) {
            sn_warn(report, "a mesh that different skins share was copied, so that each has its own weights");
            if ((node->mesh = sn_model_copy_mesh(model, part->mesh)) < 0)
                return SN_NO_MEMORY(report);
        }
    }
    return SINEW_OK;
}

sinew_status sn_bind_by_method(sn_binding *b, void *context) {
    (void)context;
    const struct method *method = &methods[b->options->method];
    if (b->proxy.mesh.triangle_count == 0 && method->needs_surface) {
        sn_warn(b->report, "a skinned mesh has no surface, so its vertices are weighted by their nearest bones");
        return sn_bind_nearness(b);
    }
    return method->bind(b);
}

typedef struct request {
    const sinew_bind_options *options;
    sn_method_fn *method;
    void *context;
    uint8_t *tries; /* For sn_cut_next_limb. */
    bool reshaped;  /* One was cut, so all must be done again. */
} request;

static sinew_status bind_character(sn_binding *b, const sn_surface *surface, request *r) {
    const sinew_job *job = b->options->job;
    SN_TRY(sn_progress(job, "preparing the surface", 0, b->report));
    SN_TRY(sn_binding_gather(b, surface));
    if (b->mesh.vertex_count == 0)
        return SINEW_OK;
    SN_TRY(sn_bones_list(b));
    SN_TRY(sn_pins_mark(b));
    SN_TRY(sn_progress(job, "preparing the surface", 0.5f, b->report));
    SN_TRY(sn_binding_simplify(b));
    SN_TRY(sn_bones_settle(b));
    if (b->options->cut != SINEW_CUT_NOTHING && b->proxy.mesh.triangle_count > 0) {
        SN_TRY(sn_binding_relief(b));
        SN_TRY(sn_cut_next_limb(b->relief, r->tries));
        r->reshaped = b->reshaped;
        if (b->reshaped)
            return SINEW_OK;
    }
    SN_TRY(sn_progress(job, "solving for weights", 0, b->report));
    SN_TRY(r->method(b, r->context));
    SN_TRY(sn_twins_find(b));
    SN_TRY(sn_pins_solve(b));
    SN_TRY(sn_progress(job, "solving for weights", 1, b->report));
    SN_TRY(sn_binding_store(b));
    for (int j = 0; b->moved_heads && j < b->bone_count; j++)
        if (v3_distance2(b->moved_heads[j], b->bones[j].head) > 0)
            SN_TRY(sinew_model_move_joint(b->model, b->bones[j].node, v3_madd(b->origin, b->moved_heads[j], b->size),
                                          b->report));
    return SINEW_OK;
}

static sinew_status bind_model(sinew_model *model, request *r, sn_pool *pool, sinew_report *report) {
    sn_frame frame;
    sn_surface surface;
    int *groups = group_skins(model, pool);
    int node_count = model->node_count;
    bool *skins = SN_NEW(pool, bool, model->skin_count);
    if (!groups || !skins || !sn_frame_bind(model, pool, &frame))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_surface_gather(model, &frame, SN_SURFACE_SKINNED, pool, &surface, report));
    if (surface.vertex_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "no mesh has a skin, so there is no skeleton to bind to");
    SN_TRY(split_shared_meshes(model, &surface, pool, report));

    sn_symmetry symmetry = {.pool = pool};
    for (int first = 0; first < model->skin_count && !r->reshaped; first++) {
        if (groups[first] != first)
            continue;
        for (int s = 0; s < model->skin_count; s++)
            skins[s] = groups[s] == first;
        sn_pool scratch = sn_model_scratch(model);
        sn_binding binding = {.model = model,
                              .options = r->options,
                              .frame = &frame,
                              .node_count = node_count,
                              .pool = &scratch,
                              .report = report,
                              .symmetry = &symmetry,
                              .skins = skins};
        sinew_status status = bind_character(&binding, &surface, r);
        sn_rays_release(&binding.proxy.rays);
        sn_pool_release(&scratch);
        SN_TRY(status);
    }
    for (int clip = 0; clip < model->clip_count; clip++)
        SN_TRY(sn_helpers_key(model, clip, report));
    return SINEW_OK;
}

static sinew_status bind_checked(sinew_model *model, sinew_bind_options *options, sn_method_fn *method, void *context,
                                 sn_pool *pool, sinew_report *report) {
    SN_TRY(sn_pins_resolve(model, options, pool, report));
    SN_TRY(check_options(model, options, report));
    request r = {options, method, context, NULL, true};
    sinew_model *draft;
    SN_TRY(sinew_model_clone(model, &draft, report));
    sinew_status status = SINEW_OK;
    while (status == SINEW_OK && r.reshaped) {
        sn_pool scratch = sn_model_scratch(model);
        r.reshaped = false;
        status = SN_RESERVE(pool, r.tries, draft->node_count) ? bind_model(draft, &r, &scratch, report)
                                                              : SN_NO_MEMORY(report);
        sn_pool_release(&scratch);
    }
    if (status == SINEW_ERROR_INPUT || status == SINEW_ERROR_LIMIT)
        sn_report_prefix(report, "%s", sn_model_label(model));
    return sn_model_commit(model, draft, status);
}

sinew_status sn_bind_with(sinew_model *model, const sinew_bind_options *given, sn_method_fn *method, void *context,
                          sinew_report *report) {
    sinew_bind_options options = SINEW_BIND_OPTIONS_INIT;
    sized_copy(&options, given);
    if (!model)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model is needed");
    sn_pool pool = sn_model_scratch(model);
    sinew_status status = bind_checked(model, &options, method, context, &pool, report);
    sn_pool_release(&pool);
    return status;
}

sinew_status sinew_bind(sinew_model *model, const sinew_bind_options *options, sinew_report *report) {
    return sn_bind_with(model, options, sn_bind_by_method, NULL, report);
}
