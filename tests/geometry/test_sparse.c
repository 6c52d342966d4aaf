#include "geometry/laplacian.h"
#include "support/test.h"

enum { SIDE = 6, COUNT = SIDE * SIDE };

/* y = matrix * x, where x and y hold `width` values a row. */
static void multiply(const sn_sparse *matrix, const double *x, int width, double *y) {
    for (int r = 0; r < matrix->size; r++) {
        for (int k = 0; k < width; k++) {
            double sum = 0;
            for (int i = matrix->starts[r]; i < matrix->starts[r + 1]; i++)
                sum += matrix->values[i] * x[matrix->columns[i] * width + k];
            y[r * width + k] = sum;
        }
    }
}

/* A unit square, in right triangles. */
static sn_trimesh make_grid(sn_pool *pool) {
    sn_trimesh mesh = {COUNT, 0, SN_NEW(pool, vec3, COUNT), sn_pool_new(pool, 2 * (size_t)COUNT, sizeof(uint32_t[3]))};
    for (uint32_t v = 0; v < COUNT; v++) {
        uint32_t x = v % SIDE, y = v / SIDE;
        mesh.positions[v] = v3((float)x / (SIDE - 1), (float)y / (SIDE - 1), 0);
        for (int half = 0; half < 2 && x + 1 < SIDE && y + 1 < SIDE; half++) {
            uint32_t *corners = mesh.triangles[mesh.triangle_count++];
            corners[0] = v, corners[1] = v + (half ? SIDE + 1 : 1), corners[2] = v + (half ? SIDE : SIDE + 1);
        }
    }
    return mesh;
}

static double energy(const sn_sparse *matrix, const double *x) {
    double product[COUNT], sum = 0;
    multiply(matrix, x, 1, product);
    for (int v = 0; v < matrix->size; v++)
        sum += x[v] * product[v];
    return sum;
}

TEST(entries_add_up_on_both_sides) {
    sn_pool pool = sn_pool_make(NULL);
    sn_sparse matrix;
    require(sn_sparse_make(3, (sn_entry[]){{2, 0, 1}, {0, 2, 4}, {1, 1, 2}, {1, 1, 5}}, 4, &pool, &matrix));
    assert_near(*sn_sparse_at(&matrix, 0, 2), 5, 0);
    assert_near(*sn_sparse_at(&matrix, 2, 0), 5, 0);
    assert_near(*sn_sparse_at(&matrix, 1, 1), 7, 0);
    assert_near(*sn_sparse_at(&matrix, 2, 2), 0, 0);
    assert_null(sn_sparse_at(&matrix, 0, 1));
    sn_factor factor;
    assert_fails(sn_factor_make(&matrix, &pool, &factor, test_report()), SINEW_ERROR_INPUT, "singular");
    sn_pool_release(&pool);
}

TEST(a_ramp_has_the_energy_of_its_slope) {
    sn_pool pool = sn_pool_make(NULL);
    sn_trimesh mesh = make_grid(&pool);
    sn_laplacian laplacian;
    require(sn_laplacian_make(&mesh, &pool, &laplacian));
    double x[COUNT], area = 0;
    for (int v = 0; v < COUNT; v++)
        x[v] = 3 * mesh.positions[v].x + 4 * mesh.positions[v].y, area += laplacian.masses[v];
    assert_near(area, 1, 1e-6);
    assert_near(energy(&laplacian.matrix, x), 25, 1e-4);

    vec3 corners[] = {{0, 0, 0}, {2, 0, 0}, {1, 3, 0}, {5, 1, 1}};
    require(sn_laplacian_of_tetrahedra(corners, 4, (uint32_t[]){0, 1, 2, 3}, 1, &pool, &laplacian));
    for (int v = 0; v < 4; v++)
        x[v] = 3 * corners[v].x + 4 * corners[v].z;
    assert_near(laplacian.masses[0], 0.25, 1e-9);
    assert_near(energy(&laplacian.matrix, x), 25, 1e-6);
    sn_pool_release(&pool);
}

TEST(solving_undoes_multiplying) {
    enum { WIDTH = 11 };
    sn_pool pool = sn_pool_make(NULL);
    sn_trimesh mesh = make_grid(&pool);
    sn_laplacian laplacian;
    sn_sparse square;
    require(sn_laplacian_make(&mesh, &pool, &laplacian));
    require(sn_sparse_square(&laplacian.matrix, laplacian.masses, &pool, &square));
    double x[COUNT * WIDTH], y[COUNT * WIDTH], wanted = 0;
    for (int i = 0; i < COUNT * WIDTH; i++)
        x[i] = sin(i);
    multiply(&laplacian.matrix, x, 1, y);
    for (int v = 0; v < COUNT; v++)
        wanted += y[v] * y[v] * laplacian.masses[v];
    assert_near(energy(&square, x), wanted, 1e-9);

    sn_factor factor;
    for (int round = 0; round < 2; round++) {
        for (int v = 0; v < COUNT; v++)
            *sn_sparse_at(&square, v, v) += 0.1;
        assert_ok(round ? sn_factor_update(&factor, &square, test_report())
                        : sn_factor_make(&square, &pool, &factor, test_report()));
        multiply(&square, x, WIDTH, y);
        sn_factor_solve(&factor, y, WIDTH);
        for (int i = 0; i < COUNT * WIDTH; i++)
            assert_near(y[i], x[i], 1e-10);
    }
    sn_pool_release(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(entries_add_up_on_both_sides),
                                       cmocka_unit_test(a_ramp_has_the_energy_of_its_slope),
                                       cmocka_unit_test(solving_undoes_multiplying)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
