/* A pre-norm transformer (Vaswani et al., "Attention Is All You Need", arxiv.org/abs/1706.03762), whose attention fades
 * with the distance between two patches.
 *
 * A value is kept as a row with one float a patch. Every step is then a loop along rows, which compilers turn into
 * vector code without reordering any sum: all instruction sets give the same bits.
 *
 * recogniser.bin holds the matrices in the order of `sn_recogniser`. Each has a little-endian float32 scale for each
 * output, a float32 bias for each, and then int8 weights by [input][output]. Outputs are padded to a multiple of 16. */
#include "rig/recognise/network.h"

#include <assert.h>
#include <string.h>

#include "base/cpu.h"
#include "geometry/dense.h"

extern const unsigned char sn_recogniser_weights[];
extern const size_t sn_recogniser_weights_size;

enum { WIDTH = 96, LAYERS = 6, HEADS = 4, HEAD_WIDTH = WIDTH / HEADS, PADDING = 16 };
static_assert(PADDING % SN_DENSE_COLUMNS == 0 && SN_PATCHES % SN_DENSE_COLUMNS == 0, "both are widths of products");
enum {
    PATCH_OUTPUTS = sizeof((sn_network_output *)0)->patches / sizeof(float[SN_PATCHES]),
    FIGURE_OUTPUTS = sizeof((sn_network_output *)0)->figure / sizeof(float)
};
static const float FADING[HEADS] = {0, 0.5f, 2, 5}; /* In logits a radius. */

typedef float row[SN_PATCHES];

typedef struct linear {
    int inputs, outputs; /* The outputs are padded. */
    float *weights, *biases;
} linear;

typedef struct layer {
    linear attend, merge, widen, narrow;
} layer;

struct sn_recogniser {
    linear read, embed;
    layer layers[LAYERS];
    linear patch, pooled, figure;
};

struct sn_recogniser_scratch {
    row state[WIDTH], normal[WIDTH], wide[3 * WIDTH], input[SN_PATCH_FEATURES];
    row distances[SN_PATCHES], attention[SN_PATCHES];
};

