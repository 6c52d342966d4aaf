#include "base/random.h"
#include "base/report.h"
#include "geometry/mend.h"
#include "geometry/proxy.h"
#include "model/model.h"
#include "support/figures.h"

/* The generated tube: closed, upright, 0.07 in radius. */
static sn_trimesh make_tube(sn_pool *pool) {
    sinew_model *model = test_figure(SINEW_FIGURE_TUBE, 0.7f, false);
    const sn_primitive *tube = model->meshes[0].primitives;
    sn_trimesh mesh = {tube->vertex_count, tube->index_count / 3, SN_COPY(pool, tube->positions, tube->vertex_count),
                       SN_COPY(pool, tube->indices, tube->index_count)};
    sinew_model_destroy(model);
    return mesh;
}

static sn_trimesh make_soup(const sn_trimesh *mesh, float noise, sn_pool *pool) {
    int count = 3 * mesh->triangle_count;
    sn_trimesh soup = {count, mesh->triangle_count, SN_NEW(pool, vec3, count),
                       (uint32_t(*)[3])sn_sets_make(count, pool)};
    uint64_t random = 1;
    for (int i = 0; i < count; i++) {
        vec3 shift = v3(random_between(&random, -1, 1), random_between(&random, -1, 1), random_between(&random, -1, 1));
        soup.positions[i] = v3_madd(mesh->positions[side_start(mesh, i)], shift, noise);
    }
    return soup;
}

static int open_sides(const sn_trimesh *mesh, sn_pool *pool) {
    int *twins = sn_trimesh_twins(mesh, pool), count = 0;
    for (int side = 0; side < 3 * mesh->triangle_count; side++)
        count += twins[side] < 0;
    return count;
}

TEST(welding_drops_repeats) {
    sn_pool pool = sn_pool_make(NULL);
    vec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1e-7f, 0}, {5, 5, 5}};
    sn_trimesh mesh = {5, 3, points, (uint32_t[][3]){{0, 1, 2}, {2, 3, 0}, {1, 3, 2}}};
    sn_weld weld;
    require(sn_weld_make(&mesh, 1e-5f, &pool, &weld));
    assert_memory_equal(weld.remap, ((int[]){0, 1, 2, 1, 3}), 5 * sizeof(int));
    assert_int_equal(weld.mesh.triangle_count, 1);
    int part_count, *parts = sn_trimesh_parts(&weld.mesh, &pool, &part_count);
    assert_memory_equal(parts, ((int[]){0, 0, 0, 1}), 4 * sizeof(int));
    sn_adjacency adjacency;
    require(trimesh_adjacency(&weld.mesh, &pool, &adjacency));
    assert_memory_equal(adjacency.neighbors, ((int[]){1, 2, 0, 2, 0, 1}), 6 * sizeof(int));
    assert_int_equal(sn_adjacency_find(&adjacency, 1, 2), 3);
    assert_int_equal(sn_adjacency_find(&adjacency, 1, 3), -1);
    sn_pool_release(&pool);
}

TEST(a_soup_welds_and_a_cracked_one_stitches) {
    sn_pool pool = sn_pool_make(NULL);
    sn_trimesh tube = make_tube(&pool), soup = make_soup(&tube, 0, &pool), cracked = make_soup(&tube, 2e-4f, &pool);
    sn_weld weld;
    require(sn_weld_make(&soup, SN_WELD_TOLERANCE, &pool, &weld));
    assert_int_equal(weld.mesh.vertex_count, tube.vertex_count);
    assert_int_equal(open_sides(&cracked, &pool), cracked.vertex_count);
    require(sn_trimesh_stitch(&cracked, 1e-3f, &pool, &weld));
    assert_int_equal(open_sides(&weld.mesh, &pool), 0);
    assert_near(weld.mesh.vertex_count, tube.vertex_count, 0.01 * tube.vertex_count);
    sn_pool_release(&pool);
}

static vec3 on_axis(void *context, vec3 point) {
    (void)context;
    return v3(0, clampf(point.y, 0.1f, 1.2f), 0);
}

