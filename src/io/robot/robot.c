/* From a robot's description to a mechanism, or to a rigged model. */
#include "io/robot/robot.h"

#include "base/sized.h"
#include "io/text.h"

/* Robots stand along +Z and face +X; models stand along +Y and face +Z. */
static const dquat UPRIGHT = {-0.5, -0.5, -0.5, 0.5};

static bool has_offset(const sinew_link *link) {
    return d3_length(d3_load(link->offset.position)) > 0 || d3_length(d3_load(link->offset.rotation)) > 0;
}

static bool add_link_node(sinew_model *model, const sinew_link *link, rigid local) {
    sn_node *node = sn_model_new_node(model, link->name, 0);
    if (!node)
        return false;
    node->parent = link->parent;
    node->local.translation = d3_to(local.p);
    node->local.rotation = dquat_to(dquat_unit(local.q));
    return sn_node_set_link(model, model->node_count - 1, link);
}

/* Node 0 stands the robot up. A node turns about its own origin, so a link with an offset takes two: the joint's, whose
 * index `nodes` holds, and then its own. */
static sinew_status add_nodes(sinew_model *model, const sinew_mechanism *m, const double *values, int *nodes,
                              sinew_report *report) {
    for (int i = 0, count = 1; i < m->link_count; count += 1 + has_offset(&m->links[i++]))
        nodes[i] = count;
    for (int i = 0; i < m->link_count; i++) {
        sinew_link link = m->links[i], frame = SINEW_LINK_INIT;
        rigid offset = rigid_load(&link.offset), local = rigid_mul(sn_link_local(m, i, values), rigid_invert(offset));
        frame.name = link.name;
        frame.parent = nodes[i];
        frame.origin = link.offset;
        link.name = has_offset(&link) ? link.joint_name : link.name;
        link.parent = link.parent < 0 ? 0 : nodes[link.parent] + has_offset(&m->links[link.parent]);
        link.mimic = link.mimic < 0 ? -1 : nodes[link.mimic];
        if (!add_link_node(model, &link, local) || (has_offset(&link) && !add_link_node(model, &frame, offset)))
            return SN_NO_MEMORY(report);
    }
    return SINEW_OK;
}

/* Each joint starts at 0, or in the middle of its range where that leaves 0 out, as ROS's tools show a robot. */
static void default_posture(const sinew_mechanism *m, double *values) {
    sinew_mechanism_middle(m, values);
    for (int v = 0; v < m->value_count; v++)
        if (m->ranges[v].lower <= 0 && m->ranges[v].upper >= 0)
            values[v] = 0;
}

static sinew_status place_links(const sinew_mechanism *m, const double *values, rigid *worlds, int *depths,
                                sinew_report *report) {
    for (int n = 0; n < m->link_count; n++) {
        int i = m->order[n], parent = m->links[i].parent;
        worlds[i] = rigid_mul(parent < 0 ? rigid_turn(UPRIGHT) : worlds[parent], sn_link_local(m, i, values));
        depths[i] = (parent < 0 ? 1 : depths[parent]) + 1 + has_offset(&m->links[i]);
        if (depths[i] > SN_MOST_DEPTH)
            return SN_FAIL(report, SINEW_ERROR_LIMIT, "link \"%s\": over %d links deep", m->links[i].name,
                           SN_MOST_DEPTH);
        if (!(d3_length(worlds[i].p) < 1e18))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "link \"%s\": it stands too far away for floats",
                           m->links[i].name);
    }
    return SINEW_OK;
}

static sinew_status build_model(const sn_source *source, const sn_robot *robot, const sinew_mechanism *m,
                                sinew_model *model, sinew_report *report) {
    double *values = SN_NEW(source->scratch, double, m->value_count);
    rigid *worlds = SN_NEW(source->scratch, rigid, m->link_count);
    int *nodes = SN_NEW(source->scratch, int, m->link_count), *depths = SN_NEW(source->scratch, int, m->link_count);
    const char *name = robot->name ? robot->name : sn_path_stem(source->scratch, source->path);
    char *stand = sn_format(source->scratch, "%s (upright)", name ? name : "");
    char *skinned = sn_format(source->scratch, "%s (mesh)", name ? name : "");
    if (source->scratch->failed || !sn_model_new_node(model, stand, -1))
        return SN_NO_MEMORY(report);
    model->nodes[0].local.rotation = dquat_to(UPRIGHT);
    default_posture(m, values);
    SN_TRY(place_links(m, values, worlds, depths, report));
    SN_TRY(add_nodes(model, m, values, nodes, report));

    sinew_model_skin skin = SINEW_MODEL_SKIN_INIT;
    if (!sn_model_new_mesh(model, name))
        return SN_NO_MEMORY(report);
    skin.joint_count = m->link_count;
    skin.name = name;
    skin.joints = nodes;
    SN_TRY(sinew_model_add_skin(model, &skin, report));
    SN_TRY(sn_robot_add_visuals(source, robot, worlds, model, report));
    sn_node *shown = sn_model_new_node(model, skinned, -1);
    if (!shown)
        return SN_NO_MEMORY(report);
    shown->mesh = shown->skin = 0;
    return SINEW_OK;
}