static float read_float(const unsigned char *bytes) {
    uint32_t bits = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Where the unpacking has got to. */
typedef struct cursor {
    const unsigned char *bytes;
    float *values;
} cursor;

static linear unpack_linear(cursor *at, int inputs, int outputs) {
    size_t count = (size_t)(outputs + PADDING - 1) / PADDING * PADDING;
    const unsigned char *scales = at->bytes, *biases = scales + 4 * count;
    const signed char *steps = (const signed char *)biases + 4 * count;
    linear map = {inputs, (int)count, at->values + count, at->values};
    at->bytes += (8 + (size_t)inputs) * count;
    at->values += (1 + (size_t)inputs) * count;
    assert(at->bytes <= sn_recogniser_weights + sn_recogniser_weights_size);
    float scale[3 * WIDTH];
    for (size_t o = 0; o < count; o++) {
        scale[o] = read_float(scales + 4 * o);
        map.biases[o] = read_float(biases + 4 * o);
    }
    for (size_t i = 0; i < (size_t)inputs; i++) {
        for (size_t o = 0; o < count; o++)
            map.weights[i * count + o] = scale[o] * (float)steps[i * count + o];
    }
    return map;
}

const sn_recogniser *sn_recogniser_unpack(sn_pool *pool) {
    sn_recogniser *network = SN_NEW(pool, sn_recogniser, 1);
    /* Each value takes a byte at least. */
    cursor at = {sn_recogniser_weights, SN_RAW(pool, float, sn_recogniser_weights_size)};
    if (!network || !at.values)
        return NULL;
    network->read = unpack_linear(&at, SN_PATCH_FEATURES, 2 * WIDTH);
    network->embed = unpack_linear(&at, 2 * WIDTH, WIDTH);
    for (layer *each = network->layers; each < network->layers + LAYERS; each++) {
        each->attend = unpack_linear(&at, WIDTH, 3 * WIDTH);
        each->merge = unpack_linear(&at, WIDTH, WIDTH);
        each->widen = unpack_linear(&at, WIDTH, 2 * WIDTH);
        each->narrow = unpack_linear(&at, 2 * WIDTH, WIDTH);
    }
    network->patch = unpack_linear(&at, WIDTH, PATCH_OUTPUTS);
    network->pooled = unpack_linear(&at, 2 * WIDTH, 2 * WIDTH);
    network->figure = unpack_linear(&at, 2 * WIDTH, FIGURE_OUTPUTS);
    assert(at.bytes == sn_recogniser_weights + sn_recogniser_weights_size);
    return network;
}

sn_recogniser_scratch *sn_recogniser_scratch_make(sn_pool *pool) { return SN_RAW(pool, sn_recogniser_scratch, 1); }

/* Adds a * b to `sums`. */
static void multiply(sn_strided a, row *b, row *sums) {
    sn_dense_add_product(a, (const float *)b, SN_PATCHES, (float *)sums, SN_ROUND_ALIKE);
}

static void add_linear(const linear *map, row *restrict in, row *restrict out) {
    for (int o = 0; o < map->outputs; o++) {
        for (int p = 0; p < SN_PATCHES; p++)
            out[o][p] += map->biases[o];
    }
    multiply((sn_strided){map->weights, 1, map->outputs, map->outputs, map->inputs}, in, out);
}

static void set_linear(const linear *map, row *restrict in, row *restrict out) {
    memset(out, 0, (size_t)map->outputs * sizeof(row));
    add_linear(map, in, out);
}

static void set_rectified(const linear *map, row *restrict in, row *restrict out) {
    set_linear(map, in, out);
    for (int o = 0; o < map->outputs; o++) {
        for (int p = 0; p < SN_PATCHES; p++)
            out[o][p] = maxf(out[o][p], 0);
    }
}

/* Layer normalisation, with no scale or bias of its own. */
static void normalise(row *restrict in, row *restrict out) {
    static const float EPSILON = 1e-5f; /* Added to the variance, as PyTorch does. */
    row means = {0}, scales = {0};
    for (int i = 0; i < WIDTH; i++) {
        for (int p = 0; p < SN_PATCHES; p++)
            means[p] += in[i][p] * (1.0f / WIDTH);
    }
    for (int i = 0; i < WIDTH; i++) {
        for (int p = 0; p < SN_PATCHES; p++)
            scales[p] += squaref(in[i][p] - means[p]) * (1.0f / WIDTH);
    }
    for (int p = 0; p < SN_PATCHES; p++)
        scales[p] = 1 / sqrtf(scales[p] + EPSILON);
    for (int i = 0; i < WIDTH; i++) {
        for (int p = 0; p < SN_PATCHES; p++)
            out[i][p] = (in[i][p] - means[p]) * scales[p];
    }
}

/* e to a power of at most 0, within 2e-5: a short series for a 32nd of the power, squared five times. Unlike expf, it
 * vectorises. */
static float fading_exp(float power) {
    float x = maxf(power, -24) * (1.0f / 32);
    float y = 1 + x * (1 + x * (1 / 2.0f + x * (1 / 6.0f + x * (1 / 24.0f + x * (1 / 120.0f)))));
    return squaref(squaref(squaref(squaref(squaref(y)))));
}

/* Fills the head's rows of `normal` from the queries, keys and values in `wide`. Attention is by [key][query]. */
static void attend(sn_recogniser_scratch *s, int head) {
    row *queries = s->wide + (ptrdiff_t)head * HEAD_WIDTH, *keys = queries + WIDTH, *values = keys + WIDTH;
    row *heard = s->normal + (ptrdiff_t)head * HEAD_WIDTH, most, totals = {0};
    memset(s->attention, 0, sizeof s->attention);
    multiply((sn_strided){(const float *)keys, 1, SN_PATCHES, SN_PATCHES, HEAD_WIDTH}, queries, s->attention);
    float scale = 1 / sqrtf(HEAD_WIDTH);
    for (int p = 0; p < SN_PATCHES; p++)
        most[p] = -INFINITY;
    for (int key = 0; key < SN_PATCHES; key++) {
        for (int p = 0; p < SN_PATCHES; p++) {
            s->attention[key][p] = scale * s->attention[key][p] - FADING[head] * s->distances[key][p];
            most[p] = maxf(most[p], s->attention[key][p]);
        }
    }
    for (int key = 0; key < SN_PATCHES; key++) {
        for (int p = 0; p < SN_PATCHES; p++) {
            s->attention[key][p] = fading_exp(s->attention[key][p] - most[p]);
            totals[p] += s->attention[key][p];
        }
    }
    memset(heard, 0, HEAD_WIDTH * sizeof(row));
    multiply((sn_strided){(const float *)values, SN_PATCHES, 1, HEAD_WIDTH, SN_PATCHES}, s->attention, heard);
    for (int i = 0; i < HEAD_WIDTH; i++) {
        for (int p = 0; p < SN_PATCHES; p++)
            heard[i][p] /= totals[p];
    }
}

static void apply_to_one(const linear *map, const float *restrict in, float *restrict out) {
    memcpy(out, map->biases, (size_t)map->outputs * sizeof *out);
    sn_dense_add_product(strided_row(in, map->inputs), map->weights, map->outputs, out, SN_ROUND_ALIKE);
}

/* The figure as a whole is judged from the mean and the maximum over its patches. */
static void judge_figure(const sn_recogniser *network, row *state, sn_network_output *output) {
    float pooled[2 * WIDTH] = {0}, hidden[2 * WIDTH] = {0};
    for (int i = 0; i < WIDTH; i++) {
        pooled[WIDTH + i] = -INFINITY;
        for (int p = 0; p < SN_PATCHES; p++) {
            pooled[i] += state[i][p] * (1.0f / SN_PATCHES);
            pooled[WIDTH + i] = maxf(pooled[WIDTH + i], 0.5f * state[i][p]);
        }
    }
    apply_to_one(&network->pooled, pooled, hidden);
    for (int i = 0; i < 2 * WIDTH; i++)
        hidden[i] = maxf(hidden[i], 0);
    apply_to_one(&network->figure, hidden, pooled);
    memcpy(&output->figure, pooled, sizeof output->figure);
}

static void run(const sn_recogniser *network, const sn_patches *patches, sn_recogniser_scratch *s,
                sn_network_output *output) {
    for (int p = 0; p < SN_PATCHES; p++) {
        for (int f = 0; f < SN_PATCH_FEATURES; f++)
            s->input[f][p] = patches->features[p][f];
        for (int other = 0; other < SN_PATCHES; other++)
            s->distances[p][other] = v3_distance(patches->centres[p], patches->centres[other]);
    }
    set_rectified(&network->read, s->input, s->wide);
    set_linear(&network->embed, s->wide, s->state);
    for (const layer *each = network->layers; each < network->layers + LAYERS; each++) {
        normalise(s->state, s->normal);
        set_linear(&each->attend, s->normal, s->wide);
        for (int head = 0; head < HEADS; head++)
            attend(s, head);
        add_linear(&each->merge, s->normal, s->state);
        normalise(s->state, s->normal);
        set_rectified(&each->widen, s->normal, s->wide);
        add_linear(&each->narrow, s->wide, s->state);
    }
    normalise(s->state, s->normal);
    set_linear(&network->patch, s->normal, s->wide);
    memcpy(&output->patches, s->wide, sizeof output->patches);
    judge_figure(network, s->normal, output);
}

#ifdef SN_AVX2
SN_AVX2 __attribute__((flatten)) static void run_avx2(const sn_recogniser *network, const sn_patches *patches,
                                                      sn_recogniser_scratch *s, sn_network_output *output) {
    run(network, patches, s, output);
}
#endif

void sn_recogniser_run(const sn_recogniser *network, const sn_patches *patches, sn_recogniser_scratch *scratch,
                       sn_network_output *output) {
#ifdef SN_AVX2
    if (sn_cpu_has_avx2()) {
        run_avx2(network, patches, scratch, output);
        return;
    }
#endif
    run(network, patches, scratch, output);
}
