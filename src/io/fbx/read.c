/* Reading FBX 6 or 7, binary or text: its settings, and the order of the rest. */
#include "io/fbx/reader.h"

enum { OLDEST_VERSION = 6000 };

/* FBX 8 has a new clock. From header version 1004 on, a file says which it uses: 127 stands for the old one. */
static double ticks_a_second(const fbx_file *file) {
    enum { NEW_CLOCK_VERSION = 8000, CHOOSING_HEADER = 1004, OLD_CLOCK = 127 };
    static const double OLD_TICKS = 46186158000.0;
    static const double NEW_TICKS = 141120000.0;
    const fbx_record *header = sn_fbx_child(&file->root, "FBXHeaderExtension");
    const fbx_record *flags = sn_fbx_child(header, "OtherFlags");
    bool is_old = file->version < NEW_CLOCK_VERSION;
    if (sn_fbx_number(file, header, "FBXHeaderVersion", 0) >= CHOOSING_HEADER && sn_fbx_child(flags, "TCDefinition"))
        is_old = sn_fbx_number(file, flags, "TCDefinition", OLD_CLOCK) == OLD_CLOCK;
    return is_old ? OLD_TICKS : NEW_TICKS;
}

static double frames_a_second(const fbx_file *file, const fbx_object *settings) {
    /* By TimeMode. The zeros are the default and the custom rate. */
    static const double rates[] = {0,  120, 100,  60,     50, 48, 30, 30,    29.97, 29.97,
                                   25, 24,  1000, 23.976, 0,  96, 72, 59.94, 119.88};
    int mode = fbx_index(sn_fbx_scalar(file, settings, "TimeMode", 0), SN_COUNT(rates));
    double rate = mode >= 0 && rates[mode] > 0 ? rates[mode] : sn_fbx_scalar(file, settings, "CustomFrameRate", 0);
    return rate > 0 ? clampd(rate, 10, 120) : 30;
}

/* FBX names the file's axes that point right, up and to the front, and its unit in centimetres. */
static sinew_status read_frame(fbx_reader *r, const fbx_object *settings) {
    static const char *const keys[][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    fbx_file *file = &r->file;
    affine frame = {0};
    /* A file that names only +Z as its up faces -Y, as 3ds Max does. */
    bool z_up = sn_fbx_scalar(file, settings, "UpAxis", 1) == 2;
    const double axes[] = {0, 1, z_up ? 1 : 2}, signs[] = {1, 1, z_up ? -1 : 1};
    for (int row = 0, taken = 0; row < 3; row++) {
        int axis = fbx_index(sn_fbx_scalar(file, settings, keys[row][0], axes[row]), 3);
        if (axis < 0 || taken >> axis & 1)
            return FBX_BAD(file, settings->record, "%s is not an axis of its own", keys[row][0]);
        taken |= 1 << axis;
        frame.m[row][axis] = sn_fbx_scalar(file, settings, keys[row][1], signs[row]) < 0 ? -1 : 1;
    }
    if (!sn_axes_make(&frame, sn_fbx_scalar(file, settings, "UnitScaleFactor", 1) / 100, &r->axes))
        return FBX_BAD(file, settings->record, "its unit of length is zero, negative or not finite");
    return SINEW_OK;
}

static sinew_status read_settings(fbx_reader *r) {
    const fbx_record *record = sn_fbx_child(&r->file.root, "GlobalSettings");
    record = record ? record : sn_fbx_child(sn_fbx_child(&r->file.root, "Objects"), "GlobalSettings");
    fbx_object settings = sn_fbx_lone_object(record ? record : &r->file.root);
    r->ticks_a_second = ticks_a_second(&r->file);
    r->frames_a_second = frames_a_second(&r->file, &settings);
    return read_frame(r, &settings);
}

static void cancel_unit(fbx_reader *r) {
    for (const fbx_node *node = r->nodes; node < r->nodes + r->node_count; node++)
        if (!node->parent && (node->geometry || sn_fbx_seek(node->object->sources, "Model", NULL)))
            sn_axes_cancel_unit(&r->axes, node->tracks[FBX_SCALING].rest.x);
}

static sinew_status read_scene(fbx_reader *r) {
    fbx_file *file = &r->file;
    SN_TRY(file->binary ? sn_fbx_parse_binary(file) : sn_fbx_parse_text(file));
    if (file->version < OLDEST_VERSION)
        return SN_FAIL(file->report, SINEW_ERROR_UNSUPPORTED,
                       "its header: this is FBX version %d, from before 2005; only 6000 and later are read",
                       file->version);
    SN_TRY(sn_fbx_read_objects(file, &r->scene));
    SN_TRY(read_settings(r));
    SN_TRY(sn_fbx_list_nodes(r));
    cancel_unit(r);
    SN_TRY(sn_fbx_list_clips(r));
    SN_TRY(sn_fbx_find_uneven_scales(r));
    SN_TRY(sn_fbx_add_nodes(r));
    SN_TRY(sn_fbx_add_meshes(r));
    SN_TRY(sn_fbx_add_clips(r));
    sn_fbx_warn_of_unread(r);
    sn_polygons_check_effort(r->effort, file->source, file->report);
    return file->pool->failed ? SN_NO_MEMORY(file->report) : SINEW_OK;
}

sinew_status sn_fbx_read(const sn_source *source, sinew_model *model, sinew_report *report) {
    fbx_reader r = {.file = {.source = source,
                             .report = report,
                             .pool = source->scratch,
                             .binary = strncmp((const char *)source->bytes, "Kaydara FBX Binary", 18) == 0,
                             .allowance = sn_allowance_of(source)},
                    .model = model,
                    .skins = {source, model, &r.file.allowance, report, NULL},
                    .images = json_object(),
                    .default_material = -1,
                    .effort = sn_polygons_effort(source)};
    sinew_status status = r.images ? read_scene(&r) : SN_NO_MEMORY(report);
    json_decref(r.images);
    json_decref(r.videos);
    return status;
}
