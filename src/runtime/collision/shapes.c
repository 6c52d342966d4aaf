/* From the caller's shapes to convex ones. */
#include "base/sized.h"
#include "runtime/collision/collision.h"

const char *sn_collision_shape_fault(const sinew_collision_shape *shape, int link_count) {
    if ((unsigned)shape->form > SINEW_COLLISION_PLANE || (unsigned)shape->role > SINEW_COLLISION_LINK)
        return "its form or its role is unknown";
    if (shape->link < (shape->role == SINEW_COLLISION_LINK ? 0 : -1) || shape->link >= link_count)
        return "its link does not exist";
    if (!rigid_is_valid(rigid_load(&shape->place)) || !is_amount(d3_length(d3_load(shape->place.position))))
        return "its place is too far, or has a zero quaternion";
    if (!is_amount(shape->radius) || !is_amount(shape->length) || !is_amount(shape->edges[0]) ||
        !is_amount(shape->edges[1]) || !is_amount(shape->edges[2]))
        return "a size is negative or far too large";
    if (shape->form == SINEW_COLLISION_PLANE && shape->role != SINEW_COLLISION_OBSTACLE)
        return "only an obstacle can be a plane";
    if (shape->form != SINEW_COLLISION_HULL)
        return NULL;
    for (int i = 0; shape->points && i < shape->point_count; i++)
        if (!is_amount(d3_length(d3_load(shape->points + 3 * (size_t)i))))
            return "a point is not finite, or is too far";
    return shape->points && shape->point_count > 0 ? NULL : "a hull needs a point or more";
}

static bool make_convex(sn_pool *pool, const sinew_collision_shape *shape, sn_convex *convex) {
    if (shape->form == SINEW_COLLISION_PLANE)
        return true;
    bool is_hull = shape->form == SINEW_COLLISION_HULL;
    bool is_box = shape->form == SINEW_COLLISION_BOX;
    /* The corners of a box, the centre of a sphere, or the two ends of an axis. */
    int count = is_hull ? shape->point_count : is_box ? 8 : shape->form == SINEW_COLLISION_SPHERE ? 1 : 2;
    dvec3 *points = SN_RAW(pool, dvec3, count);
    if (!points)
        return false;
    dvec3 edges = is_box ? d3_load(shape->edges) : d3(0, 0, count > 1 ? shape->length : 0);
    for (int i = 0; i < count; i++)
        points[i] = is_hull ? d3_load(shape->points + 3 * (size_t)i)
                            : d3_mul(edges, d3((i >> 2 & 1) - 0.5, (i >> 1 & 1) - 0.5, (i & 1) - 0.5));
    bool made = sn_convex_wrap(pool, points, count, convex);
    sn_pool_free(pool, points);
    if (made && !is_hull && !is_box) {
        *(shape->form == SINEW_COLLISION_CYLINDER ? &convex->disc : &convex->ball) = shape->radius;
        sn_convex_enclose(convex);
    }
    return made;
}

static sinew_status add_solid(sinew_collision *c, const void *given, sinew_report *report) {
    sinew_collision_shape shape = SINEW_COLLISION_SHAPE_INIT;
    sized_copy(&shape, given);
    const char *fault = sn_collision_shape_fault(&shape, c->mechanism->link_count);
    const char *name = shape.name                               ? shape.name
                       : shape.role == SINEW_COLLISION_OBSTACLE ? "obstacle"
                       : shape.role == SINEW_COLLISION_PAYLOAD  ? "payload"
                       : fault                                  ? "link"
                                                                : c->mechanism->links[shape.link].name;
    if (fault)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "shape %d (%s): %s", c->solid_count, name, fault);
    sn_collision_solid *solid = &c->solids[c->solid_count++];
    solid->name = sn_pool_string(&c->pool, name);
    solid->role = shape.role;
    solid->link = shape.link;
    solid->mount = mechanism_mount(c->mechanism, shape.link);
    solid->mount.place = rigid_mul(solid->mount.place, rigid_unit(rigid_load(&shape.place)));
    return solid->name && make_convex(&c->pool, &shape, &solid->convex) ? SINEW_OK : SN_NO_MEMORY(report);
}

static sinew_status check_options(const sinew_collision_options *o, const sinew_mechanism *m, sinew_report *report) {
    if (!is_amount(o->clearance) || (o->moving && !o->posture) || (o->skipped_pair_count > 0 && !o->skipped_pairs))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "the clearance is negative, or the posture or the pairs are missing");
    for (int64_t i = 0; i < 2 * (int64_t)o->skipped_pair_count; i++)
        if (o->skipped_pairs[i] < 0 || o->skipped_pairs[i] >= m->link_count)
            return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "skipped pair %d: its link does not exist", (int)(i / 2));
    return SINEW_OK;
}

static sinew_status build(sinew_collision *c, const sinew_collision_shape *shapes, int count,
                          const sinew_collision_options *options, sinew_report *report) {
    c->solids = SN_NEW(&c->pool, sn_collision_solid, count);
    c->frames = SN_NEW(&c->pool, rigid, c->mechanism->joint_count);
    c->between = SN_NEW(&c->pool, double, c->mechanism->value_count);
    if (c->pool.failed)
        return SN_NO_MEMORY(report);
    for (int i = 0; i < count; i++)
        SN_TRY(add_solid(c, (const char *)shapes + (size_t)i * shapes->size, report));
    sn_pool scratch = sn_pool_make(&c->pool.allocator);
    sinew_status status = sn_collision_choose_pairs(c, options, &scratch, report);
    sn_pool_release(&scratch);
    return status;
}

sinew_status sinew_collision_create(const sinew_mechanism *mechanism, const sinew_collision_shape *shapes,
                                    int shape_count, const sinew_collision_options *options,
                                    sinew_collision **collision, sinew_report *report) {
    if (collision)
        *collision = NULL;
    if (!mechanism || !collision || !shapes || shape_count < 1)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "checking collisions needs a mechanism and a shape or more");
    if (shape_count > SN_MOST_SHAPES)
        return SN_FAIL(report, SINEW_ERROR_LIMIT, "%d shapes are more than the limit of %d", shape_count,
                       SN_MOST_SHAPES);
    sinew_collision_options given = SINEW_COLLISION_OPTIONS_INIT;
    sized_copy(&given, options);
    SN_TRY(check_options(&given, mechanism, report));
    sn_pool pool = sn_pool_make(&mechanism->pool.allocator);
    sinew_collision *c = SN_NEW(&pool, sinew_collision, 1);
    if (!c)
        return SN_NO_MEMORY(report);
    *c = (sinew_collision){.pool = pool, .mechanism = mechanism, .clearance = given.clearance};
    sinew_status status = build(c, shapes, shape_count, &given, report);
    if (status == SINEW_OK)
        *collision = c;
    else
        sinew_collision_destroy(c);
    return status;
}

void sinew_collision_destroy(sinew_collision *collision) {
    if (collision)
        sn_pool_release(&collision->pool);
}
