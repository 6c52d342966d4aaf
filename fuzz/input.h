/* What a target is given, and the checks that targets share. */
#ifndef SINEW_FUZZ_INPUT_H
#define SINEW_FUZZ_INPUT_H

#include <sinew/sinew.h>

#include "base/pool.h"

typedef struct input {
    const char *target;
    uint8_t *bytes; /* A copy, with a NUL after it. */
    size_t size;
    sn_pool *pool;
    sinew_report *report;
} input;

/* In a folder of this run's own, which is all that a model may refer to. Valid until the next call. */
const char *path_of(const char *extension);
/* Writes the input there. */
const char *as_file(const input *in, const char *extension);
/* Aborts unless it held. */
void insist(const input *in, bool held, const char *what);
/* Saves the model as GLB, and insists that what was written can be read. */
void write_and_reread(const input *in, const sinew_model *model);

#endif
