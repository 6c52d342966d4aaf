/* Reading COLLADA 1.4 or 1.5: its axes and unit, and the order of the rest. */
#include "io/collada/reader.h"
#include "io/image.h"

static sinew_status read_axes(dae_reader *r) {
    static const affine z_up = {{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}}},
                        x_up = {{{0, -1, 0, 0}, {1, 0, 0, 0}, {0, 0, 1, 0}}};
    const dae_document *d = &r->document;
    const sn_xml *asset = sn_xml_child(d->root, "asset"), *unit = sn_xml_child(asset, "unit");
    const sn_xml *up = d->source->flags & SN_READ_AS_PART ? NULL : sn_xml_child(asset, "up_axis");
    affine frame = up && sn_same_word(up->content, "Z_UP")   ? z_up
                   : up && sn_same_word(up->content, "X_UP") ? x_up
                                                             : affine_identity();
    double metres = sn_xml_attribute(unit, "meter") ? sn_dae_number(unit, "meter", 0) : 1;
    return sn_axes_make(&frame, metres, &r->axes) ? SINEW_OK : DAE_BAD(d, unit, "it is zero, negative or no number");
}

/* What one element anywhere in the file stands for, if it is not read. */
static void note_unread(dae_document *d, const sn_xml *element, double metres) {
    static const char *const unread[][2] = {{"instance_physics_model", "physics"},
                                            {"instance_kinematics_scene", "kinematics"},
                                            {"instance_formula", "formulas"}};
    for (int i = 0; i < SN_COUNT(unread); i++)
        sn_dropped_add_if(&d->dropped, sn_same_word(element->text, unread[i][0]), unread[i][1]);
    sn_dropped_add_if(&d->dropped, sn_same_word(element->text, "visual_scene") && sn_xml_next(element),
                      "all scenes but the chosen one");
    sn_dropped_add_if(&d->dropped, sn_same_word(element->text, "visibility") && !strcmp(element->content, "0"),
                      "visibility (hidden meshes are shown)");
    bool is_end = sn_same_word(element->text, "pre_infinity") || sn_same_word(element->text, "post_infinity");
    sn_dropped_add_if(&d->dropped, is_end && !sn_same_word(element->content, "CONSTANT"), element->text);
    bool is_own_asset = sn_same_word(element->text, "asset") && element->parent != d->root;
    const sn_xml *unit = is_own_asset ? sn_xml_child(element, "unit") : NULL;
    sn_dropped_add_if(&d->dropped, unit && sn_dae_number(unit, "meter", 1) != metres, "the unit of an inner <asset>");
}

static sinew_status warn_of_unread(dae_document *d) {
    double metres = sn_dae_number(sn_xml_child(sn_xml_child(d->root, "asset"), "unit"), "meter", 1);
    for (const sn_xml *at = d->root; at; at = sn_xml_walk(at, d->root)) {
        note_unread(d, at, metres);
        const sn_xml *from = sn_same_word(at->text, "image") && !at->made ? sn_xml_child(at, "init_from") : NULL;
        if (from && *from->content)
            SN_TRY(sn_image_pass_over(d->source, from->content, d->report));
    }
    sn_dropped_warn(&d->dropped, d->source->path, "dropped", d->report);
    if (!(d->source->flags & SN_READ_POINTS))
        sn_dropped_warn(&d->dropped_settings, d->source->path, "these settings of its materials are dropped",
                        d->report);
    return SINEW_OK;
}

static sinew_status read_document(dae_reader *r) {
    dae_document *d = &r->document;
    SN_TRY(sn_dae_open(d));
    SN_TRY(read_axes(r));
    SN_TRY(sn_dae_add_nodes(r));
    SN_TRY(sn_dae_add_meshes(r));
    SN_TRY(sn_dae_add_clips(r));
    SN_TRY(warn_of_unread(d));
    sn_polygons_check_effort(r->effort, d->source, d->report);
    return d->pool->failed ? SN_NO_MEMORY(d->report) : SINEW_OK;
}

sinew_status sn_collada_read(const sn_source *source, sinew_model *model, sinew_report *report) {
    dae_reader r = {.document = {source, report, source->scratch, .allowance = sn_allowance_of(source)},
                    .model = model,
                    .node_keys = json_object(),
                    .meshes = json_object(),
                    .skins = {source, model, &r.document.allowance, report, NULL},
                    .effort = sn_polygons_effort(source)};
    sinew_status status = r.node_keys && r.meshes ? read_document(&r) : SN_NO_MEMORY(report);
    json_decref(r.document.ids);
    json_decref(r.node_keys);
    json_decref(r.meshes);
    return status;
}
