#include "runtime/pack.h"

#include <sinew/mechanism.h>

#include "base/sized.h"
#include "runtime/skeleton.h"

static void destroy_skeleton(void *object) { sinew_skeleton_destroy(object); }
static void destroy_clip(void *object) { sinew_clip_destroy(object); }
static void destroy_mechanism(void *object) { sinew_mechanism_destroy(object); }
static void destroy_skin(void *object) { sinew_skin_destroy(object); }

/* They are destroyed from the last kind to the first. */
static const struct kind {
    char tag[5];
    uint32_t version; /* The newest that `read` knows. */
    sn_section_read_fn *read;
    void (*destroy)(void *object); /* NULL where it lies in the lasting pool. */
} kinds[] = {
    {"SKEL", 1, sn_unpack_skeleton, destroy_skeleton},
    {"CLIP", 2, sn_unpack_clip, destroy_clip},
    {"SKIN", 1, sn_unpack_skin, destroy_skin},
    {"IMAG", 1, sn_unpack_image, NULL},
    {"MESH", 2, sn_unpack_mesh, sn_unpacked_mesh_destroy},
    {"PART", 1, sn_unpack_part, NULL},
    {"MECH", 2, sn_unpack_mechanism, destroy_mechanism},
    {"SPRG", 1, sn_unpack_springs, sn_unpacked_springs_destroy},
    {"TISS", 1, sn_unpack_tissue, NULL},
    {"CORR", 1, sn_unpack_correctives, sn_unpacked_correctives_destroy},
    {"SUBS", 1, sn_unpack_subspace, NULL},
    {"ROLE", 1, sn_unpack_roles, NULL},
};

/* Keys unfold into frames, so a small file could otherwise ask for any amount of memory. */
enum { ROOM_BYTES = 128 << 20, ROOM_FACTOR = 64 };

struct sinew_pack {
    sn_pool pool;
    struct {
        void **objects;
        int count;
    } shelves[SN_COUNT(kinds)];
};

static int kind_of(const void *tag) {
    for (int k = 0; k < SN_COUNT(kinds); k++)
        if (memcmp(kinds[k].tag, tag, 4) == 0)
            return k;
    return -1;
}

int sn_pack_count(const sinew_pack *pack, const char *tag) {
    return kind_of(tag) < 0 ? 0 : pack->shelves[kind_of(tag)].count;
}

const void *sn_pack_object(const sinew_pack *pack, const char *tag, int index) {
    return index >= 0 && index < sn_pack_count(pack, tag) ? pack->shelves[kind_of(tag)].objects[index] : NULL;
}

size_t sn_section_begin(sn_writer *writer, const char *tag, uint32_t version) {
    sn_write_array(writer, tag, 4, 1);
    sn_write_u32(writer, version);
    sn_write_u32(writer, 0);
    return writer->count;
}

void sn_section_end(sn_writer *writer, size_t begun) {
    if (!writer->pool->failed)
        sn_rewrite_u32(writer, begun - 4, (uint32_t)(writer->count - begun));
}

