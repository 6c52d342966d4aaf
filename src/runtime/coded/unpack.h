/* Reading a pack's compressed clips. docs/pack-format.md has both versions. */
#ifndef SN_RUNTIME_CODED_UNPACK_H
#define SN_RUNTIME_CODED_UNPACK_H

#include "base/report.h"
#include "runtime/bytes.h"
#include "runtime/clip.h"

enum { SN_WIDTH_BITS = 5 }; /* Of a width in the stream of integers. */

/* Reads and checks the tracks of a section of that version, into the reader's pool. */
sinew_status sn_unpack_coded(sn_reader *in, uint32_t version, const sinew_skeleton *skeleton, sn_coded_tracks *tracks,
                             sinew_report *report);

/* unpack_midpoints.c. Reads what follows the timeline in version 1, which `tracks` has already. Its slots and steps are
 * left for the caller to check. */
sinew_status sn_unpack_midpoints(sn_reader *in, sn_coded_tracks *tracks, sinew_report *report);

/* Makes the arrays for counts that came from a file, unless they are beyond what compression writes. */
sinew_status sn_unpack_allocate(sn_coded_tracks *tracks, sn_pool *pool, sinew_report *report);
/* Reads a list of bytes, and leaves the room after it that get_number touches. NULL if that fails. */
const uint8_t *sn_read_number_bytes(sn_reader *in, size_t *count);

#endif
