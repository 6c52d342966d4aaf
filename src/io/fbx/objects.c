#include "io/fbx/objects.h"

#include <stdlib.h>

#include "base/strings.h"

/* A type's defaults are searched for each of its objects. No real template comes near either figure. */
enum { MOST_TEMPLATES = 64, MOST_TEMPLATE_BYTES = 32 << 10, MOST_OBJECTS = 4 * SN_MOST_ELEMENTS };

/* "Class::Name" in a text, and "Name\0\1Class" in a binary file. */
static sn_span without_class(sn_span text) {
    const char *mark = sn_find_bytes(text.at, sn_span_size(text), (const char[]){0, 1}, 2);
    if (mark)
        return (sn_span){text.at, mark};
    mark = sn_find_bytes(text.at, sn_span_size(text), "::", 2);
    return (sn_span){mark ? mark + 2 : text.at, text.end};
}

/* A name stands for its FNV-1a hash, and the scene's for 0, which is the root's id in FBX 7. */
static uint64_t id_of(fbx_value value) {
    static const char root[] = "Scene\0\1Model";
    if (value.is_whole)
        return (uint64_t)value.whole;
    if (sn_spans_match(value.text, sn_span_of("Model::Scene")) ||
        sn_spans_match(value.text, (sn_span){root, root + sizeof root - 1}))
        return 0;
    uint64_t hash = 0xcbf29ce484222325u;
    for (const char *at = value.text.at; at < value.text.end; at++)
        hash = (hash ^ (uint8_t)*at) * 0x100000001b3u;
    return hash;
}

char *sn_fbx_string(const fbx_file *file, sn_span text) {
    static const char *const escapes[] = {"&quot;", "&cr;", "&lf;"}, meanings[] = "\"\r\n";
    char *copy = sn_span_copy(file->pool, text), *to = copy;
    for (const char *from = copy; copy && !file->binary && (*to = *from); from++, to++)
        for (int i = 0; *to == '&' && i < SN_COUNT(escapes); i++)
            if (!strncmp(from, escapes[i], strlen(escapes[i]))) {
                *to = meanings[i];
                from += strlen(escapes[i]) - 1;
            }
    return copy;
}

static const fbx_record *properties_of(const fbx_record *record) {
    const fbx_record *found = sn_fbx_child(record, "Properties70");
    return found ? found : sn_fbx_child(record, "Properties60");
}

fbx_object sn_fbx_lone_object(const fbx_record *record) {
    return (fbx_object){record, properties_of(record), .name = sn_span_of(""), .subtype = sn_span_of("")};
}

typedef struct type_defaults {
    sn_span type;
    const fbx_record *properties;
} type_defaults;

static size_t value_bytes(const fbx_record *list) {
    size_t bytes = 0;
    for (const fbx_record *record = list ? list->first : NULL; record; record = record->next)
        bytes += sizeof *record + sn_span_size(record->values);
    return bytes;
}

static int list_defaults(const fbx_file *file, type_defaults *all) {
    int count = 0;
    for (const fbx_record *type = sn_fbx_child(sn_fbx_child(&file->root, "Definitions"), "ObjectType");
         type && count < MOST_TEMPLATES; type = sn_fbx_find(type->next, "ObjectType")) {
        const fbx_record *properties = properties_of(sn_fbx_child(type, "PropertyTemplate"));
        all[count++] = (type_defaults){sn_fbx_value(file, type, 0).text,
                                       value_bytes(properties) <= MOST_TEMPLATE_BYTES ? properties : NULL};
    }
    return count;
}

/* FBX 7 gives an id, a name and a subtype. FBX 6 has no id. */
static fbx_object read_object(const fbx_file *file, const fbx_record *record) {
    fbx_object object = sn_fbx_lone_object(record);
    sn_span values = record->values;
    fbx_value first = fbx_take(file, &values);
    object.id = id_of(first);
    object.name = without_class(first.kind == FBX_TEXT ? first.text : fbx_take(file, &values).text);
    object.subtype = fbx_take(file, &values).text;
    return object;
}

/* Of two with one id, the earlier is found. */
static int compare_ids(const void *a, const void *b) {
    const fbx_object *x = *(fbx_object *const *)a, *y = *(fbx_object *const *)b;
    return x->id != y->id ? (x->id > y->id) - (x->id < y->id) : (x > y) - (x < y);
}

