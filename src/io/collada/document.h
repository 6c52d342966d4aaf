/* A COLLADA file's elements by their ids, and the arrays of numbers and names that all else is made of. */
#ifndef SN_IO_COLLADA_DOCUMENT_H
#define SN_IO_COLLADA_DOCUMENT_H

#include <jansson.h>

#include "io/allowance.h"
#include "io/dropped.h"
#include "io/xml.h"

typedef struct dae_document {
    const sn_source *source;
    sinew_report *report;
    sn_pool *pool; /* The source's scratch memory. */
    sn_xml *root, **identified;
    json_t *ids; /* From an element's name, a space and its id, to its place among `identified`. */
    size_t allowance;
    sn_dropped dropped, dropped_settings; /* Of the scene, and of its materials. */
    int second_uv_set;                    /* The number that the mesh in hand gives its second set of UVs; or -1. */
} dae_document;

/* A <source>: `count` items, each `stride` numbers or names after the last. */
typedef struct dae_source {
    const float *numbers; /* They may be NaN. NULL in a source of names. */
    const char **names;
    bool are_ids; /* The names are an IDREF_array's. */
    int count, stride;
    const char *text; /* Of the array, whose first `offset` words are not the source's. */
    int offset;
} dae_source;

#define DAE_FAIL(document, status, element, ...) \
    (sn_report_set_error((document)->report, __VA_ARGS__), sn_dae_place_error(document, element), (status))
#define DAE_BAD(document, element, ...) DAE_FAIL(document, SINEW_ERROR_INPUT, element, __VA_ARGS__)
#define DAE_WARN(document, text) sn_warn_dropped((document)->report, "%s: " text, (document)->source->path)
/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared. */
#define DAE_EACH(child, parent, name) \
    for (sn_xml *child = sn_xml_child(parent, name); child; child = sn_xml_next(child))
/* NOLINTEND(bugprone-macro-parentheses) */

/* The caller releases document->ids. */
sinew_status sn_dae_open(dae_document *document);
/* Puts "line 7: <name>: " before the error. */
void sn_dae_place_error(const dae_document *document, const sn_xml *element);
/* Returns `status`, and places the error unless that is SINEW_OK. */
sinew_status sn_dae_placed(const dae_document *document, const sn_xml *element, sinew_status status);
sinew_status sn_dae_spend(dae_document *document, const sn_xml *element, double bytes);
/* Spends the worth of a look through the element's children, for what may come to it many times. */
sinew_status sn_dae_visit(dae_document *document, const sn_xml *element);

/* The element of that name whose id is `url`, with or without its "#". NULL where there is none, or for NULL. */
sn_xml *sn_dae_find(const dae_document *document, const char *name, const char *url);
/* The same for the URL in an attribute, where its absence is an error. */
sinew_status sn_dae_follow(const dae_document *document, const sn_xml *from, const char *attribute, const char *name,
                           sn_xml **found);
/* An element's name, or else its id; or NULL. */
const char *sn_dae_name(const sn_xml *element);
/* Whether the attribute has this value, in any letter case. */
bool sn_dae_says(const sn_xml *element, const char *attribute, const char *value);
/* An attribute that is a whole number, not negative; otherwise `fallback`. */
int sn_dae_count(const sn_xml *element, const char *attribute, int fallback);
/* An attribute that is a finite number; otherwise `fallback`. */
double sn_dae_number(const sn_xml *element, const char *attribute, double fallback);

/* Reads up to `most` numbers of an element's content, and returns how many. Takes NULL. */
int sn_dae_floats(const sn_xml *element, float *numbers, int most);
/* All the whole numbers of its content, in `pool`. Takes NULL. */
sinew_status sn_dae_integers(dae_document *document, const sn_xml *element, sn_pool *pool, int **numbers, int *count);

/* The first <input> of that semantic among an element's children; or NULL. */
sn_xml *sn_dae_input(const sn_xml *parent, const char *semantic);
/* What an <input> refers to: with a `width`, items of at least that many numbers, and with 0, names. The source lasts
 * as long as the document. */
sinew_status sn_dae_source(dae_document *document, const sn_xml *input, int width, const dae_source **source);
/* The same for an input that may be absent, or lead nowhere; *source is then NULL. */
sinew_status sn_dae_optional_source(dae_document *document, const sn_xml *parent, const char *semantic, int width,
                                    const dae_source **source);
/* The same for an input that must be there. */
sinew_status sn_dae_needed_source(dae_document *document, const sn_xml *parent, const char *semantic, int width,
                                  const dae_source **source);
/* How many indices each corner has: the largest offset of an element's inputs, plus one. */
int sn_dae_index_stride(const sn_xml *parent);

#endif
