/* Reading a COLLADA file: its axes and unit, and the order of the rest. */
#include "io/collada/collada.h"
#include "io/collada/reader.h"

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

static sinew_status read_document(dae_reader *r) {
    dae_document *d = &r->document;
    SN_TRY(sn_dae_open(d));
    SN_TRY(read_axes(r));
    SN_TRY(sn_dae_add_nodes(r));
    SN_TRY(sn_dae_add_meshes(r));
    SN_TRY(sn_dae_add_clips(r));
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