static sinew_status check_header(const uint8_t *bytes, size_t count, sinew_report *report) {
    if (count < 8 || memcmp(bytes, SN_PACK_MAGIC, 8) != 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "it does not start with " SN_PACK_MAGIC ", so it is not a pack");
    sn_reader in = {bytes + 8, bytes + count, NULL, false};
    uint32_t version = sn_read_u32(&in), length = sn_read_u32(&in), crc = sn_read_u32(&in);
    if (in.failed || version == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its header is cut short or damaged");
    if (version > SN_PACK_VERSION)
        return SN_FAIL(report, SINEW_ERROR_UNSUPPORTED, "it is of version %lu, and this release reads up to %d",
                       (unsigned long)version, SN_PACK_VERSION);
    if (length != count)
        return SN_FAIL(report, SINEW_ERROR_INPUT,
                       "it has %.0f bytes and should have %lu, so it is cut short or damaged", (double)count,
                       (unsigned long)length);
    if (crc != sn_crc32(in.at, count - SN_PACK_HEADER))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its checksum is wrong, so it is damaged");
    return SINEW_OK;
}

static sinew_status read_section(sinew_pack *pack, int k, sn_pack_section *section, sinew_report *report) {
    if (section->version == 0 || (k == 0) != (pack->shelves[0].count == 0))
        return SN_FAIL(report, SINEW_ERROR_INPUT, "its version is 0, or the skeleton is not there once and first");
    if (section->version > kinds[k].version)
        return SN_FAIL(report, SINEW_ERROR_UNSUPPORTED, "it is of version %lu, and this release reads up to %lu",
                       (unsigned long)section->version, (unsigned long)kinds[k].version);
    if (!SN_RESERVE(&pack->pool, pack->shelves[k].objects, pack->shelves[k].count + 1))
        return SN_NO_MEMORY(report);
    sn_pool scratch = sn_pool_make(section->allocator);
    section->in.pool = &scratch;
    void *object = NULL;
    sinew_status status = kinds[k].read(section, &object, report);
    if (object)
        pack->shelves[k].objects[pack->shelves[k].count++] = object;
    if (scratch.failed || pack->pool.failed)
        status = SN_NO_MEMORY(report);
    else if (section->in.failed)
        status = SN_FAIL(report, SINEW_ERROR_INPUT, "its counts need more bytes than it has");
    else if (status == SINEW_OK && section->in.at != section->in.end)
        status = SN_FAIL(report, SINEW_ERROR_INPUT, "it has more bytes than its counts need");
    sn_pool_release(&scratch);
    section->in.pool = NULL;
    /* What would be the caller's mistake in a constructor is here the file's. */
    return status == SINEW_ERROR_ARGUMENT ? SINEW_ERROR_INPUT : status;
}

static sinew_status read_sections(sinew_pack *pack, const uint8_t *bytes, size_t count, sinew_report *report) {
    size_t room = count < (SIZE_MAX - ROOM_BYTES) / ROOM_FACTOR ? ROOM_BYTES + ROOM_FACTOR * count : SIZE_MAX;
    int unknown = 0;
    for (sn_reader in = {bytes + SN_PACK_HEADER, bytes + count, NULL, false}; in.at < in.end;) {
        const uint8_t *tag = in.at;
        sn_read_u32(&in);
        uint32_t version = sn_read_u32(&in);
        int length = sn_read_count(&in, 1);
        if (in.failed)
            return SN_FAIL(report, SINEW_ERROR_INPUT, "byte %lu: a section runs past the end",
                           (unsigned long)(tag - bytes));
        sn_pack_section section = {
            pack, &pack->pool.allocator, version, {in.at, in.at + length, NULL, false}, &pack->pool, &room};
        in.at += length;
        int k = kind_of(tag);
        unknown += k < 0;
        sinew_status status = k < 0 ? SINEW_OK : read_section(pack, k, &section, report);
        if (status != SINEW_OK) {
            sn_report_prefix(report, "section %s at byte %lu", kinds[k].tag, (unsigned long)(tag - bytes));
            return status;
        }
    }
    if (unknown)
        sn_warn_dropped(report, "pack: skipped %d sections of kinds that this release does not know", unknown);
    return pack->shelves[0].count ? SINEW_OK : SN_FAIL(report, SINEW_ERROR_INPUT, "it has no skeleton");
}

sinew_status sinew_pack_load(const void *bytes, size_t byte_count, const sinew_allocator *allocator, sinew_pack **pack,
                             sinew_report *report) {
    if (!pack || (!bytes && byte_count))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_pack_load: an argument is NULL");
    *pack = NULL;
    sn_pool pool = sn_pool_make(allocator);
    sinew_pack *made = SN_NEW(&pool, sinew_pack, 1);
    if (!made)
        return SN_NO_MEMORY(report);
    made->pool = pool;
    sinew_status status = check_header(bytes, byte_count, report);
    if (status == SINEW_OK)
        status = read_sections(made, bytes, byte_count, report);
    if (status != SINEW_OK) {
        sn_report_prefix(report, "pack");
        sinew_pack_destroy(made);
        return status;
    }
    *pack = made;
    return SINEW_OK;
}

void sinew_pack_destroy(sinew_pack *pack) {
    if (!pack)
        return;
    for (int k = SN_COUNT(kinds) - 1; k >= 0; k--)
        for (int i = 0; kinds[k].destroy && i < pack->shelves[k].count; i++)
            kinds[k].destroy(pack->shelves[k].objects[i]);
    sn_pool_release(&pack->pool);
}

const sinew_skeleton *sinew_pack_skeleton(const sinew_pack *pack) { return sn_pack_object(pack, "SKEL", 0); }
int sinew_pack_clip_count(const sinew_pack *pack) { return sn_pack_count(pack, "CLIP"); }
const sinew_clip *sinew_pack_clip(const sinew_pack *pack, int index) { return sn_pack_object(pack, "CLIP", index); }
int sinew_pack_part_count(const sinew_pack *pack) { return sn_pack_count(pack, "PART"); }

const sinew_clip *sinew_pack_find_clip(const sinew_pack *pack, const char *name) {
    for (int i = 0; name && i < sinew_pack_clip_count(pack); i++)
        if (strcmp(sinew_clip_name(sinew_pack_clip(pack, i)), name) == 0)
            return sinew_pack_clip(pack, i);
    return NULL;
}

bool sinew_pack_get_part(const sinew_pack *pack, int index, sinew_pack_part *part) {
    const sinew_pack_part *found = sn_pack_object(pack, "PART", index);
    sized_copy(part, found);
    return found != NULL;
}
