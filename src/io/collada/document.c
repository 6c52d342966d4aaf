#include "io/collada/document.h"

#include <stdio.h>

#include "base/strings.h"
#include "io/mesh/polygons.h"

enum { MOST_ELEMENTS = 6000000, MOST_KEY_BYTES = 1024 };

void sn_dae_place_error(const dae_document *d, const sn_xml *element) {
    sn_report_prefix(d->report, "line %d: <%.60s>", element->line, element->text);
}

sinew_status sn_dae_placed(const dae_document *d, const sn_xml *element, sinew_status status) {
    if (status != SINEW_OK)
        sn_dae_place_error(d, element);
    return status;
}

sinew_status sn_dae_spend(dae_document *d, const sn_xml *element, double bytes) {
    return sn_dae_placed(d, element, sn_spend(&d->allowance, bytes, d->report));
}

sinew_status sn_dae_visit(dae_document *d, const sn_xml *element) {
    double bytes = 0;
    for (const sn_xml *child = element ? element->first : NULL; child; child = child->next)
        bytes += (double)(sizeof *child + 4 * sn_xml_tag_size(child));
    return element ? sn_dae_spend(d, element, bytes) : SINEW_OK;
}

/* Exporters give one id to things of different kinds. A very long id counts by its start. */
static void make_key(char *key, const char *name, const char *id) {
    int size = snprintf(key, MOST_KEY_BYTES, "%.60s", name);
    for (char *at = key; *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at + 32 : *at);
    snprintf(key + size, MOST_KEY_BYTES - (size_t)size, " %.900s", id);
}

sinew_status sn_dae_open(dae_document *d) {
    enum { DEPTH = SN_MOST_DEPTH + 16 };
    static const sn_xml_options options = {DEPTH, DEPTH, MOST_ELEMENTS, SN_MOST_FILE_BYTES, true};
    SN_TRY(sn_xml_parse(d->source->bytes, d->source->size, &options, d->pool, &d->root, d->report));
    if (!sn_same_word(d->root->text, "COLLADA"))
        return DAE_BAD(d, d->root, "this XML is no COLLADA");
    if (!(d->ids = json_object()))
        return SN_NO_MEMORY(d->report);
    for (sn_xml *element = d->root; element; element = sn_xml_walk(element, d->root)) {
        const char *id = sn_xml_attribute(element, "id");
        char key[MOST_KEY_BYTES];
        if (id)
            make_key(key, element->text, id);
        if (!id || json_object_get(d->ids, key))
            continue;
        size_t place = json_object_size(d->ids);
        if (!sn_pool_reserve(d->pool, &d->identified, place + 1, sizeof(sn_xml *)) ||
            json_object_set_new_nocheck(d->ids, key, json_integer((json_int_t)place)) != 0)
            return SN_NO_MEMORY(d->report);
        d->identified[place] = element;
    }
    return SINEW_OK;
}

static sn_xml *find_id(const dae_document *d, const char *name, const char *id) {
    char key[MOST_KEY_BYTES];
    make_key(key, name, id);
    const json_t *place = json_object_get(d->ids, key);
    return place ? d->identified[json_integer_value(place)] : NULL;
}

sn_xml *sn_dae_find(const dae_document *d, const char *name, const char *url) {
    if (!url)
        return NULL;
    url += *url == '#';
    sn_xml *found = find_id(d, name, url);
    if (found || sn_length_up_to(url, MOST_KEY_BYTES) == MOST_KEY_BYTES || !strchr(url, '%'))
        return found;
    char *decoded = sn_uri_decode(d->pool, url);
    found = decoded ? find_id(d, name, decoded) : NULL;
    sn_pool_free(d->pool, decoded);
    return found;
}

sinew_status sn_dae_follow(const dae_document *d, const sn_xml *from, const char *attribute, const char *name,
                           sn_xml **found) {
    const char *url = sn_xml_attribute(from, attribute);
    if ((*found = sn_dae_find(d, name, url)))
        return SINEW_OK;
    return d->pool->failed ? SN_NO_MEMORY(d->report)
                           : DAE_BAD(d, from, "the file has no <%s> \"%.100s\"", name, url ? url : "");
}

