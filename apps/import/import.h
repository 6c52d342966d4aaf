/* sinew-import runs Draco's decoder, which may crash on a bad file. src/io/importer.h describes how the library talks
 * to it.
 *
 * The process lives for one file, so an error ends it and its memory is never released piece by piece. */
#ifndef SINEW_IMPORT_H
#define SINEW_IMPORT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

void import_fail(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));
void import_out_of_memory(void) __attribute__((noreturn));

/* Writes the answer to standard output. */
void import_draco(const char *bytes, size_t size);

#ifdef __cplusplus
}
#endif
#endif
