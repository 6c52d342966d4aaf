#include <math.h>

#include "base/random.h"
#include "geometry/dense.h"
#include "support/test.h"

/* Sizes that leave a remainder after each kind of tile. */
enum { ROWS = 7, INNER = 5, COLUMNS = 80 };

/* Small whole numbers, whose products and sums are exact in any rounding. */
static void fill(float *values, int count, uint64_t *random) {
    for (int i = 0; i < count; i++)
        values[i] = (float)(random_below(random, 19) - 9);
}

TEST(a_product_is_added_for_any_count_of_rows_and_for_a_transpose) {
    uint64_t random = 1;
    float a[ROWS * INNER], b[INNER * COLUMNS], before[ROWS * COLUMNS], sums[ROWS * COLUMNS];
    fill(a, ROWS * INNER, &random);
    fill(b, INNER * COLUMNS, &random);
    fill(before, ROWS * COLUMNS, &random);
    for (int i = 0; i < 4 * (ROWS + 1); i++) {
        int rows = i / 4;
        sn_strided left = i % 2 ? (sn_strided){a, 1, ROWS, rows, INNER} : (sn_strided){a, INNER, 1, rows, INNER};
        for (int k = 0; k < ROWS * COLUMNS; k++)
            sums[k] = before[k];
        sn_dense_add_product(left, b, COLUMNS, sums, i % 4 < 2 ? SN_ROUND_ALIKE : SN_ROUND_FUSED);
        for (int r = 0; r < ROWS; r++) {
            for (int c = 0; c < COLUMNS; c++) {
                float expected = before[r * COLUMNS + c];
                for (int k = 0; k < INNER && r < rows; k++)
                    expected += a[r * left.row_step + k * left.inner_step] * b[k * COLUMNS + c];
                require(sums[r * COLUMNS + c] == expected);
            }
        }
    }
}

TEST(rounding_alike_never_fuses) {
    /* The square is 1 + 2^-11 + 2^-24, and only a fused sum keeps its last term. */
    const float factor = 1 + 0x1p-12f;
    float b[SN_DENSE_COLUMNS] = {factor}, sums[SN_DENSE_COLUMNS] = {-1};
    sn_dense_add_product(strided_row(&factor, 1), b, SN_DENSE_COLUMNS, sums, SN_ROUND_ALIKE);
    require(sums[0] == 0x1p-11f);
}

TEST(both_softmaxes_take_large_logits) {
    float logits[] = {1000, 1000 + logf(3), -1000}, chances[3];
    sn_softmax(logits, 3, chances);
    assert_near(chances[1], 0.75, 1e-4);
    require(chances[2] > 0 && chances[2] < 1e-12f);
    sn_log_softmax(logits, 3);
    assert_near(logits[0], log(0.25), 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_product_is_added_for_any_count_of_rows_and_for_a_transpose),
                                       cmocka_unit_test(rounding_alike_never_fuses),
                                       cmocka_unit_test(both_softmaxes_take_large_logits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