const char *sn_dae_name(const sn_xml *element) {
    const char *name = sn_xml_attribute(element, "name");
    return name && *name ? name : sn_xml_attribute(element, "id");
}

bool sn_dae_says(const sn_xml *element, const char *attribute, const char *value) {
    const char *text = sn_xml_attribute(element, attribute);
    return text && sn_same_word(text, value);
}

int sn_dae_count(const sn_xml *element, const char *attribute, int fallback) {
    double number = sn_dae_number(element, attribute, -1);
    return number >= 0 && number == floor(number) ? (int)fmin(number, INT32_MAX - 1) : fallback;
}

double sn_dae_number(const sn_xml *element, const char *attribute, double fallback) {
    const char *text = sn_xml_attribute(element, attribute);
    sn_span span = sn_span_trim(sn_span_of(text ? text : ""));
    double number;
    char point = memchr(span.at, ',', sn_span_size(span)) ? ',' : '.';
    return sn_parse_double(span.at, span.end, point, &number) == span.end ? number : fallback;
}

/* A word that is no number, such as "-1.#IND", counts as NaN. */
int sn_dae_floats(const sn_xml *element, float *numbers, int most) {
    sn_span text = sn_span_of(element ? element->content : "");
    int count = 0;
    while ((count += sn_take_floats(&text, numbers + count, most - count)) < most && sn_skip_spaces(&text)) {
        sn_take_word(&text);
        numbers[count++] = NAN;
    }
    return count;
}

static sinew_status count_words(dae_document *d, const sn_xml *element, int *count) {
    size_t words = 0, size = 0;
    for (const char *at = element->content; *at; at++, size++)
        words += !sn_is_space(*at) && sn_is_space(at[1]);
    if (words > SN_MOST_INDICES)
        return DAE_FAIL(d, SINEW_ERROR_LIMIT, element, "it is longer than the limit of %d", SN_MOST_INDICES);
    *count = (int)words;
    return sn_dae_spend(d, element, (double)(size + words * sizeof(int)));
}

sinew_status sn_dae_integers(dae_document *d, const sn_xml *element, sn_pool *pool, int **numbers, int *count) {
    *count = 0;
    if (element)
        SN_TRY(count_words(d, element, count));
    if (!(*numbers = SN_NEW(pool, int, *count)))
        return SN_NO_MEMORY(d->report);
    sn_span text = sn_span_of(element ? element->content : "");
    for (int i = 0; element && i < *count; i++) {
        int64_t number;
        if (!sn_take_integer(&text, &number) || number < -1 || number > INT32_MAX)
            return DAE_BAD(d, element, "value %d is not an index or a count", i + 1);
        (*numbers)[i] = (int)number;
    }
    return SINEW_OK;
}

sn_xml *sn_dae_input(const sn_xml *parent, const char *semantic) {
    DAE_EACH (input, parent, "input")
        if (sn_dae_says(input, "semantic", semantic))
            return input;
    return NULL;
}

static sinew_status read_array(dae_document *d, const sn_xml *array, dae_source *source) {
    SN_TRY(count_words(d, array, &source->count));
    if (source->count < sn_dae_count(array, "count", 0))
        return DAE_BAD(d, array, "it promises %d values, and has %d", sn_dae_count(array, "count", 0), source->count);
    if (sn_same_word(array->text, "float_array") || sn_same_word(array->text, "int_array")) {
        float *numbers = SN_RAW(d->pool, float, source->count);
        if (!(source->numbers = numbers))
            return SN_NO_MEMORY(d->report);
        sn_dae_floats(array, numbers, source->count);
        return SINEW_OK;
    }
    source->are_ids = sn_same_word(array->text, "IDREF_array");
    char *text = sn_pool_string(d->pool, array->content);
    if (!text || !(source->names = SN_RAW(d->pool, const char *, source->count)))
        return SN_NO_MEMORY(d->report);
    sn_span rest = sn_span_of(text);
    for (int i = 0; i < source->count; i++) {
        sn_span word = sn_take_word(&rest);
        source->names[i] = word.at;
        text[word.end - text] = '\0';
    }
    return SINEW_OK;
}