TEST(orienting_turns_faces_outwards) {
    for (int every = 1; every <= 2; every++) {
        sn_pool pool = sn_pool_make(NULL);
        sn_trimesh tube = make_tube(&pool), turned = make_tube(&pool);
        turned.triangle_count -= 40 * (every - 1); /* Open, the second time. */
        for (int t = 0; t < turned.triangle_count; t += every)
            turned.triangles[t][1] = tube.triangles[t][2], turned.triangles[t][2] = tube.triangles[t][1];
        require(sn_trimesh_orient(&turned, turned.triangle_count, on_axis, NULL, &pool));
        assert_memory_equal(turned.triangles, tube.triangles, (size_t)turned.triangle_count * sizeof *tube.triangles);
        sn_pool_release(&pool);
    }
}

static bool refuse_first(const void *context, int triangle) { return triangle != *(const int *)context; }

TEST(rays_and_closest_points) {
    vec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 2}, {1, 0, 2}, {0, 1, 2}};
    sn_trimesh mesh = {6, 2, points, (uint32_t[][3]){{0, 1, 2}, {3, 4, 5}}};
    sn_rays rays;
    sn_hit hit;
    assert_ok(sn_rays_make(&mesh, NULL, &rays, test_report()));
    require(sn_rays_cast(&rays, v3(0.2f, 0.3f, -1), v3(0, 0, 2), 0, INFINITY, NULL, NULL, &hit));
    assert_near(hit.distance, 0.5, 1e-6);
    assert_near(hit.corners[2], 0.3, 1e-6);
    require(sn_rays_cast(&rays, v3(0.2f, 0.3f, -1), v3(0, 0, 1), 0, INFINITY, refuse_first, &(int){0}, &hit));
    assert_int_equal(hit.triangle, 1);
    assert_false(sn_rays_blocked(&rays, v3(0.2f, 0.3f, -1), v3(0, 0, 1), 0, 0.9f, NULL, NULL));
    assert_true(sn_rays_blocked(&rays, v3(0.2f, 0.3f, -1), v3(0, 0, 1), 0, 1.1f, NULL, NULL));
    require(sn_rays_closest(&rays, v3(1, 1, 1.5f), INFINITY, NULL, NULL, &hit));
    assert_near(v3_distance(hit.point, v3(0.5f, 0.5f, 2)), 0, 1e-6);
    assert_false(sn_rays_closest(&rays, v3(1, 1, 1.5f), 0.5f, NULL, NULL, &hit));
    sn_rays_release(&rays);
}

static sinew_status make_rays(const sinew_allocator *allocator, void *mesh) {
    sn_rays rays;
    SN_TRY(sn_rays_make(mesh, allocator, &rays, test_report()));
    sn_rays_release(&rays);
    return SINEW_OK;
}

TEST(the_tree_takes_its_memory_from_the_allocator) {
    sn_pool pool = sn_pool_make(NULL);
    sn_trimesh tube = make_tube(&pool);
    test_fail_each_allocation(make_rays, &tube);
    sn_pool_release(&pool);
}

static vec3 scattered(int i) { return v3(sinf((float)i * 1.7f), sinf((float)i * 2.9f + 1), sinf((float)i * 4.3f + 2)); }

