/* Writing binary FBX 7.4: its header and settings, the order of the rest, and what the objects have in common. */
#include "io/fbx/writer.h"
#include "model/events.h"
#include "model/json.h"
#include "model/timing.h"

#define LONGEST_CLIP 1e8f /* Seconds. Twice as many overflow FBX's 64-bit clock. */
#define LOST_EXTRAS "glTF's extras, which are left out"

static const char *const TYPE_NAMES[FBX_TYPE_COUNT] = {
    "Model", "NodeAttribute",  "Geometry",       "Material",           "Texture",       "Video", "Deformer",
    "Pose",  "AnimationStack", "AnimationLayer", "AnimationCurveNode", "AnimationCurve"};

int64_t sn_fbx_open_object(fbx_writer *w, fbx_type type, const char *name, const char *kind, const char *subtype) {
    w->type_counts[type]++;
    sn_fbx_open(w->out, TYPE_NAMES[type], "LNS", ++w->last_id, name ? name : "", kind ? kind : TYPE_NAMES[type],
                subtype);
    return w->last_id;
}

void sn_fbx_connect(fbx_writer *w, int64_t child, int64_t parent, const char *property) {
    if (w->out->status == SINEW_OK && SN_RESERVE(w->pool, w->connections, w->connection_count + 1))
        w->connections[w->connection_count++] = (fbx_connection){child, parent, property};
}

const char *sn_fbx_unique_name(fbx_writer *w, json_t *taken, const char *wanted, const char *fallback, int index) {
    const char *stem = wanted && *wanted ? wanted : sn_format(w->pool, "%s%d", fallback, index);
    const char *name = stem;
    /* Each name remembers the last number that it was given, so that many namesakes take linear time. */
    json_t *uses = stem ? json_object_get(taken, stem) : NULL;
    while (name && json_object_get(taken, name)) {
        json_integer_set(uses, json_integer_value(uses) + 1);
        name = sn_format(w->pool, "%s_%d", stem, (int)json_integer_value(uses));
    }
    if (name != stem && stem == wanted)
        sn_warn_repaired(w->report, "%s: engines tell nodes and takes apart by name, so repeated names get a number",
                         w->path);
    if (name && json_object_set_new_nocheck(taken, name, json_integer(1)) == 0)
        return name;
    w->pool->failed = true;
    return NULL;
}

void sn_fbx_put_integer(fbx_writer *w, const char *name, const char *type, int value) {
    sn_fbx_put(w->out, "P", "SSSSI", name, type, strcmp(type, "int") == 0 ? "Integer" : "", "", value);
}

void sn_fbx_put_number(fbx_writer *w, const char *name, double value) {
    sn_fbx_put(w->out, "P", "SSSSD", name, "Number", "", "A", value);
}

void sn_fbx_put_vector(fbx_writer *w, const char *name, const char *type, dvec3 value) {
    bool fixed = strcmp(type, "Vector3D") == 0;
    sn_fbx_put(w->out, "P", "SSSSDDD", name, type, fixed ? "Vector" : "", fixed ? "" : "A", value.x, value.y, value.z);
}

void sn_fbx_put_time(fbx_writer *w, const char *name, int64_t ticks) {
    sn_fbx_put(w->out, "P", "SSSSL", name, "KTime", "Time", "", ticks);
}

static void write_header(fbx_writer *w, const char *creator) {
    static const struct {
        const char *name;
        int value;
    } stamp[] = {{"Version", 1000}, {"Year", 1970}, {"Month", 1},  {"Day", 1},
                 {"Hour", 10},      {"Minute", 0},  {"Second", 0}, {"Millisecond", 0}};
    fbx_encoder *out = w->out;
    sn_fbx_put_magic(out);
    sn_fbx_open(out, "FBXHeaderExtension", "");
    sn_fbx_put(out, "FBXHeaderVersion", "I", 1003);
    sn_fbx_put(out, "FBXVersion", "I", FBX_WRITTEN_VERSION);
    sn_fbx_put(out, "EncryptionType", "I", 0);
    sn_fbx_open(out, "CreationTimeStamp", "");
    for (int i = 0; i < SN_COUNT(stamp); i++)
        sn_fbx_put(out, stamp[i].name, "I", stamp[i].value);
    sn_fbx_close(out);
    sn_fbx_put(out, "Creator", "S", creator);
    sn_fbx_close(out);
    sn_fbx_put_stamp(out);
    sn_fbx_put(out, "Creator", "S", creator);
}