/* The source's count is that of the whole items that the array has, where the accessor claims more. */
static sinew_status read_source(dae_document *d, const sn_xml *element, dae_source *source) {
    static const char *const kinds[] = {"float_array", "Name_array", "IDREF_array", "SIDREF_array", "int_array"};
    const sn_xml *accessor = sn_xml_child(sn_xml_child(element, "technique_common"), "accessor"), *array = NULL;
    for (int i = 0; i < 2 * SN_COUNT(kinds) && !array; i++)
        array = i < SN_COUNT(kinds) ? sn_xml_child(element, kinds[i])
                                    : sn_dae_find(d, kinds[i - SN_COUNT(kinds)], sn_xml_attribute(accessor, "source"));
    if (!array)
        return DAE_BAD(d, element, "it has no array of numbers or names");
    SN_TRY(read_array(d, array, source));
    int offset = mini(sn_dae_count(accessor, "offset", 0), source->count);
    source->text = array->content;
    source->offset = offset;
    source->stride = maxi(sn_dae_count(accessor, "stride", 1), 1);
    source->count = mini(sn_dae_count(accessor, "count", INT32_MAX), (source->count - offset) / source->stride);
    if (source->numbers)
        source->numbers += offset;
    else
        source->names += offset;
    return SINEW_OK;
}

/* Some exporters give the sources of every mesh the same ids, so those beside the input come first. */
static sn_xml *find_nearby(const sn_xml *input) {
    enum { MOST_LOOKS = 16 };
    const char *url = sn_xml_attribute(input, "source");
    const sn_xml *holder = input->parent ? input->parent->parent : NULL;
    sn_xml *near = holder && url ? holder->first : NULL;
    for (int looks = 0; near && looks < MOST_LOOKS; near = near->next, looks++) {
        const char *id = sn_xml_attribute(near, "id");
        if (id && !strcmp(id, url + (*url == '#')) && sn_same_word(near->text, "source"))
            return near;
    }
    return NULL;
}

sinew_status sn_dae_source(dae_document *d, const sn_xml *input, int width, const dae_source **source) {
    sn_xml *element = find_nearby(input);
    if (!element)
        SN_TRY(sn_dae_follow(d, input, "source", "source", &element));
    if (!element->made) {
        if (!(element->made = SN_NEW(d->pool, dae_source, 1)))
            return SN_NO_MEMORY(d->report);
        SN_TRY(read_source(d, element, element->made));
    }
    const dae_source *found = *source = element->made;
    if (width == 0 ? !found->names : !found->numbers)
        return DAE_BAD(d, input, "its source holds %s", width ? "names, not numbers" : "numbers, not names");
    if (found->count > 0 && found->stride < width)
        return DAE_BAD(d, input, "its source has a stride of %d, where %d numbers are needed", found->stride, width);
    return SINEW_OK;
}

sinew_status sn_dae_optional_source(dae_document *d, const sn_xml *parent, const char *semantic, int width,
                                    const dae_source **source) {
    const sn_xml *input = sn_dae_input(parent, semantic);
    *source = NULL;
    return sn_dae_find(d, "source", sn_xml_attribute(input, "source")) ? sn_dae_source(d, input, width, source)
                                                                       : SINEW_OK;
}

sinew_status sn_dae_needed_source(dae_document *d, const sn_xml *parent, const char *semantic, int width,
                                  const dae_source **source) {
    const sn_xml *input = sn_dae_input(parent, semantic);
    return input ? sn_dae_source(d, input, width, source) : DAE_BAD(d, parent, "it has no input %s", semantic);
}

int sn_dae_index_stride(const sn_xml *parent) {
    int stride = 1;
    DAE_EACH (input, parent, "input")
        stride = maxi(stride, sn_dae_count(input, "offset", 0) + 1);
    return stride;
}