fbx_object *sn_fbx_find_object(const fbx_scene *scene, fbx_value id) {
    uint64_t wanted = id_of(id);
    int low = 0;
    for (int high = scene->count; low < high;) {
        int middle = (low + high) / 2;
        if (scene->by_id[middle]->id < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return id.kind != FBX_END && low < scene->count && scene->by_id[low]->id == wanted ? scene->by_id[low] : NULL;
}

static void reverse(fbx_link **list) {
    fbx_link *done = NULL;
    for (fbx_link *link = *list, *next; link; done = link, link = next) {
        next = link->next;
        link->next = done;
    }
    *list = done;
}

static size_t count_children(const fbx_record *record) {
    size_t count = 0;
    for (const fbx_record *child = record->first; child; child = child->next)
        count++;
    return count;
}

/* "OO" joins two objects, and "OP" an object to another's property. One that leads nowhere is passed over: exporters
 * leave such where they filter a scene. */
static sinew_status connect(fbx_file *file, const fbx_record *connections, fbx_scene *scene) {
    fbx_link *spare = SN_NEW(file->pool, fbx_link, 2 * count_children(connections));
    if (!spare)
        return SN_NO_MEMORY(file->report);
    for (const fbx_record *record = connections->first; record; record = record->next) {
        sn_span values = record->values, kind = fbx_take(file, &values).text;
        fbx_object *source = sn_fbx_find_object(scene, fbx_take(file, &values));
        fbx_object *target = sn_fbx_find_object(scene, fbx_take(file, &values));
        if (!source || !target || (!sn_span_is(kind, "OO") && !sn_span_is(kind, "OP")))
            continue;
        sn_span property = fbx_take(file, &values).text;
        spare[0] = (fbx_link){source, property, target->sources};
        target->sources = &spare[0];
        spare[1] = (fbx_link){target, property, source->targets};
        source->targets = &spare[1];
        spare += 2;
    }
    for (int i = 0; i < scene->count; i++) {
        reverse(&scene->objects[i].sources);
        reverse(&scene->objects[i].targets);
    }
    return SINEW_OK;
}

sinew_status sn_fbx_read_objects(fbx_file *file, fbx_scene *scene) {
    const fbx_record *objects = sn_fbx_child(&file->root, "Objects");
    const fbx_record *connections = sn_fbx_child(&file->root, "Connections");
    if (!objects || !connections)
        return FBX_BAD(file, &file->root, "the file is cut short, or is no FBX: it has no %s",
                       objects ? "Connections" : "Objects");
    size_t count = count_children(objects) + 1;
    if (count > MOST_OBJECTS)
        return FBX_FAIL(file, SINEW_ERROR_LIMIT, objects->place, "there are more objects than the limit of %d",
                        MOST_OBJECTS);
    SN_TRY(sn_fbx_spend(file, objects, (double)(count * sizeof(fbx_object))));
    *scene = (fbx_scene){SN_NEW(file->pool, fbx_object, count), SN_NEW(file->pool, fbx_object *, count), 1};
    if (!scene->objects || !scene->by_id)
        return SN_NO_MEMORY(file->report);

    type_defaults defaults[MOST_TEMPLATES];
    int default_count = list_defaults(file, defaults);
    scene->objects[0] = sn_fbx_lone_object(objects);
    for (const fbx_record *record = objects->first; record; record = record->next) {
        fbx_object *object = &scene->objects[scene->count++];
        *object = read_object(file, record);
        for (int i = 0; i < default_count && !object->defaults; i++)
            object->defaults = sn_spans_match(defaults[i].type, record->name) ? defaults[i].properties : NULL;
    }
    for (int i = 0; i < scene->count; i++)
        scene->by_id[i] = &scene->objects[i];
    qsort(scene->by_id, count, sizeof(fbx_object *), compare_ids);
    return connect(file, connections, scene);
}

bool sn_fbx_is(const fbx_object *object, const char *type, const char *subtype) {
    return sn_span_is(object->record->name, type) && (!subtype || sn_span_is(object->subtype, subtype));
}

const fbx_link *sn_fbx_seek(const fbx_link *link, const char *type, const char *subtype) {
    while (link && !sn_fbx_is(link->object, type, subtype))
        link = link->next;
    return link;
}

double sn_fbx_search_bytes(const fbx_object *object) {
    double bytes = 4.0 * (double)sn_span_size(object->name) +
                   (double)(count_children(object->record) * sizeof(fbx_record)) +
                   (double)value_bytes(object->properties);
    for (const fbx_link *link = object->sources; link; link = link->next)
        bytes += sizeof *link;
    return bytes;
}

static const fbx_record *find_property(const fbx_file *file, const fbx_record *list, const char *name) {
    const fbx_record *property = list ? list->first : NULL;
    for (; property; property = property->next)
        if (sn_span_is(sn_fbx_value(file, property, 0).text, name))
            return property;
    return NULL;
}

bool sn_fbx_property(const fbx_file *file, const fbx_object *object, const char *name, double *numbers, int count) {
    const fbx_record *property = find_property(file, object->properties, name);
    property = property ? property : find_property(file, object->defaults, name);
    if (!property)
        return false;
    /* Its name, its type and its flags come first, and are all text. */
    sn_span values = property->values;
    fbx_value value = fbx_take(file, &values);
    while (value.kind == FBX_TEXT)
        value = fbx_take(file, &values);
    for (int i = 0; i < count && (value.kind == FBX_NUMBER || value.kind == FBX_LETTER); i++) {
        numbers[i] = value.number;
        value = fbx_take(file, &values);
    }
    return true;
}

sn_span sn_fbx_string_property(const fbx_file *file, const fbx_object *object, const char *name) {
    return sn_fbx_value(file, find_property(file, object->properties, name), file->version < 7000 ? 3 : 4).text;
}

double sn_fbx_scalar(const fbx_file *file, const fbx_object *object, const char *name, double fallback) {
    sn_fbx_property(file, object, name, &fallback, 1);
    return fallback;
}

dvec3 sn_fbx_vector(const fbx_file *file, const fbx_object *object, const char *name, dvec3 fallback) {
    double numbers[3] = {fallback.x, fallback.y, fallback.z};
    sn_fbx_property(file, object, name, numbers, 3);
    return d3_load(numbers);
}
