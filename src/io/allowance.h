/* What a file may yet ask for, in bytes of decoded data or their worth in work. A reader spends it wherever sharing,
 * compression or sparseness could make much of little, so that time and memory stay in step with the file's size. */
#ifndef SN_IO_ALLOWANCE_H
#define SN_IO_ALLOWANCE_H

#include "io/format.h"

static inline size_t sn_allowance_of(const sn_source *source) {
    return SN_FREE_EXPANSION + SN_MOST_EXPANSION * source->size;
}

static inline sinew_status sn_spend(size_t *allowance, double bytes, sinew_report *report) {
    if (!(bytes <= (double)*allowance))
        return SN_FAIL(report, SINEW_ERROR_LIMIT,
                       "the data would expand past the limit of %d MiB plus %d times its size", SN_FREE_EXPANSION >> 20,
                       SN_MOST_EXPANSION);
    *allowance -= (size_t)bytes;
    return SINEW_OK;
}

#endif