/* Engines sample the takes at the file's one frame rate: the first clip's, where every engine knows that rate. */
static void write_frame_rate(fbx_writer *w) {
    static const struct {
        int mode;
        double rate;
    } modes[] = {{6, 30}, {11, 24}, {10, 25}, {5, 48}, {4, 50}, {3, 60}, {2, 100}, {1, 120}};
    const double same_rate = 0.05; /* Frames a second. */
    double rate = w->model->clip_count > 0 ? sn_clip_frame_rate(w->model->clips) : modes[0].rate;
    int chosen = 0;
    for (int i = 0; i < SN_COUNT(modes); i++)
        chosen = fabs(rate - modes[i].rate) < same_rate ? i : chosen;
    sn_fbx_put_integer(w, "TimeMode", "enum", modes[chosen].mode);
    sn_fbx_put(w->out, "P", "SSSSD", "CustomFrameRate", "double", "Number", "", modes[chosen].rate);
}

static void write_settings(fbx_writer *w) {
    static const struct {
        const char *axis, *sign;
        int index;
    } axes[] = {{"UpAxis", "UpAxisSign", 1},
                {"FrontAxis", "FrontAxisSign", 2},
                {"CoordAxis", "CoordAxisSign", 0},
                {"OriginalUpAxis", "OriginalUpAxisSign", 1}};
    sn_fbx_open(w->out, "GlobalSettings", "");
    sn_fbx_put(w->out, "Version", "I", 1000);
    sn_fbx_open(w->out, "Properties70", "");
    for (int i = 0; i < SN_COUNT(axes); i++) {
        sn_fbx_put_integer(w, axes[i].axis, "int", axes[i].index);
        sn_fbx_put_integer(w, axes[i].sign, "int", 1);
    }
    sn_fbx_put(w->out, "P", "SSSSD", "UnitScaleFactor", "double", "Number", "", 1.0);
    sn_fbx_put(w->out, "P", "SSSSD", "OriginalUnitScaleFactor", "double", "Number", "", 1.0);
    write_frame_rate(w);
    sn_fbx_put_time(w, "TimeSpanStart", 0);
    sn_fbx_put_time(w, "TimeSpanStop", w->model->clip_count ? sn_fbx_clip_ticks(w->model->clips) : (int64_t)FBX_TICKS);
    sn_fbx_close(w->out);
    sn_fbx_close(w->out);
}

static void write_document(fbx_writer *w) {
    fbx_encoder *out = w->out;
    sn_fbx_open(out, "Documents", "");
    sn_fbx_put(out, "Count", "I", 1);
    sn_fbx_open(out, "Document", "LSS", ++w->last_id, "", "Scene");
    sn_fbx_open(out, "Properties70", "");
    sn_fbx_put(out, "P", "SSSS", "SourceObject", "object", "", "");
    sn_fbx_put(out, "P", "SSSSS", "ActiveAnimStackName", "KString", "", "",
               w->model->clip_count > 0 ? w->clip_names[0] : "");
    sn_fbx_close(out);
    sn_fbx_put(out, "RootNode", "L", (int64_t)0);
    sn_fbx_close(out);
    sn_fbx_close(out);
    sn_fbx_open(out, "References", "");
    sn_fbx_close(out);
}

static size_t define_type(fbx_encoder *out, const char *name) {
    sn_fbx_open(out, "ObjectType", "S", name);
    size_t place = sn_fbx_put_count(out, "Count");
    sn_fbx_close(out);
    return place;
}

/* The definitions count the objects that follow them. */
static void write_objects(fbx_writer *w) {
    fbx_encoder *out = w->out;
    sn_fbx_open(out, "Definitions", "");
    sn_fbx_put(out, "Version", "I", 100);
    size_t total_place = sn_fbx_put_count(out, "Count");
    size_t places[FBX_TYPE_COUNT];
    sn_fbx_set_count(out, define_type(out, "GlobalSettings"), 1);
    for (int type = 0; type < FBX_TYPE_COUNT; type++)
        places[type] = define_type(out, TYPE_NAMES[type]);
    sn_fbx_close(out);

    sn_fbx_open(out, "Objects", "");
    sn_fbx_write_nodes(w);
    sn_fbx_write_meshes(w);
    sn_fbx_write_bind_pose(w);
    sn_fbx_write_clips(w);
    sn_fbx_close(out);

    int total = 1;
    for (int type = 0; type < FBX_TYPE_COUNT; type++) {
        sn_fbx_set_count(out, places[type], w->type_counts[type]);
        total += w->type_counts[type];
    }
    sn_fbx_set_count(out, total_place, total);
}

