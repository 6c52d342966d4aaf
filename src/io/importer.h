/* Decoding through sinew-import, a program of its own, so that a decoder's crash is only an error.
 *
 * It is started as `sinew-import draco` with the input as its standard input, and answers on standard output. The input
 * is a run of streams, in 32-bit words: a number for messages, the stream's size, its bytes, a count of attributes, and
 * for each its Draco id, glTF component type and width. The answer has for each stream the counts of vertices and
 * indices, the 32-bit indices, and the attributes, packed and each padded to a word.
 * Its standard error has a line that begins with "error: " or "limit: ", or ends in "done" on success. */
#ifndef SN_IO_IMPORTER_H
#define SN_IO_IMPORTER_H

#include "io/format.h"

/* `answer` is in the source's scratch memory. */
sinew_status sn_run_importer(const sn_source *source, const void *input, size_t size, sn_bytes *answer,
                             sinew_report *report);

#endif
