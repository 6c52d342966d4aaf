/* Every kind of section, with numbers changed behind a right checksum, and with each allocation failed. */
#include <stdlib.h>
#include <string.h>

#include "base/vec.h"
#include "runtime/bytes.h"
#include "support/test.h"

enum { CRC_AT = 16, BODY_AT = 20, NEAR = 160 };

static const char *const fixtures[] = {"actor-1.pack",         "actor-2.pack",
                                       "actor-3.pack",         "robots/mechanism-v1.pack",
                                       "fit/secondary-1.pack", "fit/subspace-1.pack"};

typedef struct pack_file {
    uint8_t *bytes;
    size_t size;
} pack_file;

static pack_file read_fixture(int index) {
    pack_file file;
    file.bytes = (uint8_t *)test_read(test_fixture(fixtures[index]), &file.size);
    return file;
}

static sinew_status load_with(const sinew_allocator *allocator, void *context) {
    const pack_file *file = context;
    sinew_pack *pack = NULL;
    sinew_status status = sinew_pack_load(file->bytes, file->size, allocator, &pack, test_report());
    require((status == SINEW_OK) == (pack != NULL));
    sinew_pack_destroy(pack);
    return status;
}

/* A large pack is mostly plain arrays. Its counts and indices lie near where its later sections begin and end. */
static bool is_worth_changing(pack_file file, size_t at) {
    static const char *const tags[] = {"SPRG", "TISS", "CORR", "SUBS"};
    bool worth = file.size < 4096 || getenv("SINEW_TEST_LONG") || at + NEAR > file.size || at % 388 == 0;
    size_t from = at < NEAR ? 0 : at - NEAR;
    for (int i = 0; i < SN_COUNT(tags) && !worth; i++)
        worth = memmem(file.bytes + from, at + NEAR / 2 - from, tags[i], 4) != NULL;
    return worth;
}

TEST(a_changed_number_gives_a_pack_or_an_error) {
    static const uint32_t words[] = {0, 0x7fffffff, 0xbf800000, 0x7f000000, 5};
    for (int f = 0; f < SN_COUNT(fixtures); f++) {
        pack_file file = read_fixture(f);
        int refused = 0;
        for (size_t at = BODY_AT; at + 4 <= file.size; at += 4) {
            uint32_t old;
            memcpy(&old, file.bytes + at, 4);
            for (int w = is_worth_changing(file, at) ? 0 : SN_COUNT(words); w < SN_COUNT(words); w++) {
                memcpy(file.bytes + at, &words[w], 4);
                memcpy(file.bytes + CRC_AT, &(uint32_t){sn_crc32(file.bytes + BODY_AT, file.size - BODY_AT)}, 4);
                sinew_status status = load_with(NULL, &file);
                require(status != SINEW_ERROR_MEMORY && status != SINEW_ERROR_ARGUMENT);
                refused += status != SINEW_OK;
            }
            memcpy(file.bytes + at, &old, 4);
        }
        assert_in_range(refused, 100, INT32_MAX);
    }
}

TEST(each_allocation_may_fail) {
    for (int f = 0; f < SN_COUNT(fixtures); f++)
        test_fail_each_allocation(load_with, (pack_file[]){read_fixture(f)});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_changed_number_gives_a_pack_or_an_error),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
