/* JSON text to and from Jansson's values. */
#ifndef SN_IO_JSON_H
#define SN_IO_JSON_H

#include "io/output.h"
#include "model/json.h"

/* The caller owns *root. Takes what sn_text_open takes; the error gives line and column, but no path. */
sinew_status sn_json_parse(const void *bytes, size_t size, sn_pool *scratch, json_t **root, sinew_report *report);
/* The same, with the path that its warnings name. */
sinew_status sn_json_parse_file(const char *path, const void *bytes, size_t size, sn_pool *scratch, json_t **root,
                                sinew_report *report);
/* The same for a file that people edit, where a key that comes twice is a mistake. */
sinew_status sn_json_parse_unique(const void *bytes, size_t size, sn_pool *scratch, json_t **root,
                                  sinew_report *report);
/* sn_json_parse from a file, whose path the error names. */
sinew_status sn_json_load(const char *path, const sinew_load_options *options, sn_pool *scratch, json_t **root,
                          sinew_report *report);

/* The text, in `pool`, or NULL when out of memory. Numbers get their shortest exact form. Indented text keeps an array
 * of plain values on one line. */
char *sn_json_print(const json_t *value, bool indented, sn_pool *pool, size_t *size);
/* Writes indented text, whole or not at all. */
sinew_status sn_json_save(const json_t *value, const char *path, sn_pool *scratch, sinew_report *report);

/* An array of numbers that print as briefly as floats do; NULL when out of memory, or where one is not finite. */
json_t *sn_json_floats(const float *values, int count);

#endif