static void write_connections(fbx_writer *w) {
    sn_fbx_open(w->out, "Connections", "");
    for (int i = 0; i < w->connection_count; i++) {
        const fbx_connection *c = &w->connections[i];
        sn_fbx_put(w->out, "C", c->property ? "SLLS" : "SLL", c->property ? "OP" : "OO", c->child, c->parent,
                   c->property);
    }
    sn_fbx_close(w->out);
}

static void warn_of_extensions(fbx_writer *w, const sn_carried *carried) {
    const char *name;
    json_t *extension;
    json_object_foreach (carried_member(carried, "extensions"), name, extension)
        /* A helper's motion is in the clips, so it loses nothing that an engine would use. */
        if (strcmp(name, "SINEW_helper") != 0)
            sn_warn_dropped(w->report, "%s: FBX does not hold the glTF extension %s, which is left out", w->path, name);
}

static void warn_of_carried(fbx_writer *w, const sn_carried *carried) {
    warn_of_extensions(w, carried);
    if (carried_member(carried, "camera"))
        sn_warn_dropped(w->report, "%s: cameras are written as empty nodes", w->path);
    if (json_object_size(carried_member(carried, "extras")) > 0)
        FBX_LOSS(w, LOST_EXTRAS);
}

static void warn_of_losses(fbx_writer *w) {
    const sinew_model *model = w->model;
    warn_of_carried(w, model->carried);
    for (int i = 0; i < model->node_count; i++)
        warn_of_carried(w, model->nodes[i].carried);
    for (const sn_mesh *mesh = model->meshes; mesh != SN_PAST(model->meshes, model->mesh_count); mesh++) {
        warn_of_carried(w, mesh->carried);
        for (int p = 0; p < mesh->primitive_count; p++)
            warn_of_carried(w, mesh->primitives[p].carried);
    }
    for (int i = 0; i < model->skin_count; i++)
        warn_of_carried(w, model->skins[i].carried);
    for (const sn_animation *clip = model->clips; clip != SN_PAST(model->clips, model->clip_count); clip++) {
        warn_of_extensions(w, clip->carried);
        if (sn_clip_event_count(clip) > 0)
            FBX_LOSS(w, "the events of clips, such as footfalls, which are left out");
        if (json_object_size(carried_member(clip->carried, "extras")) > (sn_clip_has_events(clip) ? 1 : 0))
            FBX_LOSS(w, LOST_EXTRAS);
    }
}

sinew_status sn_fbx_write(const sinew_model *model, const sn_destination *to, sinew_report *report) {
    for (int i = 0; i < model->clip_count; i++)
        if (!(sn_clip_duration(&model->clips[i]) <= LONGEST_CLIP))
            return SN_FAIL(report, SINEW_ERROR_LIMIT, "clip %d is too long for FBX's clock", i);
    sn_pool *pool = to->scratch;
    fbx_encoder out = {.pool = pool};
    fbx_writer w = {.model = model, .path = to->out->path, .pool = pool, .report = report, .out = &out};
    w.material_ids = SN_NEW(pool, int64_t, sinew_model_material_count(model) + 1);
    w.video_ids = SN_NEW(pool, int64_t, model->image_count);
    const char *creator = sn_format(pool, "Sinew %s", sinew_version());
    if (pool->failed || !sn_frame_make(model, pool, &w.rest) || !sn_frame_bind(model, pool, &w.bind) ||
        !sn_fbx_place_nodes(&w) || !sn_fbx_name_clips(&w))
        return SN_NO_MEMORY(report);

    write_header(&w, creator);
    write_settings(&w);
    write_document(&w);
    write_objects(&w);
    write_connections(&w);
    sn_fbx_write_takes(&w);
    sn_fbx_put_footer(&out);
    warn_of_losses(&w);

    if (out.status == SINEW_ERROR_LIMIT)
        return SN_FAIL(report, out.status, "the FBX would be larger than the limit of %d MiB",
                       (int)(SN_MOST_FILE_BYTES >> 20));
    if (out.status == SINEW_ERROR_INPUT)
        return SN_FAIL(report, out.status, "the model holds a number that is NaN or infinite, or is so in centimetres");
    if (out.status != SINEW_OK || pool->failed)
        return SN_NO_MEMORY(report);
    sn_put_bytes(to->out, out.bytes, out.size);
    return SINEW_OK;
}
