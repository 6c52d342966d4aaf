/* WebAssembly cannot start sinew-import, so the module's host decodes in its place. */
#include "io/importer.h"

/* Why the host has no answer. */
enum { DECODER_ABSENT = 0, DATA_DAMAGED = 1 };

/* The answer lasts until the host's call into the module ends. Without one, *byte_count tells why. */
__attribute__((import_module("host"), import_name("decodeDraco"))) const void *
sn_host_decode_draco(const void *request, size_t size, size_t *byte_count);

sinew_status sn_run_importer(const sn_source *source, const void *input, size_t size, sn_bytes *answer,
                             sinew_report *report) {
    size_t count = 0;
    const void *decoded = sn_host_decode_draco(input, size, &count);
    if (!decoded && count == DECODER_ABSENT)
        return SN_FAIL(report, SINEW_ERROR_UNSUPPORTED, "it is compressed with Draco, so load needs the option draco");
    if (!decoded)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its Draco data is damaged, or too large to decode");
    *answer = (sn_bytes){.data = sn_pool_copy(source->scratch, decoded, count, 1), .size = count};
    return answer->data ? SINEW_OK : SN_NO_MEMORY(report);
}
