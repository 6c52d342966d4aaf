#include "io/format.h"

#include <stdio.h>

#include "base/sized.h"
#include "io/far.h"
#include "io/file.h"
#include "io/text.h"
#include "runtime/pack.h"

typedef struct format {
    const char *extension, *signature;
    int traits;
    sn_read_fn *read;
    sn_write_fn *write;
} format;

#define BOTH(extension, signature, holds, reader, writer) \
    {extension, signature, (holds) | SINEW_FORMAT_READ | SINEW_FORMAT_WRITTEN, reader, writer},
#define READ(extension, signature, holds, reader) {extension, signature, (holds) | SINEW_FORMAT_READ, reader, NULL},
#define WRITE(extension, signature, holds, writer) {extension, signature, (holds) | SINEW_FORMAT_WRITTEN, NULL, writer},
static const format formats[] = {SN_EACH_FORMAT(BOTH, READ, WRITE)};

const char *sinew_format_extension(int index, int *traits) {
    bool known = index >= 0 && index < SN_COUNT(formats);
    if (traits)
        *traits = known ? formats[index].traits : 0;
    return known ? formats[index].extension : NULL;
}

static const format *by_extension(const char *extension) {
    for (int i = 0; i < SN_COUNT(formats); i++)
        if (sn_same_word(extension, formats[i].extension))
            return &formats[i];
    return NULL;
}

static const format *by_signature(const sn_source *source) {
    const char *start = (const char *)source->bytes;
    start += strncmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (int i = 0; i < SN_COUNT(formats); i++)
        if (formats[i].signature && strncmp(start, formats[i].signature, strlen(formats[i].signature)) == 0)
            return &formats[i];
    return NULL;
}

static sinew_status refuse_format(const char *path, bool writing, sinew_report *report) {
    char known[256] = "";
    for (int i = 0; i < SN_COUNT(formats); i++) {
        size_t used = strlen(known);
        if (formats[i].traits & (writing ? SINEW_FORMAT_WRITTEN : SINEW_FORMAT_READ))
            snprintf(known + used, sizeof known - used, "%s.%s", used ? " " : "", formats[i].extension);
    }
    return SN_FAIL(report, SINEW_ERROR_UNSUPPORTED, "%s: not a format that Sinew %s; those are %s", path,
                   writing ? "writes" : "reads", known);
}

sinew_status sn_load_source(const sn_source *source, sinew_model **model, sinew_report *report) {
    *model = NULL;
    if (source->size == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: the file is empty", source->path);
    if (strncmp((const char *)source->bytes, "version https://git-lfs", 23) == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: this is a Git LFS pointer; `git lfs pull` fetches the file",
                       source->path);
    if (strncmp((const char *)source->bytes, SN_PACK_MAGIC, strlen(SN_PACK_MAGIC)) == 0)
        return SN_FAIL(
            report, SINEW_ERROR_UNSUPPORTED,
            "%s: this is a pack, which only the runtime and `sinew info` read; use the model it was made from",
            source->path);
    const format *found = by_signature(source);
    found = found ? found : by_extension(sn_path_extension(source->path));
    if (!found || !found->read)
        return refuse_format(source->path, false, report);

    sinew_model *read = NULL;
    sinew_status status = sinew_model_create(source->options->allocator, &read, report);
    if (status == SINEW_OK) {
        read->origin = sn_pool_string(&read->pool, source->path);
        status = read->origin ? found->read(source, read, report) : SN_NO_MEMORY(report);
    }
    if (status == SINEW_OK && read->pool.failed)
        status = SN_NO_MEMORY(report);
    sn_source shifted = *source;
    shifted.origin = d3(0, 0, 0);
    if (status == SINEW_OK && !sn_far_is_shifted(source))
        status = sn_far_check(source, read, &shifted.origin, report);
    if (status != SINEW_OK) {
        sn_report_prefix(report, "%s", source->path);
        sinew_model_destroy(read);
        return status;
    }
    if (sn_far_is_shifted(&shifted)) {
        sinew_model_destroy(read);
        return sn_load_source(&shifted, model, report);
    }
    read->shift = source->origin;
    *model = read;
    return SINEW_OK;
}

sinew_status sn_load_file(const char *path, const sinew_load_options *given, int flags, sinew_model **model,
                          sinew_report *report) {
    sinew_load_options options = SINEW_LOAD_OPTIONS_INIT;
    sized_copy(&options, given);
    if (model)
        *model = NULL;
    if (!path || !model || (options.allowed_path_count > 0 && !options.allowed_paths))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "loading needs a path, a place for the model and any allowed paths");
    sn_pool scratch = sn_pool_make(options.allocator);
    sn_bytes bytes;
    sinew_status status = sn_input_read(path, &options, &scratch, &bytes, report);
    if (status == SINEW_OK)
        status = sn_load_source(&(sn_source){path, bytes.data, bytes.size, &options, flags, &scratch, {0, 0, 0}}, model,
                                report);
    sn_pool_release(&scratch);
    return status;
}

sinew_status sinew_model_load(const char *path, const sinew_load_options *options, sinew_model **model,
                              sinew_report *report) {
    return sn_load_file(path, options, 0, model, report);
}

static bool no_file(void *user, const char *path, const void **bytes, size_t *byte_count) {
    (void)user;
    (void)path;
    *bytes = NULL;
    *byte_count = 0;
    return false;
}

sinew_status sinew_model_load_memory(const void *bytes, size_t byte_count, const char *name,
                                     const sinew_load_options *given, sinew_model **model, sinew_report *report) {
    sinew_load_options options = SINEW_LOAD_OPTIONS_INIT;
    sized_copy(&options, given);
    if (model)
        *model = NULL;
    if (!name || !model)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "loading needs a name and a place for the model");
    if (!options.read_file)
        options.read_file = no_file;
    if (!options.allowed_paths)
        options.allowed_path_count = 0;
    sn_pool scratch = sn_pool_make(options.allocator);
    sn_bytes copy;
    sinew_status status = sn_input_copy(name, bytes, byte_count, &scratch, &copy, report);
    if (status == SINEW_OK)
        status =
            sn_load_source(&(sn_source){name, copy.data, copy.size, &options, 0, &scratch, {0, 0, 0}}, model, report);
    sn_pool_release(&scratch);
    return status;
}

sinew_status sn_save_file(const sinew_model *model, const char *path, const sinew_save_options *options,
                          sinew_report *report) {
    const format *found = by_extension(options->format ? options->format : sn_path_extension(path));
    if (!found || !found->write)
        return refuse_format(path, true, report);

    sn_pool scratch = sn_model_scratch(model);
    sn_output out;
    sinew_status status = sn_output_open_to(&out, path, options, &scratch, report);
    if (status == SINEW_OK) {
        status = found->write(model, &(sn_destination){&out, options, &scratch}, report);
        if (status != SINEW_OK && !out.error)
            sn_report_prefix(report, "%s", path);
        status = sn_output_close(&out, status, report);
    }
    sn_pool_release(&scratch);
    return status;
}