TEST(the_tree_finds_what_a_search_of_every_triangle_finds) {
    sn_pool pool = sn_pool_make(NULL);
    sn_trimesh tube = make_tube(&pool);
    sn_rays rays;
    assert_ok(sn_rays_make(&tube, NULL, &rays, test_report()));
    for (int i = 0; i < 100; i++) {
        vec3 point = v3_scale(scattered(i), 0.7f);
        float least = INFINITY, shares[3];
        for (int t = 0; t < tube.triangle_count; t++) {
            const uint32_t *c = tube.triangles[t];
            vec3 nearest =
                sn_triangle_closest(point, tube.positions[c[0]], tube.positions[c[1]], tube.positions[c[2]], shares);
            least = minf(least, v3_distance(point, nearest));
        }
        sn_hit hit;
        require(sn_rays_closest(&rays, point, INFINITY, NULL, NULL, &hit));
        assert_near(hit.distance, least, 0);
    }
    /* From inside a closed mesh, no ray escapes, not even one aimed at a vertex or along an axis. */
    vec3 low, high;
    sn_points_extent(tube.positions, tube.vertex_count, &low, &high);
    vec3 middle = v3_lerp(low, high, 0.5f);
    for (int v = -3; v < tube.vertex_count; v++) {
        vec3 direction = v < 0 ? v3_axis(v + 3) : v3_sub(tube.positions[v], middle);
        sn_hit hit, back;
        require(sn_rays_cast(&rays, middle, direction, 0, INFINITY, NULL, NULL, &hit));
        require(sn_rays_closest(&rays, hit.point, 1e-5f, NULL, NULL, &back));
        assert_true(sn_rays_blocked(&rays, middle, direction, 0, hit.distance * 1.001f, NULL, NULL));
        assert_false(sn_rays_blocked(&rays, middle, direction, 0, hit.distance * 0.999f, NULL, NULL));
    }
    sn_rays_release(&rays);
    sn_pool_release(&pool);
}

/* Each cut at the middle takes only one of these triangles off, and the copies cannot be told apart at all. */
TEST(a_lopsided_or_empty_mesh_makes_a_shallow_tree) {
    enum { COUNT = 400, DISTINCT = 200 };
    vec3 points[3 * COUNT];
    uint32_t triangles[COUNT][3];
    for (int v = 0; v < 3 * COUNT; v++) {
        points[v] = v3(ldexpf(1, mini(v / 3, DISTINCT) - 140) * (v < 3 * DISTINCT), 0, 0);
        points[v] = v3_madd(points[v], v3_axis(1 + v % 3 / 2), v % 3 ? 1 : 0);
        triangles[v / 3][v % 3] = (uint32_t)v;
    }
    for (int count = 0; count <= COUNT; count += COUNT) {
        sn_rays rays;
        sn_hit hit = {0};
        assert_ok(sn_rays_make(&(sn_trimesh){3 * COUNT, count, points, triangles}, NULL, &rays, test_report()));
        assert_int_equal(sn_rays_cast(&rays, v3(-1, 0.2f, 0.2f), v3(1, 0, 0), 0, INFINITY, NULL, NULL, &hit),
                         count > 0);
        assert_near(hit.distance, count > 0, 1e-6);
        assert_int_equal(sn_rays_closest(&rays, v3(-1, 0, 0), INFINITY, NULL, NULL, &hit), count > 0);
        sn_rays_release(&rays);
    }
}

static float even_spacing(void *context, vec3 point) {
    (void)point;
    return *(float *)context;
}

TEST(a_proxy_is_coarse_and_near) {
    sn_pool pool = sn_pool_make(NULL);
    sn_trimesh tube = make_tube(&pool);
    sn_proxy proxy;
    assert_ok(sn_proxy_make(&(sn_proxy_input){&tube, even_spacing, &(float){0.045f}, NULL, NULL}, &pool, &proxy,
                            test_report()));
    assert_in_range(proxy.mesh.vertex_count, 50, tube.vertex_count / 3);
    for (int v = 0; v < tube.vertex_count; v++) {
        vec3 place = v3(0, 0, 0);
        for (int c = 0; c < 3; c++)
            place = v3_madd(place, proxy.mesh.positions[proxy.blends[v].vertices[c]], proxy.blends[v].shares[c]);
        assert_at_most(v3_distance(place, tube.positions[v]), 0.02);
    }
    sn_rays_release(&proxy.rays);
    sn_pool_release(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(welding_drops_repeats),
                                       cmocka_unit_test(a_soup_welds_and_a_cracked_one_stitches),
                                       cmocka_unit_test(orienting_turns_faces_outwards),
                                       cmocka_unit_test(rays_and_closest_points),
                                       cmocka_unit_test(the_tree_takes_its_memory_from_the_allocator),
                                       cmocka_unit_test(the_tree_finds_what_a_search_of_every_triangle_finds),
                                       cmocka_unit_test(a_lopsided_or_empty_mesh_makes_a_shallow_tree),
                                       cmocka_unit_test(a_proxy_is_coarse_and_near)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
