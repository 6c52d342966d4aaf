/* The binary form of FBX, in each byte order and width, from a writer that shares nothing with the reader. */
#include <string.h>

#include "samples.h"

typedef struct writer {
    uint8_t bytes[2048];
    size_t size;
    bool big_endian;
    int version;
    size_t open[8]; /* Where each open record begins. */
    int depth;
} writer;

static size_t word_of(const writer *w) { return w->version >= 7500 ? 8 : 4; }

static void set_number(writer *w, size_t at, uint64_t bits, size_t size) {
    for (size_t i = 0; i < size; i++)
        w->bytes[at + (w->big_endian ? size - 1 - i : i)] = (uint8_t)(bits >> 8 * i);
}

static void put_number(writer *w, uint64_t bits, size_t size) {
    set_number(w, w->size, bits, size);
    w->size += size;
}

static void put_bytes(writer *w, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        w->bytes[w->size++] = (uint8_t)bytes[i];
}

static void put_value(writer *w, char type, uint64_t bits, size_t size) {
    put_bytes(w, &type, 1);
    put_number(w, bits, size);
}

/* A "|" stands for the two bytes between a name and its class. */
static void put_text(writer *w, const char *text) {
    put_value(w, 'S', strlen(text) + (strchr(text, '|') != NULL), 4);
    for (; *text; text++)
        put_bytes(w, *text == '|' ? (const char[]){0, 1} : text, *text == '|' ? 2 : 1);
}

static void put_float(writer *w, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_value(w, 'F', bits, 4);
}

static void begin(writer *w, const char *name) {
    w->open[w->depth++] = w->size;
    w->size += 3 * word_of(w);
    put_number(w, strlen(name), 1);
    put_bytes(w, name, strlen(name));
}

static void end_values(writer *w) {
    size_t start = w->open[w->depth - 1], name_at = start + 3 * word_of(w) + 1;
    set_number(w, start + 2 * word_of(w), w->size - name_at - w->bytes[name_at - 1], word_of(w));
}

static void end(writer *w) {
    w->depth--;
    set_number(w, w->open[w->depth], w->size, word_of(w));
}

static void end_leaf(writer *w) { end_values(w), end(w); }

/* A triangle of 1 by 2 metres. Its vertices stand one by one, as in FBX 6, and its indices in a plain array. */
static writer triangle(int version, bool big_endian) {
    writer w = {.big_endian = big_endian, .version = version};
    put_bytes(&w, "Kaydara FBX Binary  \0\x1a", 22);
    put_number(&w, big_endian, 1), put_number(&w, (uint64_t)version, 4);
    begin(&w, "Objects"), end_values(&w);
    begin(&w, "Model"), put_text(&w, "Sail|Model"), put_text(&w, "Mesh"), end_values(&w);
    begin(&w, "Shading"), put_value(&w, 'C', 'Y', 1), put_value(&w, 'Z', 7, 1), end_values(&w);
    w.depth--; /* Its end stays zero, as some writers leave it. */
    begin(&w, "Vertices");
    for (int i = 0; i < 8; i++)
        put_float(&w, i == 3 ? 100 : i == 7 ? 200 : 0);
    put_value(&w, 'Y', (uint16_t)-50, 2), end_leaf(&w);
    begin(&w, "PolygonVertexIndex"), put_value(&w, 'i', 3, 4), put_number(&w, 0, 4), put_number(&w, 12, 4);
    put_number(&w, 0, 4), put_number(&w, 1, 4), put_number(&w, (uint32_t)-3, 4), end_leaf(&w);
    end(&w), end(&w);
    begin(&w, "Connections"), end_values(&w);
    begin(&w, "Connect"), put_text(&w, "OO"), put_text(&w, "Sail|Model"), put_text(&w, "Scene|Model"), end_leaf(&w);
    end(&w);
    w.size += 3 * word_of(&w) + 1;
    return w;
}

TEST(either_byte_order_and_either_width_is_read) {
    for (int i = 0; i < 4; i++) {
        writer w = triangle(i / 2 ? 7500 : 6100, i % 2);
        const sinew_model *model = sample_load(test_write("sail.fbx", w.bytes, w.size));
        assert_string_equal(model->nodes[0].name, "Sail");
        assert_floats(model->meshes[0].primitives->positions, 0, 0, 0, 1, 0, 0, 0, 2, -0.5f);
        assert_indices(model->meshes[0].primitives, 0, 1, 2);
    }
}

/* Changes the byte that lies `offset` past the start of a record's name. */
static sinew_status try_changed(const char *name, ptrdiff_t offset, uint8_t value) {
    writer w = triangle(7400, false);
    uint8_t *found = memmem(w.bytes, w.size, name, strlen(name));
    require(found);
    found[offset] = value;
    return sample_try(test_write("sail.fbx", w.bytes, w.size));
}

TEST(damage_is_an_error_with_its_byte) {
    assert_fails(try_changed("Vertices", 8, '?'), SINEW_ERROR_INPUT, "byte 114: Vertices: value 1 is of no known type");
    assert_fails(try_changed("Vertices", -13, 1), SINEW_ERROR_INPUT, "ends before its values do");
    assert_fails(try_changed("Vertices", -12, 9), SINEW_ERROR_INPUT, "runs past the one that holds it");
    assert_fails(try_changed("Vertices", -2, 9), SINEW_ERROR_INPUT, "runs past the one that holds it");
    assert_fails(try_changed("PolygonVertexIndex", 19, 4), SINEW_ERROR_INPUT, "promises 4 numbers");
    assert_fails(try_changed("PolygonVertexIndex", 23, 2), SINEW_ERROR_INPUT, "promises 3 numbers");
    assert_fails(try_changed("PolygonVertexIndex", 23, 1), SINEW_ERROR_INPUT, "compressed data is damaged");
    assert_fails(sample_try_text("short.fbx", "Kaydara FBX Binary"), SINEW_ERROR_INPUT, "within its header");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(either_byte_order_and_either_width_is_read),
        cmocka_unit_test(damage_is_an_error_with_its_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