static sinew_status read_model(const sn_source *source, bool is_urdf, sinew_model *model, sinew_report *report) {
    if (source->flags & SN_READ_AS_PART)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "a robot cannot be the mesh of another");
    sn_robot robot;
    sinew_mechanism *mechanism;
    SN_TRY(is_urdf ? sn_urdf_parse(source, SN_URDF_VISUALS, &robot, report) : sn_dh_parse(source, &robot, report));
    SN_TRY(sinew_mechanism_create(robot.links, robot.link_count, source->options->allocator, &mechanism, report));
    sinew_status status = build_model(source, &robot, mechanism, model, report);
    sinew_mechanism_destroy(mechanism);
    return status;
}

sinew_status sn_urdf_read(const sn_source *source, sinew_model *model, sinew_report *report) {
    return read_model(source, true, model, report);
}

sinew_status sn_dh_read(const sn_source *source, sinew_model *model, sinew_report *report) {
    return read_model(source, false, model, report);
}

/* The nodes that are links, without what stands them up or scales them. */
static sinew_status links_of_model(const sinew_model *model, sn_pool *pool, sinew_mechanism **mechanism,
                                   sinew_report *report) {
    sinew_link *links = SN_NEW(pool, sinew_link, model->node_count);
    int *link_of = SN_NEW(pool, int, model->node_count), count = 0;
    if (!links || !link_of)
        return SN_NO_MEMORY(report);
    for (int node = 0; node < model->node_count; node++) {
        link_of[node] = sn_node_is_link(model, node) ? count++ : -1;
        if (link_of[node] >= 0)
            SN_TRY(sn_node_get_link(model, node, &links[link_of[node]], report));
    }
    if (count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "%s: not a robot: it is no URDF file or DH table, and was not made "
                       "from one; `sinew pose --target` poses a character",
                       sn_model_label(model));
    for (sinew_link *link = links; link < links + count; link++) {
        link->parent = link->parent < 0 ? -1 : link_of[link->parent];
        link->mimic = link->mimic < 0 ? -1 : link_of[link->mimic];
    }
    sinew_status status = sinew_mechanism_create(links, count, &pool->allocator, mechanism, report);
    if (status != SINEW_OK)
        sn_report_prefix(report, "%s", sn_model_label(model));
    return status;
}

static bool has_extension(const char *path, const char *const *extensions) {
    while (*extensions && !sn_same_word(sn_path_extension(path), *extensions))
        extensions++;
    return *extensions;
}

static bool is_table(const sn_source *source) {
    return has_extension(source->path, (const char *const[]){"csv", "tsv", NULL});
}

bool sn_is_urdf(const sn_source *source) {
    return has_extension(source->path, (const char *const[]){"urdf", "xacro", "xml", NULL}) ||
           (!is_table(source) && strstr((const char *)source->bytes, "<robot"));
}

static sinew_status load_mechanism(sn_source *source, sinew_mechanism **mechanism, sinew_report *report) {
    sn_bytes bytes;
    SN_TRY(sn_input_read(source->path, source->options, source->scratch, &bytes, report));
    source->bytes = bytes.data;
    source->size = bytes.size;
    bool is_urdf = sn_is_urdf(source);
    sinew_status status;
    if (is_urdf || is_table(source)) {
        sn_robot robot;
        status =
            is_urdf ? sn_urdf_parse(source, SN_URDF_NO_SHAPES, &robot, report) : sn_dh_parse(source, &robot, report);
        if (status == SINEW_OK)
            status =
                sinew_mechanism_create(robot.links, robot.link_count, source->options->allocator, mechanism, report);
        if (status != SINEW_OK)
            sn_report_prefix(report, "%s", source->path);
        return status;
    }
    sinew_model *model;
    SN_TRY(sn_load_source(source, &model, report));
    status = links_of_model(model, source->scratch, mechanism, report);
    sinew_model_destroy(model);
    return status;
}

sinew_status sinew_mechanism_load(const char *path, const sinew_load_options *options, sinew_mechanism **mechanism,
                                  sinew_report *report) {
    sinew_load_options given = SINEW_LOAD_OPTIONS_INIT;
    sized_copy(&given, options);
    if (mechanism)
        *mechanism = NULL;
    if (!path || !mechanism || (given.allowed_path_count > 0 && !given.allowed_paths))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "loading needs a path, a place for the mechanism and any allowed paths");
    sn_pool scratch = sn_pool_make(given.allocator);
    sinew_status status =
        load_mechanism(&(sn_source){.path = path, .options = &given, .scratch = &scratch}, mechanism, report);
    sn_pool_release(&scratch);
    return status;
}
