/* An XML file as a tree. */
#ifndef SN_IO_XML_H
#define SN_IO_XML_H

#include "io/text.h"

typedef struct sn_xml {
    struct sn_xml *parent, *first, *last, *next;
    char *content; /* The text of an element without children, where it was asked for; never NULL. */
    void *made;    /* For a reader: what it has made of the element. */
    int line;
    char text[]; /* The name, then each attribute's name and value, a NUL after each and one more at the end. */
} sn_xml;

typedef struct sn_xml_options {
    int kept_depth; /* Elements below it are checked, and left out. */
    int most_depth, most_elements;
    size_t most_bytes;
    bool with_content;
} sn_xml_options;

/* Errors say "line 7: ...". */
sinew_status sn_xml_parse(const void *bytes, size_t size, const sn_xml_options *options, sn_pool *pool, sn_xml **root,
                          sinew_report *report);

/* These ignore letter case, take NULL, and give NULL where there is none. The first child of a name; */
sn_xml *sn_xml_child(const sn_xml *element, const char *name);
/* the next sibling of the same name; */
sn_xml *sn_xml_next(const sn_xml *element);
/* and an attribute's value. */
const char *sn_xml_attribute(const sn_xml *element, const char *name);

/* The element after `at` in the file's order, among those under `top`; or NULL. */
sn_xml *sn_xml_walk(const sn_xml *at, const sn_xml *top);
/* The bytes of its name and its attributes. */
size_t sn_xml_tag_size(const sn_xml *element);

#endif
